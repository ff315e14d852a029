import { toWaymarkError, WaymarkError } from "../core/errors.ts";
import { closedError, Thread } from "../core/worker.ts";
import type { LocalModel } from "./catalog.ts";
import type { InferenceApi, InferenceSetup } from "./inference-thread.ts";
import { downloadMegabytes, modelState } from "./model-files.ts";
import { disableOnnxTelemetry, type RuntimeName } from "./onnx-runtime.ts";

export interface RunnerOptions extends Pick<InferenceSetup, "threads" | "lowPriority"> {
  /** Frees the model after this long without a call. By default it stays. */
  idleMs?: number;
}

interface Loaded {
  thread: Thread<InferenceApi>;
  runtime: Promise<RuntimeName>;
}

/** One model in a thread of its own, loaded at first use. */
export class ModelRunner {
  readonly model: LocalModel;
  readonly #modelsDir: () => string;
  readonly #options: RunnerOptions;
  #loaded?: Loaded;
  #loadFailure?: WaymarkError;
  #calls = 0;
  #idleTimer?: NodeJS.Timeout;
  #unloading?: Promise<unknown>;
  #closed = false;

  constructor(model: LocalModel, modelsDir: () => string, options: RunnerOptions) {
    this.model = model;
    this.#modelsDir = modelsDir;
    this.#options = options;
  }

  /** Why the model cannot run at present, if that is so. */
  obstacle(): WaymarkError | undefined {
    if (this.#loaded) return undefined;
    const { model } = this;
    const state = modelState(model, this.#modelsDir());
    if (state === "ready") return this.#loadFailure;
    return new WaymarkError("model_unavailable", `The ${model.role} ${model.id} is ${state}.`, {
      hint: `Run \`waymark improve\` to download it (${downloadMegabytes(model)} MB).`,
    });
  }

  /** A model that failed to load is not tried again until this is called. */
  forgetFailure(): void {
    this.#loadFailure = undefined;
  }

  async call<Name extends keyof InferenceApi>(
    method: Name,
    ...args: Parameters<InferenceApi[Name]>
  ): Promise<Awaited<ReturnType<InferenceApi[Name]>>> {
    const { thread, runtime } = this.#loaded ?? this.#load();
    const { idleMs } = this.#options;
    clearTimeout(this.#idleTimer);
    this.#calls++;
    try {
      await runtime;
      return await thread.call(method, ...args);
    } finally {
      if (--this.#calls === 0 && idleMs) this.#idleTimer = setTimeout(() => this.#unload(), idleMs).unref();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#unload();
    await this.#unloading;
  }

  #load(): Loaded {
    const obstacle = this.#closed ? closedError() : this.obstacle();
    if (obstacle) throw obstacle;
    disableOnnxTelemetry();
    const setup: InferenceSetup = { ...this.#options, model: this.model, modelsDir: this.#modelsDir() };
    const thread = new Thread<InferenceApi>("models/inference-thread.js", setup);
    const runtime = thread.call("runtime").catch((error) => {
      this.#unload();
      this.#loadFailure = toWaymarkError(error);
      throw this.#loadFailure;
    });
    this.#loaded = { thread, runtime };
    return this.#loaded;
  }

  #unload(): void {
    const thread = this.#loaded?.thread;
    this.#loaded = undefined;
    const ended = thread?.call("close").finally(() => thread.close());
    this.#unloading = Promise.allSettled([this.#unloading, ended]).then(() => undefined);
  }
}
