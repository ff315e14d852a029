import type { Settings } from "../../core/setting-definitions.ts";
import { parseTime } from "../../core/time.ts";
import type { Writer } from "../save-statements.ts";

/**
 * Which turns may be queued for the LLM: those said since it was turned on, however late they are read, and the
 * older ones of a dataset only during a redo that has been confirmed.
 */
export class Admission {
  /** Not kept on disk: after a crash, what was not yet queued needs confirming again. */
  readonly redoing = new Set<string>();
  readonly #settings: () => Settings;
  readonly #startedAt: number;

  constructor(settings: () => Settings, startedAt: number) {
    this.#settings = settings;
    this.#startedAt = startedAt;
  }

  /** Settings written by hand may not say when. */
  get since(): number {
    return parseTime(this.#settings().llmSince) ?? this.#startedAt;
  }

  /** A writer for the rules' extraction, which queues the recent turns in the same commit. */
  queueingRecent(writer: Writer): Writer {
    return {
      exclusively: (task) => writer.exclusively(task),
      commit: async (dataset, changes) => {
        const { since } = this;
        const turns = await dataset.eventsById(changes.extracted?.events ?? []);
        const events = turns.filter(({ at = 0 }) => at >= since).map(({ id }) => id);
        await writer.commit(dataset, { ...changes, passedOver: { events, state: "refine" } });
      },
    };
  }
}
