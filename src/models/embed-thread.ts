import { serve } from "../core/worker.ts";
import type { EmbeddingModel } from "./catalog.ts";
import type { Embedder } from "./embedder.ts";
import { loadEmbedder } from "./onnx-embedder.ts";

let loading: Promise<Embedder> | undefined;

const api = {
  async load(model: EmbeddingModel, modelsDir: string): Promise<Embedder["runtime"]> {
    // One thread: a second is a third faster, and would take the core that answers requests.
    loading = loadEmbedder(model, { modelsDir, threads: 1 });
    return (await loading).runtime;
  },

  async embed(text: string): Promise<Float32Array | undefined> {
    return (await (await loading)?.embed([text]))?.[0];
  },

  /** Ending the thread in the middle of a native call would abort the process. */
  async close(): Promise<void> {
    await (await loading?.catch(() => undefined))?.close();
  },
};

export type EmbedApi = typeof api;

serve(api);
