// Puts what is true now ahead of what it replaced, among memories and history alike.
import type { MemoryId } from "../core/ids.ts";
import { cites, type MemoryRecord, saidAt, withHeadings } from "../core/records.ts";
import { termsOf } from "../core/terms.ts";
import { specificsOf } from "../knowledge/retraction.ts";
import { rivalry, standings } from "../knowledge/standing.ts";
import type { Query } from "./query.ts";
import { bestFirst, type Ranked } from "./rank.ts";
import type { Searcher } from "./searcher.ts";

const memoriesChecked = 40;
/** An outdated hit stays in the list, since a question may be about the past. */
const outdatedWeight = 0.75;
/** A replaced memory this far below the best hit is not what the question is about. */
const minShareOfBest = 0.5;

/** `ranked` must hold the matching memories even where the caller will not show them. */
export async function putCurrentFirst(
  searcher: Searcher,
  ranked: readonly Ranked[],
  asOf?: number,
): Promise<Ranked[]> {
  const hits = new Map(ranked.filter(isMemory).map((hit) => [hit.candidate.id as MemoryId, { ...hit }]));
  if (hits.size === 0) return [...ranked];
  const ids = [...hits.keys()].slice(0, memoriesChecked);
  const graph = await rivalry(searcher.dataset, ids);
  const standingOf = standings(graph, asOf);
  const records = new Map(graph.memories.map((memory) => [memory.id, memory]));
  const checked = ids.flatMap((id) => records.get(id) ?? []);

  const missing = checked
    .map(standingOf)
    .flatMap(({ replacedBy, conflictsWith }) => (replacedBy ? [replacedBy] : conflictsWith))
    .filter(({ id }) => !hits.has(id));
  if (missing.length > 0) {
    const { ranked: more } = await searcher.more({ memories: missing.map(({ id }) => id) });
    for (const hit of bestFirst(more)) hits.set(hit.candidate.id as MemoryId, hit);
  }
  for (const [id, hit] of hits) {
    const memory = records.get(id);
    if (!memory) continue;
    hit.standing = standingOf(memory);
    hit.candidate = { ...hit.candidate, at: saidAt(memory, asOf), ...placeOf(memory, asOf) };
  }

  const history = ranked.filter((hit) => !isMemory(hit)).map((hit) => ({ ...hit }));
  const floor = (ranked[0]?.score ?? 0) * minShareOfBest;
  const before = new Map([...hits.values(), ...history].map((hit) => [hit, hit.score]));
  const lift = (hit: Ranked | undefined, via: Ranked, share: number): void => {
    const score = (before.get(via) ?? 0) * share;
    if (hit && score > hit.score) Object.assign(hit, { score, via: { ...via } });
  };
  for (const memory of checked) {
    const hit = hits.get(memory.id) as Ranked;
    const { replacedBy, conflictsWith, validUntil } = standingOf(memory);
    if (!replacedBy) {
      for (const other of conflictsWith) lift(hits.get(other.id), hit, 0.99);
      // Its own turn still has the words that an update corrected.
      if (memory.versions?.some(({ text }) => text !== memory.text)) {
        for (const turn of history.filter((each) => cites(memory, each.candidate)))
          outdate(turn, memory, undefined);
      }
      continue;
    }
    const says =
      (before.get(hit) ?? 0) >= floor ? repeats(memory, replacedBy, searcher.query, asOf) : () => false;
    const outdated = [
      hit,
      ...history.filter(
        (each) => (cites(memory, each.candidate) || says(each)) && !cites(replacedBy, each.candidate),
      ),
    ];
    for (const each of outdated) {
      // A turn may have matched for something else that it says.
      if (each === hit || (before.get(hit) ?? 0) >= floor) {
        lift(hits.get(replacedBy.id), each, 1.02);
        for (const turn of history.filter((other) => cites(replacedBy, other.candidate)))
          lift(turn, each, 1.01);
        outdate(each, replacedBy, validUntil);
      }
    }
  }
  return bestFirst([...hits.values(), ...history]);
}

function outdate(hit: Ranked, replacedBy: MemoryRecord, validUntil: number | undefined): void {
  hit.score *= hit.standing?.replacedBy && !isMemory(hit) ? 1 : outdatedWeight;
  hit.standing = { replaces: [], conflictsWith: [], ...hit.standing, replacedBy, validUntil };
}

function isMemory({ candidate }: Ranked): boolean {
  return candidate.kind === "memory";
}

/** Where it had last been stated by then. */
function placeOf({ evidence }: MemoryRecord, asOf = Number.POSITIVE_INFINITY) {
  const cited = evidence.findLast(({ at, agent }) => agent !== undefined && at <= asOf);
  return (
    cited && { agent: cited.agent, sessionId: cited.sessionId, session: cited.session, event: cited.event }
  );
}

/** Tells the earlier turns that give the question the same old answer, such as the assistant's "BullMQ it is". */
function repeats(
  old: MemoryRecord,
  current: MemoryRecord,
  query: Query,
  asOf?: number,
): (hit: Ranked) => boolean {
  const asked = new Set(query.terms);
  const names = specificsOf(old.text);
  const answer = [...new Set(names.some((name) => !asked.has(name)) ? names : termsOf(old.text))].filter(
    (term) => !asked.has(term),
  );
  const changedAt = saidAt(current, asOf);
  return ({ candidate }) => {
    if (candidate.kind === "document" || (candidate.at ?? 0) >= changedAt || answer.length === 0)
      return false;
    const said = new Set(termsOf(withHeadings(candidate, candidate.text)));
    return answer.filter((term) => said.has(term)).length > answer.length / 2;
  };
}
