import { cleanBatch } from "../core/clean.ts";
import type { Cursor, ReadBatch, Source, TranscriptReader } from "./reader.ts";
import { unreadable } from "./shared/problems.ts";

/**
 * What is new in a source since `cursor`, cleaned and redacted. Throws a `WaymarkError` that holds no
 * transcript text when the source cannot be read; the batches yielded before that are sound.
 */
export async function* readSource(
  reader: TranscriptReader,
  source: Source,
  cursor: Cursor | undefined,
  signal: AbortSignal,
): AsyncIterable<ReadBatch> {
  try {
    for await (const batch of reader.read(source, cursor, signal)) {
      yield { ...batch, sessions: batch.sessions.map(cleanBatch) };
    }
  } catch (error) {
    signal.throwIfAborted();
    throw unreadable(source.path, error);
  }
}
