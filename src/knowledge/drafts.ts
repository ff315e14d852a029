// The same words are one memory, however often and wherever they are stated.
import { uniqueBy } from "../core/collections.ts";
import { type MemoryId, memoryIdOf, textKey } from "../core/ids.ts";
import { passagesOf } from "../core/passages.ts";
import type { Evidence, MemoryContent, MemoryRecord } from "../core/records.ts";
import type { Dataset, Indexed } from "../store/store.ts";

export interface Draft extends Partial<MemoryContent> {
  text: string;
  origin: MemoryRecord["origin"];
  project?: string;
  evidence: Evidence;
}

/** The turn that asks for a retraction repeats the fact, and may be stored after it. */
export const retractionGraceMs = 10 * 60_000;

/** For each draft, its memory with all the drafts taken in; nothing for old words that have been forgotten. */
export async function mergeDrafts(
  dataset: Dataset,
  drafts: readonly Draft[],
  now: number,
): Promise<(MemoryRecord | undefined)[]> {
  const keys = drafts.map(({ text }) => textKey(text));
  const byText = new Map(
    (await dataset.memoriesByText(keys)).map((memory) => [textKey(memory.text), memory]),
  );
  const ids = await freeIds(
    dataset,
    drafts.filter((_, index) => !byText.has(keys[index] ?? "")),
  );
  for (const draft of drafts) {
    const key = textKey(draft.text);
    const old = byText.get(key);
    const id = old?.id ?? ids.get(draft);
    if (id) byText.set(key, merged(id, old, draft, now));
  }
  return keys.map((key) => byText.get(key));
}

export function indexedMemories(records: readonly (MemoryRecord | undefined)[]): Indexed<MemoryRecord>[] {
  return [...new Set(records)].flatMap((record) =>
    record ? [{ record, passages: passagesOf("memory", record) }] : [],
  );
}

function merged(id: MemoryId, old: MemoryRecord | undefined, draft: Draft, now: number): MemoryRecord {
  const { at } = draft.evidence;
  const isExtracted = draft.origin === "extracted";
  // What was stored on purpose is not overruled by an extractor.
  const [first, second] = isExtracted && old?.origin !== "extracted" ? [old, draft] : [draft, old];
  const stillRetracted = isExtracted && at <= (old?.retractedAt ?? 0) + retractionGraceMs;
  return {
    id,
    text: old?.text ?? draft.text,
    type: first?.type ?? second?.type ?? "fact",
    tags: [...new Set([...(old?.tags ?? []), ...(draft.tags ?? [])])],
    importance: first?.importance ?? second?.importance ?? 0.5,
    confidence: first?.confidence ?? second?.confidence ?? 1,
    origin: old && old.origin !== "extracted" ? old.origin : draft.origin,
    validFrom: Math.min(old?.validFrom ?? at, at),
    learnedAt: old?.learnedAt ?? now,
    // Stated in two projects, it belongs to neither.
    project: !old || old.project === draft.project ? draft.project : undefined,
    evidence: uniqueBy(
      [draft.evidence, ...(old?.evidence ?? [])],
      (each) => each.event ?? `${each.agent} ${each.session} ${each.at}`,
    ),
    versions: old?.versions,
    retractedAt: stillRetracted ? old?.retractedAt : undefined,
  };
}

/**
 * A tombstone always wins, so words stated again after being forgotten are a new memory, and so are the old
 * words of one that has been updated. Extracting again from a turn older than either brings nothing back.
 */
async function freeIds(dataset: Dataset, drafts: readonly Draft[]): Promise<Map<Draft, MemoryId>> {
  const ids = new Map<Draft, MemoryId>();
  let waiting = drafts;
  for (let generation = 0; waiting.length > 0; generation++) {
    const tried = waiting.map(({ text }) => memoryIdOf(text, generation));
    const [tombstones, updated] = await Promise.all([dataset.forgotten(tried), dataset.memories(tried)]);
    const endedAt = new Map([
      ...tombstones.map(({ id, at }) => [id, at] as const),
      ...updated.map(({ id, versions }) => [id, versions?.at(-1)?.until ?? 0] as const),
    ]);
    waiting = waiting.filter((draft, index) => {
      const id = tried[index] as MemoryId;
      const at = endedAt.get(id);
      if (at === undefined) ids.set(draft, id);
      return at !== undefined && (draft.origin !== "extracted" || draft.evidence.at > at);
    });
  }
  return ids;
}
