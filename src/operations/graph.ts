import type { Output } from "../contract/operations.ts";
import { defined } from "../core/collections.ts";
import { WaymarkError } from "../core/errors.ts";
import { isMemoryId, type MemoryId } from "../core/ids.ts";
import type { Edge } from "../core/records.ts";
import { rivalry } from "../knowledge/standing.ts";
import { passesGate } from "../recall/gate.ts";
import { parseQuery } from "../recall/query.ts";
import { requireMemory, viewsOf } from "./memory-views.ts";
import { findPatiently } from "./recall.ts";
import { replacing } from "./remember.ts";
import type { Context, Handler } from "./services.ts";

/** Other tools' names for the edges that bear on what is current. */
const synonyms = new Map([
  ["supersedes", { type: "replaces", reversed: false }],
  ["invalidated_by", { type: "replaces", reversed: true }],
  ["evolved_into", { type: "replaces", reversed: true }],
  ["contradicts", { type: "conflicts", reversed: false }],
]);

export const associate: Handler<"associate"> = (
  { from, to, type: given, weight, remove },
  { dataset, intake },
) =>
  intake.exclusively(async () => {
    if (from === to)
      throw new WaymarkError("bad_request", "A memory cannot be linked to itself.", {
        hint: "Give two different ids.",
      });
    const name = given.trim().toLowerCase().replace(/[ -]/g, "_");
    const { type, reversed } = synonyms.get(name) ?? { type: name, reversed: false };
    const [first, second] = await Promise.all([
      requireMemory(dataset, reversed ? to : from),
      requireMemory(dataset, reversed ? from : to),
    ]);
    const edge: Edge =
      type === "replaces"
        ? { ...replacing(first, second), weight }
        : { from: first.id, to: second.id, type, weight, origin: "user" };
    if (remove) {
      const { edges } = await dataset.neighbourhood({
        ids: [first.id, second.id],
        types: [type],
        depth: 1,
        limit: 2,
      });
      if (edges.length === 0)
        throw new WaymarkError("not_found", `Those memories have no ${type} link.`, {
          hint: "`waymark related <id>` lists a memory's links.",
        });
    }
    await dataset.commit(remove ? { removedEdges: [edge] } : { edges: [edge] });
    return { ...edgeView(edge), removed: remove };
  });

export const related: Handler<"related"> = async ({ id, depth, limit }, { dataset }) => {
  const memory = await requireMemory(dataset, id);
  const graph = await dataset.neighbourhood({ ids: [memory.id], depth, limit: limit + 1 });
  const hidden = new Set(
    graph.memories.filter((each) => each.retractedAt !== undefined && each.id !== id).map((each) => each.id),
  );
  return {
    memories: await viewsOf(
      dataset,
      graph.memories.filter((each) => each.id !== id && !hidden.has(each.id)),
    ),
    edges: graph.edges.filter(({ from, to }) => !hidden.has(from) && !hidden.has(to)).map(edgeView),
  };
};

export const timeline: Handler<"timeline"> = async ({ about, cwd }, context) => {
  const { dataset } = context;
  const ids = isMemoryId(about)
    ? [(await requireMemory(dataset, about)).id]
    : await memoriesAbout(context, about, cwd);
  const { memories } = await rivalry(dataset, ids);
  const views = await viewsOf(
    dataset,
    memories.filter(({ id, retractedAt }) => retractedAt === undefined || id === about),
  );
  const entries = views.flatMap(
    ({ id, text, state, validFrom, validUntil, versions = [], evidence }): Output<"timeline">["entries"] => {
      const { agent, sessionId } = evidence.at(-1) ?? {};
      const wordings = versions.filter(
        (version, index) => version.text !== (versions[index + 1]?.text ?? text),
      );
      const since = (index: number): string => wordings[index - 1]?.until ?? validFrom;
      return [
        ...wordings.map((old, index) => ({
          id,
          text: old.text,
          at: since(index),
          until: old.until,
          state: "corrected" as const,
        })),
        defined({ id, text, at: since(wordings.length), until: validUntil, state, agent, sessionId }),
      ];
    },
  );
  return { entries: entries.sort((a, b) => a.at.localeCompare(b.at)) };
};

async function memoriesAbout(
  context: Context,
  subject: string,
  cwd: string | undefined,
): Promise<MemoryId[]> {
  const options = {
    mode: "hybrid",
    filter: { kinds: ["memory"] },
    wanted: 20,
    now: context.now(),
    cwd,
  } as const;
  const { ranked } = await findPatiently(context, parseQuery(subject), options);
  const clear = ranked.filter((hit) => passesGate(hit, context.embeddings.model.similarity));
  return clear.slice(0, options.wanted).map(({ candidate }) => candidate.id as MemoryId);
}

function edgeView({ since: _since, ...edge }: Edge): Omit<Edge, "since"> {
  return edge;
}
