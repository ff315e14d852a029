import { setTimeout as sleep } from "node:timers/promises";
import { within } from "../core/async.ts";
import { sum } from "../core/collections.ts";
import { WaymarkError } from "../core/errors.ts";
import type { Settings } from "../core/setting-definitions.ts";
import { type EmbeddingModel, embeddingModels, type LocalModel, rerankerModel } from "./catalog.ts";
import { downloadModel } from "./model-files.ts";
import { ModelRunner } from "./model-runner.ts";
import type { RuntimeName } from "./onnx-runtime.ts";

const rerankerIdleMs = 5 * 60_000;
const backlogIdleMs = 15_000;
/** A larger model is not loaded a second time for a backlog. */
const maxBytesToLoadTwice = 50e6;
/** Background work waits until no query has come for this long, but no longer than `maxYieldMs` a passage. */
const quietMs = 100;
const maxYieldMs = 500;

/** The local models as the rest of Waymark uses them: fetched on request, loaded at first use, run in threads. */
export class Embeddings {
  /** Fixed for the life of this object, so that a vector and the id stored with it cannot disagree. */
  readonly model: EmbeddingModel;
  readonly reranker: LocalModel = rerankerModel;
  /** The bytes of a download under way. */
  progress?: { done: number; total: number };
  readonly #settings: () => Settings;
  readonly #queries: ModelRunner;
  readonly #backlog: ModelRunner;
  readonly #pairs: ModelRunner;
  readonly #chosen: Settings["embeddingModel"];
  readonly #closing = new AbortController();
  readonly #downloads = new Map<ModelRunner, Promise<void>>();
  #lastQueryAt = Number.NEGATIVE_INFINITY;

  constructor(settings: () => Settings, models = embeddingModels) {
    this.#settings = settings;
    this.#chosen = settings().embeddingModel;
    this.model = models[this.#chosen];
    const modelsDir = () => settings().modelsDir;
    // One thread: a second is a third faster, and would take the core that answers requests.
    this.#queries = new ModelRunner(this.model, modelsDir, { threads: 1 });
    this.#backlog =
      sum(this.model.files, ({ bytes }) => bytes) > maxBytesToLoadTwice
        ? this.#queries
        : new ModelRunner(this.model, modelsDir, { threads: 1, lowPriority: true, idleMs: backlogIdleMs });
    this.#pairs = new ModelRunner(this.reranker, modelsDir, { threads: 2, idleMs: rerankerIdleMs });
  }

  /** Why nothing can be embedded at present, if that is so. */
  obstacle(): WaymarkError | undefined {
    return this.#queries.obstacle();
  }

  load(): Promise<RuntimeName> {
    return this.#queries.call("runtime");
  }

  /** Says so if the setting has changed since this process started. */
  outdated(): WaymarkError | undefined {
    if (this.#settings().embeddingModel === this.#chosen) return undefined;
    return new WaymarkError(
      "conflict",
      `The embeddingModel setting has changed, but ${this.model.id} is still in use.`,
      {
        hint: "Run `waymark stop`, then `waymark improve`.",
      },
    );
  }

  /** For a query, which someone is waiting for. */
  embed(text: string): Promise<Float32Array> {
    return this.#urgently(this.#queries.call("embed", text));
  }

  /**
   * For stored text; it gives way to queries. A backlog gets a thread of its own, so that no query waits
   * behind a passage. A few passages are not worth loading the model again.
   */
  async embedInBackground(text: string, { backlog }: { backlog: boolean }): Promise<Float32Array> {
    const latest = performance.now() + maxYieldMs;
    const waitMs = () => Math.min(latest, this.#lastQueryAt + quietMs) - performance.now();
    for (let ms = waitMs(); ms > 0; ms = waitMs()) await sleep(ms);
    const runner = backlog && !this.#backlog.obstacle() ? this.#backlog : this.#queries;
    return runner.call("embed", text);
  }

  /** Whether the reranker is wanted, be it there or not. */
  get reranks(): boolean {
    return this.#settings().rerank && !this.model.multilingual;
  }

  /** Why the reranker cannot run although it is switched on, if that is so. */
  rerankObstacle(): WaymarkError | undefined {
    return this.reranks ? this.#pairs.obstacle() : undefined;
  }

  loadReranker(): Promise<RuntimeName> {
    return this.#pairs.call("runtime");
  }

  /**
   * How well each passage answers the query, as a logit from about -11 to 11 that does not depend on the
   * other passages. Gives nothing when the reranker is off, cannot run or misses the deadline. Loading
   * counts against the deadline, and goes on past it.
   */
  async rerank(
    query: string,
    passages: readonly string[],
    { deadlineMs }: { deadlineMs: number },
  ): Promise<number[] | undefined> {
    if (!this.reranks) return undefined;
    const scores = this.#pairs.call("score", query, passages, Date.now() + deadlineMs);
    return within(deadlineMs, this.#urgently(scores)).catch(() => undefined);
  }

  /** Downloads whatever is missing or damaged of the embedding model. */
  async fetch(): Promise<void> {
    if (this.obstacle()) await this.#download(this.#queries);
    this.#backlog.forgetFailure();
  }

  /** The same for the reranker, if it is switched on. It checks the files without loading them. */
  async fetchReranker(): Promise<void> {
    if (this.reranks) await this.#download(this.#pairs);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#queries.close(), this.#backlog.close(), this.#pairs.close()]);
  }

  #urgently<T>(query: Promise<T>): Promise<T> {
    const note = () => {
      this.#lastQueryAt = performance.now();
    };
    note();
    return query.finally(note);
  }

  /** Callers share one download. */
  #download(runner: ModelRunner): Promise<void> {
    const { modelsDir, modelHub } = this.#settings();
    const download =
      this.#downloads.get(runner) ??
      downloadModel(runner.model, {
        modelsDir,
        hub: modelHub,
        signal: this.#closing.signal,
        onProgress: (done, total) => {
          this.progress = { done, total };
        },
      }).finally(() => {
        this.progress = undefined;
        this.#downloads.delete(runner);
        runner.forgetFailure();
      });
    this.#downloads.set(runner, download);
    return download;
  }
}
