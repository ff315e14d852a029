import { readdirSync } from "node:fs";
import { getPriority } from "node:os";
import { describe, expect, it, onTestFinished } from "vitest";
import { saveSettings } from "../../src/core/settings.ts";
import { Embeddings } from "../../src/models/embeddings.ts";
import { openRuntime, type Runtime } from "../../src/runtime/runtime.ts";
import { dialogue } from "../helpers/memory.ts";
import { scratch } from "../helpers/scratch.ts";
import { tinyBert } from "./tiny-bert.ts";

const notes = Array.from({ length: 60 }, (_, i) => `A ticket note about the garden, with the number ${i}.`);

/** A store filled by the first of two tiny models, which the setting's two values stand for. */
async function setUp() {
  const tiny = { "all-MiniLM-L6-v2": await tinyBert(1), multilingual: await tinyBert(2) };
  const models = Object.fromEntries(Object.entries(tiny).map(([name, { model }]) => [name, model]));
  const { home, env } = scratch();
  const host = { home, env, platform: process.platform };
  const choose = (name) =>
    saveSettings(host, { embeddingModel: name, modelHub: tiny[name].hub.url, rerank: false });
  let runtime: Runtime;

  /** Embedding stalls after `budget` passages, until the next restart. */
  async function restart(name, budget = Number.POSITIVE_INFINITY) {
    await runtime?.close();
    choose(name);
    const closed = new AbortController();
    const made = [];
    class Counted extends Embeddings {
      async embedInBackground(text, options) {
        if (made.push(text) > budget && !closed.signal.aborted)
          await new Promise((resolve) => closed.signal.addEventListener("abort", resolve));
        return super.embedInBackground(text, options);
      }
      close() {
        closed.abort();
        return super.close();
      }
    }
    runtime = await openRuntime({ host, embeddings: (settings) => new Counted(settings, models) });
    return made;
  }
  onTestFinished(() => runtime.close());
  const call = (name, input = {}) => runtime.call(name, input);

  await restart("all-MiniLM-L6-v2");
  await call("record", { agent: "test", sessionId: "s", messages: dialogue(...notes) });
  for (const dataset of ["shared", "other"]) {
    await call("remember", { text: "kettle", dataset });
    await call("improve", { dataset });
  }
  const vectors = async (dataset?) => (await call("status", { dataset })).vectors;
  const recall = (query) => call("recall", { query, limit: 100 });
  return { call, choose, restart, vectors, recall, total: (await vectors()).embedded };
}

const patiently = { timeout: 60_000 };

describe("changing the embedding model", () => {
  it("changes nothing until a restart, and says so", async () => {
    const { call, choose, vectors, total } = await setUp();
    choose("multilingual");
    expect((await call("improve")).degraded).toEqual([expect.stringContaining("waymark stop")]);
    expect(await vectors()).toEqual({ model: "tiny-1", embedded: total, pending: 0 });
  });

  it("searches by keyword until the new model is there, and loses nothing by changing back", async () => {
    const { restart, vectors, recall, total } = await setUp();
    await restart("multilingual");
    expect(await vectors()).toEqual({ model: "tiny-2", embedded: 0, pending: total });
    expect(await recall("kettle")).toMatchObject({
      hits: [{ text: "kettle" }],
      degraded: [expect.stringMatching(/tiny-2 is missing/)],
    });

    const made = await restart("all-MiniLM-L6-v2");
    expect(await vectors()).toEqual({ model: "tiny-1", embedded: total, pending: 0 });
    expect((await recall("kettle")).hits[0].why).toContain("similar meaning (1.00)");
    expect(made).toEqual([]);
  });

  it("replaces memories first, never compares across models, and resumes in every dataset", async () => {
    const { call, restart, vectors, recall, total } = await setUp();
    await restart("multilingual", 30);
    await call("improve", { wait: false });
    await expect.poll(async () => (await vectors()).embedded, patiently).toBe(24);
    expect((await vectors()).pending).toBe(total - 24);
    expect((await recall("kettle")).hits[0].why).toContain("similar meaning (1.00)");
    const { hits, degraded } = await recall("ticket note garden");
    expect(hits.filter(({ why }) => !why.includes("similar meaning")).length).toBeGreaterThan(0);
    expect(hits.filter(({ why }) => why.includes("similar meaning")).length).toBeLessThanOrEqual(24);
    expect(degraded).toHaveLength(1);

    const made = await restart("multilingual");
    await expect.poll(vectors, patiently).toEqual({ model: "tiny-2", embedded: total, pending: 0 });
    await expect
      .poll(() => vectors("other"), patiently)
      .toEqual({ model: "tiny-2", embedded: 1, pending: 0 });
    expect(made.length).toBeLessThanOrEqual(total - 24 + 1);
    expect((await recall("garden")).degraded).toEqual([]);

    await restart("all-MiniLM-L6-v2");
    await expect.poll(vectors, patiently).toEqual({ model: "tiny-1", embedded: total, pending: 0 });
  }, 120_000);
});

describe("background embedding", () => {
  async function open() {
    const { model, hub } = await tinyBert(1);
    const settings = { embeddingModel: "tiny", modelsDir: scratch().home, modelHub: hub.url };
    const embeddings = new Embeddings(() => settings, { tiny: model });
    onTestFinished(() => embeddings.close());
    await embeddings.fetch();
    return embeddings;
  }

  it("pauses while queries arrive, but not for ever", async () => {
    const embeddings = await open();
    const expected = await embeddings.embed("garden");
    const started = performance.now();
    let vector: Float32Array | undefined;
    embeddings.embedInBackground("garden", { backlog: false }).then((made) => (vector = made));
    while (!vector) await embeddings.embed("kettle");
    expect(performance.now() - started).toBeGreaterThan(90);
    expect(vector).toEqual(expected);
  });

  it.runIf(process.platform === "linux" && getPriority() < 10)(
    "lowers one thread's priority for a backlog",
    async () => {
      const lowered = () => readdirSync("/proc/self/task").filter((id) => getPriority(Number(id)) === 10);
      const embeddings = await open();
      const expected = await embeddings.embed("garden");
      expect(lowered()).toEqual([]);
      expect(await embeddings.embedInBackground("garden", { backlog: true })).toEqual(expected);
      expect(lowered()).toHaveLength(1);
      expect(getPriority()).toBeLessThan(10);
    },
  );
});
