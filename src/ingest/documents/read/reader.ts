import type { IncomingDocument } from "../../../contract/documents.ts";
import { Thread } from "../../../core/worker.ts";
import { readLimits, unreadable } from "./limits.ts";
import type { ReadApi } from "./read-thread.ts";

/** Reads one file at a time in a thread, which is replaced if a file takes too long. */
export class DocumentReader {
  readonly #thread = new Thread<ReadApi>("ingest/documents/read/read-thread.js");

  async read(path: string, deadlineMs: number = readLimits.parseMs): Promise<IncomingDocument> {
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      void this.#thread.rest();
    }, deadlineMs);
    try {
      return await this.#thread.call("read", path);
    } catch (error) {
      throw late ? unreadable(`reading it took more than ${deadlineMs / 1000} seconds`) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  close(): Promise<void> {
    return this.#thread.close();
  }
}
