import { toWaymarkError, WaymarkError } from "../core/errors.ts";
import type { Settings } from "../core/setting-definitions.ts";
import { Thread } from "../core/worker.ts";
import { defaultEmbeddingModel, type EmbeddingModel } from "./catalog.ts";
import type { EmbedApi } from "./embed-thread.ts";
import type { Embedder } from "./embedder.ts";
import { downloadModel, modelState } from "./model-files.ts";
import { disableOnnxTelemetry } from "./onnx-runtime.ts";

/** The embedding model as the rest of Waymark uses it: fetched on request, loaded at first use, run in a thread. */
export class Embeddings {
  readonly model: EmbeddingModel = defaultEmbeddingModel;
  /** The bytes of a download under way. */
  progress?: { done: number; total: number };
  readonly #settings: () => Settings;
  readonly #thread = new Thread<EmbedApi>("models/embed-thread.js");
  readonly #closing = new AbortController();
  #loading?: Promise<Embedder["runtime"]>;
  #loadFailure?: WaymarkError;
  #download?: Promise<void>;

  constructor(settings: () => Settings) {
    this.#settings = settings;
  }

  /** Why nothing can be embedded at present, if that is so. */
  obstacle(): WaymarkError | undefined {
    if (this.#loading) return undefined;
    const { modelsDir } = this.#settings();
    const state = modelState(this.model, modelsDir);
    if (state === "ready") return this.#loadFailure;
    const megabytes = Math.floor(this.model.files.reduce((total, file) => total + file.bytes, 0) / 1e6);
    return new WaymarkError("model_unavailable", `The embedding model ${this.model.id} is ${state}.`, {
      hint: `Run \`waymark improve\` to download it (${megabytes} MB).`,
    });
  }

  load(): Promise<Embedder["runtime"]> {
    const obstacle = this.obstacle();
    if (obstacle) return Promise.reject(obstacle);
    disableOnnxTelemetry();
    this.#loading ??= this.#thread.call("load", this.model, this.#settings().modelsDir).catch((error) => {
      this.#loading = undefined;
      this.#loadFailure = toWaymarkError(error);
      throw this.#loadFailure;
    });
    return this.#loading;
  }

  async embed(text: string): Promise<Float32Array> {
    await this.load();
    const vector = await this.#thread.call("embed", text);
    if (vector) return vector;
    // The thread crashed, and the one that took its place has no model yet.
    this.#loading = undefined;
    return this.embed(text);
  }

  /** Downloads whatever is missing or damaged. Callers share one download. */
  fetch(): Promise<void> {
    if (!this.obstacle()) return Promise.resolve();
    const { modelsDir, modelHub } = this.#settings();
    this.#download ??= downloadModel(this.model, {
      modelsDir,
      hub: modelHub,
      signal: this.#closing.signal,
      onProgress: (done, total) => {
        this.progress = { done, total };
      },
    }).finally(() => {
      this.#download = this.#loadFailure = this.progress = undefined;
    });
    return this.#download;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    if (this.#loading) await this.#thread.call("close").catch(() => {});
    await this.#thread.close();
  }
}
