import { readFile } from "node:fs/promises";
import { WaymarkError } from "../core/errors.ts";
import type { EmbeddingModel } from "./catalog.ts";
import type { Embedder } from "./embedder.ts";
import { checkFile, modelFilePath } from "./model-files.ts";
import { type OnnxSession, openSession, type RuntimeName } from "./onnx-runtime.ts";
import { createTokenize } from "./tokenize.ts";

export interface EmbedderOptions {
  modelsDir: string;
  threads: number;
  /** Use this runtime or fail. By default: the native one, and WebAssembly where that will not load. */
  runtime?: RuntimeName;
}

/**
 * Inference blocks the calling thread. To use the native runtime in a worker, call
 * `disableOnnxTelemetry` before starting it, and let the worker await `close` before it is ended:
 * terminating a worker in the middle of a native run aborts the whole process. `close` waits for one
 * text of each call in progress, and rejects the calls that had more to do.
 */
export async function loadEmbedder(model: EmbeddingModel, options: EmbedderOptions): Promise<Embedder> {
  const tokenizerPath = await verifiedPath(model, "tokenizer.json", options.modelsDir);
  const weightsPath = await verifiedPath(model, ".onnx", options.modelsDir);
  const tokenize = createTokenize(JSON.parse(await readFile(tokenizerPath, "utf8")), model.maxTokens);
  const onnx = await openSession(weightsPath, options.threads, options.runtime);

  let lastRun: Promise<unknown> = Promise.resolve();
  let closed: Promise<void> | undefined;

  /** Runs take turns, so that closing never frees a session that is in use. */
  function embedOne(text: string): Promise<Float32Array> {
    if (closed) {
      throw new WaymarkError("model_unavailable", "The embedding model has been closed.", {
        hint: "Try again.",
      });
    }
    const run = lastRun.then(() => infer(onnx, tokenize(text), model.dimensions));
    lastRun = run.catch(() => {});
    return run;
  }

  return {
    runtime: onnx.runtime,
    async embed(texts) {
      // One text a run. The quantised model scales activations over a whole batch, so neighbours
      // shift a vector (to a cosine of 0.99 with itself), and batches of eight were no faster.
      const vectors: Float32Array[] = [];
      for (const text of texts) vectors.push(await embedOne(text));
      return vectors;
    },
    close() {
      closed ??= lastRun.then(() => onnx.session.release());
      return closed;
    },
  };
}

async function verifiedPath(model: EmbeddingModel, suffix: string, modelsDir: string): Promise<string> {
  const file = model.files.find(({ path }) => path.endsWith(suffix));
  if (!file) throw new Error(`The model ${model.id} lists no ${suffix} file.`);
  const path = modelFilePath(model, file, modelsDir);
  const state = await checkFile(path, file);
  if (state === "ready") return path;
  throw new WaymarkError("model_unavailable", `A file of the embedding model is ${state}: ${path}`, {
    hint: "Run `waymark improve` to download it.",
  });
}

async function infer(
  { session, Tensor }: OnnxSession,
  ids: number[],
  dimensions: number,
): Promise<Float32Array> {
  const row = (values: BigInt64Array) => new Tensor("int64", values, [1, ids.length]);
  const outputs = await session.run({
    input_ids: row(BigInt64Array.from(ids, BigInt)),
    attention_mask: row(new BigInt64Array(ids.length).fill(1n)),
    token_type_ids: row(new BigInt64Array(ids.length)),
  });
  return unitMean(outputs.last_hidden_state?.data as Float32Array, dimensions);
}

/** The mean of the tokens' vectors, at unit length. Their sum points the same way. */
function unitMean(tokenVectors: Float32Array, dimensions: number): Float32Array {
  const sum = new Float32Array(dimensions);
  for (let start = 0; start < tokenVectors.length; start += dimensions) {
    for (let i = 0; i < dimensions; i++) sum[i] = (sum[i] ?? 0) + (tokenVectors[start + i] ?? 0);
  }
  const length = Math.hypot(...sum);
  return sum.map((value) => value / length);
}
