import { constants, setPriority } from "node:os";
import { workerData } from "node:worker_threads";
import { serve } from "../core/worker.ts";
import type { LocalModel } from "./catalog.ts";
import { embed, score } from "./inference.ts";
import { type LoadOptions, loadModel } from "./onnx-model.ts";

export interface InferenceSetup extends LoadOptions {
  model: LocalModel;
  lowPriority?: boolean;
}

const setup: InferenceSetup = workerData;

// Only Linux keeps a priority for each thread. Elsewhere this would slow the whole process.
if (setup.lowPriority && process.platform === "linux") {
  try {
    setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // It is lower than that already.
  }
}

const loading = loadModel(setup.model, setup);
const loadedOrNot = loading.catch(() => undefined);

const api = {
  runtime: async () => (await loading).runtime,

  embed: async (text: string) => embed(await loading, text),

  score: async (query: string, passages: readonly string[], giveUpAt: number) =>
    score(await loading, query, passages, giveUpAt),

  /** Ending the thread in the middle of a native call would abort the process. */
  close: async () => (await loadedOrNot)?.close(),
};

export type InferenceApi = typeof api;

serve(api);
