import type { IncomingDocument } from "../../contract/documents.ts";
import { isMinified } from "./find/unwanted.ts";
import type { FoundFile, Skipped } from "./find/walk.ts";
import { causeOf } from "./read/limits.ts";
import { DocumentReader } from "./read/reader.ts";

/** Small enough that the daemon answers other callers between batches. A larger document goes alone. */
const batchChars = 1_000_000;
const batchDocuments = 200;

export interface Batch {
  checkout?: string;
  documents: IncomingDocument[];
}

export interface ReadEvents {
  onFile(done: number): void;
  onSkip(skipped: Skipped): void;
}

/** Reads files into batches for `ingest`, each from one checkout. */
export async function* readBatches(files: FoundFile[], { onFile, onSkip }: ReadEvents): AsyncIterable<Batch> {
  const reader = new DocumentReader();
  let batch: Batch | undefined;
  let chars = 0;
  try {
    for (const [done, { path, checkout, named }] of files.entries()) {
      onFile(done);
      const document = await reader.read(path).catch((error) => {
        onSkip({ path, reason: causeOf(error) });
      });
      if (!document) continue;
      if (!named && isMinified(path, document.text)) {
        onSkip({ path, reason: "it is minified", routine: true });
        continue;
      }
      chars += document.text.length;
      if (
        !batch ||
        batch.checkout !== checkout ||
        chars > batchChars ||
        batch.documents.length >= batchDocuments
      ) {
        if (batch) yield batch;
        batch = { checkout, documents: [] };
        chars = document.text.length;
      }
      batch.documents.push(document);
    }
    if (batch) yield batch;
  } finally {
    await reader.close();
  }
}
