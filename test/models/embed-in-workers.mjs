// Embeds in two successive workers, from the build in the current folder, and prints what each saw.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

const built = (name) => import(pathToFileURL(`dist/models/${name}.js`));

/** The least processor time in any of several short waits: the compiler may still be busy in the first. */
async function idleCpuMs() {
  let least = Number.POSITIVE_INFINITY;
  for (let i = 0; i < 25 && least > 5; i++) {
    const before = process.cpuUsage();
    await sleep(200);
    const { user, system } = process.cpuUsage(before);
    least = Math.min(least, (user + system) / 1000);
  }
  return least;
}

if (isMainThread) {
  const { leaveTelemetry, ...options } = JSON.parse(process.argv[2]);
  if (!leaveTelemetry) (await built("onnx-runtime")).disableOnnxTelemetry();
  const reports = [];
  for (let i = 0; i < 2; i++) {
    const worker = new Worker(new URL(import.meta.url), { workerData: options });
    const [[report]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
    reports.push(report);
  }
  console.log(JSON.stringify(reports));
} else {
  const { defaultEmbeddingModel } = await built("catalog");
  const { loadModel } = await built("onnx-model");
  const { embed } = await built("inference");
  const embedder = await loadModel(defaultEmbeddingModel, workerData);
  const vector = await embed(embedder, "A short sentence.");
  parentPort.postMessage({
    runtime: embedder.runtime,
    dimensions: vector.length,
    idleCpuMs: await idleCpuMs(),
  });
  const unfinished = embed(embedder, "Work is still in progress.");
  await Promise.all([embedder.close(), unfinished]);
}
