import { Thread } from "../../core/worker.ts";
import type { Dataset, DatasetReads, JobQueue, Store } from "../store.ts";
import type { ReaderApi } from "./reader-thread.ts";
import type { WriterApi } from "./writer-thread.ts";

/** One thread writes and another reads, so the caller's runs no SQL. The caller must hold the writer lock. */
export async function openSqliteStore(path: string): Promise<Store> {
  const writer = new Thread<WriterApi>("store/sqlite/writer-thread.js", path);
  const reader = new Thread<ReaderApi>("store/sqlite/reader-thread.js", path);

  /** The writer goes last, as the last connection folds the log into the database. */
  async function close(): Promise<void> {
    await reader.call("close").finally(() => reader.close());
    await writer.call("close").finally(() => writer.close());
  }

  try {
    await Promise.all([writer.call("open"), reader.call("ready")]);
  } catch (error) {
    await close().catch(() => {});
    throw error;
  }

  function dataset(name: string): Dataset {
    const read = <Method extends keyof DatasetReads>(method: Method) =>
      ((argument?: unknown) => reader.call("read", name, method, argument)) as DatasetReads[Method];
    return {
      name,
      awareness: read("awareness"),
      counts: read("counts"),
      dependents: read("dependents"),
      events: read("events"),
      eventsById: read("eventsById"),
      forgotten: read("forgotten"),
      memories: read("memories"),
      outlines: read("outlines"),
      page: read("page"),
      placeOf: read("placeOf"),
      replies: read("replies"),
      search: read("search"),
      sessions: read("sessions"),
      sources: read("sources"),
      unembedded: read("unembedded"),
      commit: (changes) => writer.call("commit", name, changes),
      forget: (request) => writer.call("forget", name, request),
      scrub: () => writer.call("scrub", name),
    };
  }

  const job = <Method extends keyof JobQueue>(method: Method) =>
    ((...args: unknown[]) => writer.call("jobs", method, ...args)) as JobQueue[Method];

  return {
    dataset,
    jobs: { request: job("request"), lease: job("lease"), hold: job("hold"), finish: job("finish") },
    adoptStage: (stage, version, kind) => writer.call("adoptStage", stage, version, kind),
    close,
  };
}
