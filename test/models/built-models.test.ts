import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, it } from "vitest";
import { embed } from "../../src/models/inference.ts";
import { downloadModel, modelState } from "../../src/models/model-files.ts";
import { loadModel } from "../../src/models/onnx-model.ts";
import { filesUnder, scratch } from "../helpers/scratch.ts";
import { tinyBert } from "./tiny-bert.ts";

async function setUp() {
  const tiny = await tinyBert(1);
  const machine = scratch();
  const modelsDir = machine.home;
  return {
    ...tiny,
    machine,
    modelsDir,
    download: (model = tiny.model, options = {}) =>
      downloadModel(model, { modelsDir, hub: tiny.hub.url, env: {}, ...options }),
    names: () =>
      filesUnder(modelsDir)
        .map((path) => basename(path))
        .sort(),
  };
}

describe("a model published as safetensors", () => {
  it("is converted to the bytes that the catalog's checksums rest on", async () => {
    const { model } = await tinyBert(1);
    expect(model.files[1].sha256).toBe("79ef6d037b487d8d4a55d69313ce936f8ed1229669af96163c07aed47ba890de");
  });

  it("is converted once, leaves no original, and runs alike on both runtimes", async () => {
    const { model, hub, modelsDir, download, names } = await setUp();
    await Promise.all([download(), download()]);
    hub.requests.length = 0;
    await download();
    expect(hub.requests).toEqual([]);
    expect(names()).toEqual(["built.onnx", "tokenizer.json"]);

    const vectors = [];
    for (const runtime of ["native", "wasm"]) {
      const loaded = await loadModel(model, { modelsDir, threads: 1, runtime });
      vectors.push(await embed(loaded, "garden kettle"));
      await loaded.close();
    }
    expect(vectors[0].reduce((sum, value, i) => sum + value * vectors[1][i], 0)).toBeCloseTo(1, 3);
  });

  it("is converted from files saved by hand, with no hub", async () => {
    const { model, contents, hub, machine, modelsDir, download } = await setUp();
    await hub.close();
    for (const [path, content] of Object.entries(contents))
      machine.write(join(model.repository, path), content);
    await download();
    expect(modelState(model, modelsDir)).toBe("ready");
  });

  it("is built again when the graph is damaged", async () => {
    const { model, modelsDir, download } = await setUp();
    await download();
    writeFileSync(join(modelsDir, model.repository, "built.onnx"), Buffer.alloc(model.files[1].bytes));
    await expect(loadModel(model, { modelsDir, threads: 1 })).rejects.toThrow(/damaged/);
    await download();
    await (await loadModel(model, { modelsDir, threads: 1 })).close();
  });

  it("keeps the download when the conversion comes out wrong or is stopped", async () => {
    const { model, download, names } = await setUp();
    const wrong = { ...model, files: [model.files[0], { ...model.files[1], sha256: "0" }] };
    await expect(download(wrong)).rejects.toThrow(/converted, but its checksum is wrong/);
    await expect(download(model, { signal: AbortSignal.timeout(10) })).rejects.toThrow(/abort/);
    expect(names()).toEqual(["model.safetensors", "tokenizer.json"]);
  });
});
