import { within } from "../core/async.ts";
import type { WaymarkError } from "../core/errors.ts";
import type { Settings } from "../core/setting-definitions.ts";
import { defaultEmbeddingModel, type EmbeddingModel, type LocalModel, rerankerModel } from "./catalog.ts";
import { downloadModel } from "./model-files.ts";
import { ModelRunner } from "./model-runner.ts";
import type { RuntimeName } from "./onnx-runtime.ts";

const rerankerIdleMs = 5 * 60_000;

/** The local models as the rest of Waymark uses them: fetched on request, loaded at first use, run in threads. */
export class Embeddings {
  readonly model: EmbeddingModel = defaultEmbeddingModel;
  readonly reranker: LocalModel = rerankerModel;
  /** The bytes of a download under way. */
  progress?: { done: number; total: number };
  protected readonly settings: () => Settings;
  readonly #queries: ModelRunner;
  readonly #pairs: ModelRunner;
  readonly #closing = new AbortController();
  readonly #downloads = new Map<ModelRunner, Promise<void>>();

  constructor(settings: () => Settings) {
    this.settings = settings;
    const modelsDir = () => settings().modelsDir;
    // One thread: a second is a third faster, and would take the core that answers requests.
    this.#queries = new ModelRunner(this.model, modelsDir, { threads: 1 });
    this.#pairs = new ModelRunner(this.reranker, modelsDir, { threads: 2, idleMs: rerankerIdleMs });
  }

  /** Why nothing can be embedded at present, if that is so. */
  obstacle(): WaymarkError | undefined {
    return this.#queries.obstacle();
  }

  load(): Promise<RuntimeName> {
    return this.#queries.call("runtime");
  }

  embed(text: string): Promise<Float32Array> {
    return this.#queries.call("embed", text);
  }

  /** Why the reranker cannot run although it is switched on, if that is so. */
  rerankObstacle(): WaymarkError | undefined {
    return this.settings().rerank ? this.#pairs.obstacle() : undefined;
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
    if (!this.settings().rerank) return undefined;
    const scores = this.#pairs.call("score", query, passages, Date.now() + deadlineMs);
    return within(deadlineMs, scores).catch(() => undefined);
  }

  /** Downloads whatever is missing or damaged of the embedding model. */
  async fetch(): Promise<void> {
    if (this.obstacle()) await this.#download(this.#queries);
  }

  /** The same for the reranker, if it is switched on. It checks the files without loading them. */
  async fetchReranker(): Promise<void> {
    if (this.settings().rerank) await this.#download(this.#pairs);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#queries.close(), this.#pairs.close()]);
  }

  /** Callers share one download. */
  #download(runner: ModelRunner): Promise<void> {
    const { modelsDir, modelHub } = this.settings();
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
