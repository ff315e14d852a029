import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { defaultEmbeddingModel as model } from "../../src/models/catalog.ts";
import { embed } from "../../src/models/inference.ts";
import { loadModel, type OnnxModel } from "../../src/models/onnx-model.ts";
import { createTokenize } from "../../src/models/tokenize.ts";
import { ensureTestModel } from "../helpers/model.ts";

const modelsDir = await ensureTestModel();
const load = (runtime) => loadModel(model, { modelsDir, threads: 1, runtime });
const cosine = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

async function embedAll(embedder, texts) {
  const vectors = [];
  for (const text of texts) vectors.push(await embed(embedder, text));
  return vectors;
}

const question = "Which car does she drive?";
const answer = "Her vehicle is a blue Toyota sedan.";
const unrelated = "The migration adds an index to the orders table.";

describe.each(["native", "wasm"])("the %s runtime", (runtime) => {
  let embedder: OnnxModel;
  beforeAll(async () => {
    embedder = await load(runtime);
  });
  afterAll(() => embedder.close());

  it("puts a question near an answer that shares no word with it", async () => {
    const [q, a, other] = await embedAll(embedder, [question, answer, unrelated]);
    expect(embedder.runtime).toBe(runtime);
    expect(cosine(q, a)).toBeGreaterThan(model.similarity.related);
    expect(cosine(q, other)).toBeLessThan(model.similarity.unrelated);
  });

  it("gives a text the same vector alone, among others and in overlapping calls", async () => {
    const [alone] = await embedAll(embedder, [question]);
    const [among, overlapping] = await Promise.all([
      embedAll(embedder, [unrelated.repeat(5), question, ""]),
      embedAll(embedder, [question, answer]),
    ]);
    expect(among[1]).toEqual(alone);
    expect(overlapping[0]).toEqual(alone);
  });

  it("gives a unit vector for empty, odd and huge text, in bounded time", async () => {
    const odd = ["", " \n", "\0\ud800", "記憶🙂", "a".repeat(2e7), `${"qzxj".repeat(25)} `.repeat(1e5)];
    const started = Date.now();
    const vectors = await embedAll(embedder, odd);

    expect(Date.now() - started).toBeLessThan(10_000);
    expect(vectors.map((vector) => vector.length)).toEqual(odd.map(() => model.dimensions));
    for (const vector of vectors) expect(cosine(vector, vector)).toBeCloseTo(1, 5);
  });

  it("closes in the middle of a call, and refuses the rest", async () => {
    const closing = await load(runtime);
    const call = expect(embedAll(closing, [question, answer])).rejects.toMatchObject({
      code: "model_unavailable",
    });
    await Promise.all([closing.close(), closing.close(), call]);
  });
});

it("gives vectors on one runtime that can be searched from the other", async () => {
  const vectors = [];
  for (const runtime of ["native", "wasm"]) {
    const embedder = await load(runtime);
    vectors.push(...(await embedAll(embedder, [`${answer} ${unrelated}`.repeat(4)])));
    await embedder.close();
  }
  expect(cosine(vectors[0], vectors[1])).toBeGreaterThan(0.99);
});

describe("the tokeniser", () => {
  const definition = JSON.parse(readFileSync(join(modelsDir, model.repository, "tokenizer.json"), "utf8"));
  const { vocab } = definition.model;
  const tokenize = createTokenize(definition, 6);

  it("keeps the start of a long text and the closing marker, ignoring case and accents", () => {
    const tokens = ["[CLS]", "one", "cafe", "two", "three", "[SEP]"];
    expect(tokenize("One Café two three four five")).toEqual(tokens.map((token) => vocab[token]));
  });

  it("turns any text into known ids between the two markers", () => {
    fc.assert(
      fc.property(fc.string({ unit: "binary", maxLength: 200 }), (text) => {
        const ids = tokenize(text);
        expect(ids.length).toBeLessThanOrEqual(6);
        expect(ids.every(Number.isInteger)).toBe(true);
        expect([ids[0], ids.at(-1)]).toEqual([vocab["[CLS]"], vocab["[SEP]"]]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
