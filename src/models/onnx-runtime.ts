import { isMainThread } from "node:worker_threads";
import type { InferenceSession, Tensor } from "onnxruntime-web";
import { messageOf, WaymarkError } from "../core/errors.ts";

export type RuntimeName = "native" | "wasm";

/** What the two packages have in common. */
interface Library {
  InferenceSession: typeof InferenceSession;
  Tensor: typeof Tensor;
}

export interface OnnxSession {
  runtime: RuntimeName;
  session: InferenceSession;
  Tensor: typeof Tensor;
}

/** Not a literal in the import, so that the compiler does not look for an optional package. */
const nativePackage: string = "onnxruntime-node";

/**
 * The native library keeps a device id in the user's home and reports usage to Microsoft unless this
 * variable is set. A worker's `process.env` is a copy that native code cannot see, so call this on the
 * main thread before starting a worker that loads a model.
 */
export function disableOnnxTelemetry(): void {
  if (isMainThread) process.env.ORT_DISABLE_TELEMETRY = "1";
}

/** Opens a model on the runtime asked for or, when none is, on the first that works. */
export async function openSession(path: string, threads: number, only?: RuntimeName): Promise<OnnxSession> {
  const failures: string[] = [];
  for (const runtime of only ? [only] : (["native", "wasm"] as const)) {
    try {
      const { InferenceSession, Tensor } = await (runtime === "native" ? loadNative() : loadWasm(threads));
      return {
        runtime,
        Tensor,
        session: await InferenceSession.create(path, sessionOptions(runtime, threads)),
      };
    } catch (error) {
      failures.push(`${runtime}: ${messageOf(error).split("\n")[0]}`);
    }
  }
  throw new WaymarkError("model_unavailable", `The model cannot run (${failures.join("; ")}).`, {
    hint: "Install Waymark again. Keyword recall works meanwhile.",
  });
}

async function loadNative(): Promise<Library> {
  disableOnnxTelemetry();
  if (process.env.ORT_DISABLE_TELEMETRY !== "1") {
    throw new Error("disableOnnxTelemetry() was not called before this worker started");
  }
  return (await import(nativePackage)).default;
}

async function loadWasm(threads: number): Promise<Library> {
  const library = await import("onnxruntime-web");
  library.env.wasm.numThreads = threads;
  return library;
}

function sessionOptions(runtime: RuntimeName, threads: number): InferenceSession.SessionOptions {
  return {
    executionProviders: [runtime === "native" ? "cpu" : "wasm"],
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    logSeverityLevel: 3,
    // Spinning threads are no faster on this model, and burn a core for 50 ms after each run.
    extra: { session: { intra_op: { allow_spinning: "0" } } },
  };
}
