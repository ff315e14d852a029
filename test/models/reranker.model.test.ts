import { describe, expect, it, onTestFinished } from "vitest";
import { rerankerModel } from "../../src/models/catalog.ts";
import { Embeddings } from "../../src/models/embeddings.ts";
import { score } from "../../src/models/inference.ts";
import { loadModel } from "../../src/models/onnx-model.ts";
import { ensureTestModel } from "../helpers/model.ts";

const modelsDir = await ensureTestModel();
const question = "Which port does the staging database listen on?";
const answer = "The staging database listens on port 5433.";
const nearMiss = "We talked about the staging database over lunch.";
const unrelated = "Her vehicle is a blue Toyota sedan.";
const patient = { deadlineMs: 60_000 };

function open(settings = {}) {
  const embeddings = new Embeddings(() => ({
    modelsDir,
    embeddingModel: "all-MiniLM-L6-v2",
    rerank: true,
    ...settings,
  }));
  onTestFinished(() => embeddings.close());
  return embeddings;
}

describe("the reranker", () => {
  it("puts an answer above a passage on the same subject, whatever else is in the call", async () => {
    const embeddings = open();
    const scores = await embeddings.rerank(question, [answer, nearMiss, unrelated], patient);
    expect(scores[0]).toBeGreaterThan(5);
    expect(scores[1]).toBeLessThan(0);
    expect(scores[2]).toBeLessThan(scores[1]);
    expect(await embeddings.rerank(question, [nearMiss], patient)).toEqual([scores[1]]);
  });

  it("scores alike in WebAssembly", async () => {
    const model = await loadModel(rerankerModel, { modelsDir, threads: 1, runtime: "wasm" });
    onTestFinished(() => model.close());
    const [native] = await open().rerank(question, [answer], patient);
    expect((await score(model, question, [answer]))[0]).toBeCloseTo(native, 0);
  });

  it("reads the passage after a very long query, and takes empty and huge text", async () => {
    const passages = [answer, unrelated, "", "\0\ud800記憶", "word ".repeat(1e6)];
    const scores = await open().rerank(`${question} `.repeat(1000), passages, patient);
    expect(scores.filter(Number.isFinite)).toHaveLength(passages.length);
    expect(scores[0]).toBeGreaterThan(scores[1]);
  });

  it("gives nothing past the deadline, and drops the work that was left", async () => {
    const embeddings = open();
    await embeddings.loadReranker();
    const many = Array(20_000).fill(answer);
    expect(await embeddings.rerank(question, many, { deadlineMs: 20 })).toBeUndefined();
    expect(await embeddings.rerank(question, [answer], { deadlineMs: 10_000 })).toHaveLength(1);
  });

  it("gives nothing when it is off or absent, and complains only of the second", async () => {
    const off = open({ rerank: false, modelsDir: `${modelsDir}/none` });
    const absent = open({ modelsDir: `${modelsDir}/none` });
    for (const each of [off, absent, open({ rerank: false }), open({ embeddingModel: "multilingual" })])
      expect(await each.rerank(question, [answer], patient)).toBeUndefined();
    expect(off.rerankObstacle()).toBeUndefined();
    expect(absent.rerankObstacle()).toMatchObject({ hint: expect.stringContaining("91 MB") });
  });
});
