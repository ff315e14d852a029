import { readFile } from "node:fs/promises";
import { WaymarkError } from "../core/errors.ts";
import type { LocalModel } from "./catalog.ts";
import { checkFile, modelFilePath } from "./model-files.ts";
import { type OnnxSession, openSession, type RuntimeName } from "./onnx-runtime.ts";
import { createTokenize, type Tokenize } from "./tokenize.ts";

export interface LoadOptions {
  modelsDir: string;
  threads: number;
  /** Use this runtime or fail. By default: the native one, and WebAssembly where that will not load. */
  runtime?: RuntimeName;
}

export interface OnnxModel {
  readonly runtime: RuntimeName;
  readonly maxTokens: number;
  tokenize: Tokenize;
  /**
   * The output for one text, or for a pair whose second text begins at `secondFrom`. There are no
   * batches: a quantised model scales activations over a whole batch, so neighbours shift a vector (to a
   * cosine of 0.99 with itself), and batches of eight were no faster.
   */
  run(ids: readonly number[], secondFrom?: number): Promise<Float32Array>;
  close(): Promise<void>;
}

/**
 * Inference blocks the calling thread. To use the native runtime in a worker, call
 * `disableOnnxTelemetry` before starting it, and let the worker await `close` before it is ended:
 * terminating a worker in the middle of a native run aborts the whole process. `close` waits for the
 * runs already asked for, and later ones are refused.
 */
export async function loadModel(model: LocalModel, options: LoadOptions): Promise<OnnxModel> {
  const tokenizerPath = await verifiedPath(model, "tokenizer.json", options.modelsDir);
  const weightsPath = await verifiedPath(model, ".onnx", options.modelsDir);
  const tokenize = createTokenize(JSON.parse(await readFile(tokenizerPath, "utf8")), model.maxTokens);
  const onnx = await openSession(weightsPath, options.threads, options.runtime);

  let lastRun: Promise<unknown> = Promise.resolve();
  let closed: Promise<void> | undefined;

  return {
    runtime: onnx.runtime,
    maxTokens: model.maxTokens,
    tokenize,
    async run(ids, secondFrom = ids.length) {
      if (closed) {
        throw new WaymarkError("model_unavailable", `The ${model.role} has been closed.`, {
          hint: "Try again.",
        });
      }
      // Runs take turns, so that closing never frees a session that is in use.
      const run = lastRun.then(() => infer(onnx, ids, secondFrom));
      lastRun = run.catch(() => {});
      return run;
    },
    close() {
      closed ??= lastRun.then(() => onnx.session.release());
      return closed;
    },
  };
}

async function verifiedPath(model: LocalModel, suffix: string, modelsDir: string): Promise<string> {
  const file = model.files.find(({ path }) => path.endsWith(suffix));
  if (!file) throw new Error(`The model ${model.id} lists no ${suffix} file.`);
  const path = modelFilePath(model, file, modelsDir);
  const state = await checkFile(path, file);
  if (state === "ready") return path;
  throw new WaymarkError("model_unavailable", `A file of the ${model.role} is ${state}: ${path}`, {
    hint: "Run `waymark improve` to download it.",
  });
}

async function infer({ session, Tensor }: OnnxSession, ids: readonly number[], secondFrom: number) {
  const row = (values: BigInt64Array) => new Tensor("int64", values, [1, ids.length]);
  const outputs = await session.run({
    input_ids: row(BigInt64Array.from(ids, BigInt)),
    token_type_ids: row(new BigInt64Array(ids.length).fill(1n, secondFrom)),
    ...(session.inputNames.includes("attention_mask") && {
      attention_mask: row(new BigInt64Array(ids.length).fill(1n)),
    }),
  });
  return Object.values(outputs)[0]?.data as Float32Array;
}
