import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openMemory } from "../../src/index.ts";
import { timeWindowOf } from "../../src/recall/time-window.ts";
import { dialogue, offline, recalled } from "../helpers/memory.ts";
import { scratchMachine } from "../helpers/scratch.ts";

const now = "2026-06-17T12:00:00Z";

describe("among more matches than a query reads", () => {
  const machine = scratchMachine(offline);
  let memory: Awaited<ReturnType<typeof openMemory>>;
  beforeAll(async () => {
    memory = await openMemory({ env: machine.env });
    const say = (text, at, rest = {}) =>
      memory.record({ agent: "x", sessionId: text, messages: [{ role: "assistant", text, at }], ...rest });
    await say("kiln by codex", "2025-01-01", { agent: "codex" });
    await say("kiln in the shop", "2025-01-02", { cwd: "/work/Shop" });
    await say("kiln in spring", "2026-03-10");
    await say("glaze mixed", "2026-06-16T09:00Z");
    await memory.remember({ text: "kiln decided", type: "decision", at: "2025-01-03" });
    await memory.remember({ text: "kiln tagged", tags: ["a", "b"], at: "2025-01-04" });
    await memory.ingest({ documents: [{ source: "manual", text: "kiln manual" }] });
    const noise = dialogue(...Array.from({ length: 8500 }, (_, n) => `kiln ${n}`));
    await memory.record({
      agent: "x",
      sessionId: "noise",
      messages: noise.map((each) => ({ ...each, at: "2025-08-01" })),
    });
  });
  afterAll(() => memory.close().then(machine.dispose));

  it.each([
    [{ agent: "codex" }, ["kiln by codex"]],
    [{ project: "shop" }, ["kiln in the shop"]],
    [{ project: "/work/Shop", kind: "history" }, ["kiln in the shop"]],
    [{ type: "Decision" }, ["kiln decided"]],
    [{ tags: ["b", "a"] }, ["kiln tagged"]],
    [{ tags: ["a", "c"] }, []],
    [{ kind: "document" }, ["kiln manual"]],
    [{ since: "2026-03-01", until: "2026-04-01" }, ["kiln in spring"]],
    [{ until: "2025-01-01" }, ["kiln by codex"]],
  ])("%j is applied before the cut", async (filter, texts) =>
    expect(await recalled(memory, "kiln", filter)).toEqual(texts),
  );

  it("a time in the question is preferred, or kept to in temporal mode", async () => {
    const { hits } = await memory.recall({ query: "the kiln in March", now });
    expect(hits[0]).toMatchObject({ text: "kiln in spring", why: "keywords: kiln; time: March" });
    expect(hits.length).toBeGreaterThan(1);
    expect(await recalled(memory, "the kiln in March", { now, mode: "temporal" })).toEqual([
      "kiln in spring",
    ]);
    expect(await recalled(memory, "what happened yesterday?", { now })).toEqual(["glaze mixed"]);
  });
});

it.each([
  ["yesterday", "2026-06-16", "2026-06-16"],
  ["what broke last week", "2026-06-08", "2026-06-14"],
  ["on Friday", "2026-06-12", "2026-06-12"],
  ["in September", "2025-09-01", "2025-09-30"],
  ["last month", "2026-05-01", "2026-05-31"],
  ["in the past 3 days", "2026-06-14", "2026-06-17"],
  ["on 8 May 2023", "2023-05-08", "2023-05-08"],
  ["back in 2024", "2024-01-01", "2024-12-31"],
])("reads %s as %s to %s", async (text, ...days) => {
  const { since, until } = await timeWindowOf(text, Date.parse(now));
  expect([since, until].map((ms) => new Date(ms).toISOString().slice(0, 10))).toEqual(days);
});

it.each(["may I deploy", "wait for 3 days this time", "port 2024", "the marketing decision"])(
  "finds no time in %s",
  async (text) => expect(await timeWindowOf(text, Date.parse(now))).toBeUndefined(),
);
