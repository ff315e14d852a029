import type { Embeddings } from "../models/embeddings.ts";
import type { Dataset, Store } from "../store/store.ts";

/** About half a second of work, so that a new memory never waits long behind old history. */
const passagesPerStep = 24;

/** If the model has changed since the store was last open, queues the replacing of every dataset's vectors. */
export function adoptEmbeddingModel(store: Store, { model }: Embeddings): Promise<void> {
  return store.adoptStage("vectors", model.id, "embed");
}

/** Embeds the most urgent passages that lack a vector from this model, and says how many and whether any was a memory. */
export async function embedPending(
  dataset: Dataset,
  embeddings: Embeddings,
  signal: AbortSignal,
): Promise<{ embedded: number; memories: boolean }> {
  const model = embeddings.model.id;
  const pending = await dataset.unembedded({ model, limit: passagesPerStep });
  const backlog = pending.length === passagesPerStep;
  const made = new Map<string, Float32Array>();
  const entries = [];
  for (const { passage, text, textKey, known, isMemory } of pending) {
    signal.throwIfAborted();
    // A new memory does not give way to queries: the next one may be waiting to learn what it replaces.
    const embed = () =>
      isMemory && !backlog ? embeddings.embed(text) : embeddings.embedInBackground(text, { backlog });
    const vector = known ?? made.get(textKey) ?? (await embed());
    made.set(textKey, vector);
    entries.push({ passage, textKey, vector });
  }
  if (entries.length > 0) await dataset.commit({ vectors: { model, entries } });
  return { embedded: entries.length, memories: pending.some(({ isMemory }) => isMemory) };
}
