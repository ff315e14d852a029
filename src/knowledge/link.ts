// Compares each new memory with its neighbours, and stores what it replaces, conflicts with or restates.
import { sum, uniqueBy } from "../core/collections.ts";
import type { MemoryId } from "../core/ids.ts";
import { type Edge, type MemoryRecord, saidAt } from "../core/records.ts";
import { termsOf } from "../core/terms.ts";
import type { Thread } from "../core/worker.ts";
import type { Embeddings } from "../models/embeddings.ts";
import type { Dataset } from "../store/store.ts";
import type { LanguageApi } from "./language-thread.ts";

const memoriesPerStep = 40;
const neighboursPerArm = 16;

/** Links the last stored of the memories that wait, and returns how many. */
export async function linkPending(
  dataset: Dataset,
  embeddings: Embeddings,
  language: Thread<LanguageApi>,
): Promise<number> {
  const model = embeddings.obstacle() ? undefined : embeddings.model.id;
  const subjects = await dataset.unlinked({ embeddedOnly: model !== undefined, limit: memoriesPerStep });
  if (subjects.length === 0) return 0;

  const near: Map<MemoryId, number | undefined>[] = [];
  // One at a time, so that a prompt's search waits behind one at most.
  for (const subject of subjects) near.push(await neighboursOf(dataset, subject, model));
  const stored = await dataset.memories([
    ...subjects.map(({ id }) => id),
    ...near.flatMap((each) => [...each.keys()]),
  ]);
  const byId = new Map(stored.map((memory) => [memory.id, memory]));
  const verdicts = await language.call(
    "judge",
    subjects.map((subject, index) => [
      claimed(subject),
      [...(near[index] ?? [])].flatMap(([id, similarity]) => {
        const other = byId.get(id);
        return other ? [{ ...claimed(other), similarity }] : [];
      }),
    ]),
  );

  const edges: Edge[] = [];
  for (const [index, { id }] of subjects.entries()) {
    for (const { other, type, confidence } of verdicts[index] ?? []) {
      const [to, from] = await inOrderStated(
        dataset,
        stored.filter((memory) => memory.id === id || memory.id === other),
      );
      if (from && to) edges.push({ from: from.id, to: to.id, type, weight: confidence, origin: "rules" });
    }
  }
  await dataset.commit({ edges, linked: subjects.map(({ id }) => id) });
  return subjects.length;
}

/** The nearest memories by keyword and by vector, each with its similarity if it has one. */
async function neighboursOf(dataset: Dataset, { id, text }: MemoryRecord, model: string | undefined) {
  const { candidates } = await dataset.search({
    terms: [...new Set(termsOf(text))].slice(0, 40),
    vector: model === undefined ? undefined : { model, values: id },
    filter: { kinds: ["memory"] },
    keywordLimit: neighboursPerArm,
    vectorLimit: neighboursPerArm,
  });
  const others = uniqueBy(candidates, (candidate) => candidate.id).filter((candidate) => candidate.id !== id);
  return new Map(others.map((candidate) => [candidate.id as MemoryId, candidate.similarity]));
}

function claimed(memory: MemoryRecord) {
  const { id, text, type, project, origin, evidence } = memory;
  return { id, text, type, project, origin, at: saidAt(memory), session: evidence.at(-1)?.session };
}

/** Turns recorded together share one time, and are then told apart by their place in the conversation. */
async function inOrderStated(dataset: Dataset, inOrderStored: MemoryRecord[]): Promise<MemoryRecord[]> {
  const isTie = new Set(inOrderStored.map((memory) => saidAt(memory))).size === 1;
  const cited = inOrderStored.flatMap(({ evidence }) => evidence.at(-1)?.event ?? []);
  const events = isTie && cited.length === 2 ? await dataset.eventsById(cited) : [];
  const position = ({ evidence }: MemoryRecord): number =>
    sum(
      events.filter(({ id }) => id === evidence.at(-1)?.event),
      (event) => event.position,
    );
  return inOrderStored.toSorted((a, b) => saidAt(a) - saidAt(b) || position(a) - position(b));
}
