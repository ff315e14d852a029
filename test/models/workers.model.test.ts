import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { ensureTestModel } from "../helpers/model.ts";
import { filesUnder, projectRoot, run, scratch } from "../helpers/scratch.ts";

const modelsDir = await ensureTestModel();
const script = join(projectRoot, "test", "models", "embed-in-workers.mjs");

async function expectWorkersToUse(runtime, options, cwd = projectRoot) {
  const { env, home } = scratch();
  const args = [script, JSON.stringify({ modelsDir, threads: 2, ...options })];
  const { code, stdout, stderr } = await run(process.execPath, args, { cwd, env, timeout: 120_000 });

  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  const reports = JSON.parse(stdout);
  expect(reports).toMatchObject(Array(2).fill({ runtime, dimensions: 384 }));
  for (const { idleCpuMs } of reports) expect(idleCpuMs).toBeLessThan(20);
  // The native runtime's telemetry would leave a device id here.
  expect(filesUnder(home)).toEqual([]);
}

/** The built models folder with only the packages that every install has. */
function installWithoutNative() {
  const install = scratch();
  for (const path of ["package.json", "dist/core", "dist/models"]) {
    cpSync(join(projectRoot, path), join(install.home, path), { recursive: true });
  }
  for (const name of ["onnxruntime-web", "@huggingface/tokenizers"]) {
    const link = join(install.home, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(projectRoot, "node_modules", name), link, "junction");
  }
  return install;
}

it("runs natively in successive workers, rests when idle and lets the process exit", async () => {
  await expectWorkersToUse("native", {});
});

it("does the same on WebAssembly when the native runtime is not installed", async () => {
  await expectWorkersToUse("wasm", {}, installWithoutNative().home);
});

it("falls back to WebAssembly when the native runtime will not load", async () => {
  const install = installWithoutNative();
  install.write("node_modules/onnxruntime-node/index.js", 'throw new Error("no binary for this machine");');
  await expectWorkersToUse("wasm", { threads: 1 }, install.home);
});

it("does not load the native runtime in a worker unless its telemetry is off", async () => {
  const install = installWithoutNative();
  install.write("node_modules/onnxruntime-node/index.js", 'console.error("loaded");');
  await expectWorkersToUse("wasm", { threads: 1, leaveTelemetry: true }, install.home);
});
