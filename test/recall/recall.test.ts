import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openMemory } from "../../src/index.ts";
import { dialogue, freshMemory, offline, recalled } from "../helpers/memory.ts";
import { scratchMachine } from "../helpers/scratch.ts";

const facts = {
  prose: "We moved the nightly invoices to a Postgres queue because Redis kept losing jobs.",
  identifier: "The retry logic lives in fetchWithBackoff, not in the client.",
  path: "I changed src/billing/tax_rules.py to round half up.",
  error: "It died with ECONNREFUSED 127.0.0.1:5432 (TypeError: can't read 'pool').",
  accents: "Le déploiement à Zürich est prévu pour février.",
  chinese: "我们决定把数据库迁移到上海的机房。",
  japanese: "ステージング環境のポートは毎週変更されます。",
  korean: "배포는 금요일에 하지 않습니다.",
  russian: "Резервные копии хранятся в подвале.",
};

describe("keyword recall", () => {
  const machine = scratchMachine(offline);
  let memory: Awaited<ReturnType<typeof openMemory>>;
  beforeAll(async () => {
    memory = await openMemory({ env: machine.env });
    for (const [sessionId, text] of Object.entries(facts)) {
      await memory.record({
        agent: "codex",
        sessionId,
        messages: [{ role: "user", text, at: "2026-03-01T09:00:00Z" }],
      });
    }
  });
  afterAll(() => memory.close().then(machine.dispose));

  it.each([
    ["Why did we move the invoice jobs off Redis?", "prose"],
    ["fetchWithBackoff", "identifier"],
    ["fetch_with_backoff", "identifier"],
    ["backoff", "identifier"],
    ["post gres", "prose"],
    ["invocies", "prose"],
    ["what did we keep lost", "prose"],
    ["tax_rules.py", "path"],
    ["/home/me/shop/src/billing/tax_rules.py", "path"],
    ["Error: connect ECONNREFUSED 127.0.0.1:5432", "error"],
    ["deploiement zurich", "accents"],
    ["数据库迁移到哪里了？", "chinese"],
    ["上海", "chinese"],
    ["ステージングのポートは？", "japanese"],
    ["금요일 배포", "korean"],
    ["РЕЗЕРВНЫЕ копии", "russian"],
    ['"redis" AND (queue* OR NEAR(a b)) -jobs terms:^x', "prose"],
  ])("answers %s", async (query, sessionId) => {
    expect((await memory.recall({ query })).hits[0]).toMatchObject({ sessionId, text: facts[sessionId] });
  });

  it("says who, when and why, and what is missing", async () => {
    expect(await memory.recall({ query: "Redis invoices", kind: "history" })).toMatchObject({
      hits: [
        { kind: "history", agent: "codex", at: "2026-03-01T09:00:00.000Z", why: "keywords: Redis, invoices" },
      ],
      degraded: [expect.stringMatching(/keyword only.*missing.*waymark improve/)],
    });
  });

  it("finds nothing for words that were never said", async () => {
    expect(await recalled(memory, "what about the giraffe?")).toEqual([]);
  });

  it("takes any text as a question", async () => {
    const syntax = fc.string({
      unit: fc.constantFrom(..."\"'*():^-+{}\\\0 a%_;", " OR ", " NOT ", "\ud800", "\u0301"),
    });
    const property = fc.asyncProperty(fc.oneof(syntax, fc.string({ unit: "binary" })), async (text) => {
      expect((await recalled(memory, `Redis invoices ${text}`))[0]).toBe(facts.prose);
    });
    await fc.assert(property, { seed: 5, numRuns: 200 });
  });
});

describe("ranking", () => {
  const say = (memory, sessionId, text, { at, ...rest } = {}) =>
    memory.record({ agent: "x", sessionId, messages: [{ role: "user", text, at }], ...rest });

  it("prefers the current project, and still finds the others", async () => {
    const { memory } = await freshMemory();
    await say(memory, "a", "the test runner is ava", { cwd: "/work/a" });
    await say(memory, "b", "the test runner is tap", { cwd: "/work/b" });
    for (const [cwd, order] of [
      ["/work/a/src", ["a", "b"]],
      ["/work/b/", ["b", "a"]],
    ]) {
      const { hits } = await memory.recall({ query: "test runner", cwd });
      expect(hits.map((hit) => hit.sessionId)).toEqual(order);
      expect(hits[0].why).toContain("same project");
    }
  });

  it("puts how things are ahead of how they once were, unless asked about the past", async () => {
    const { memory } = await freshMemory();
    await say(memory, "now", "I drive a Skoda estate.", { at: "2026-01-01" });
    await say(memory, "then", "Years ago I drove a Mini.", { at: "2026-02-01" });
    expect((await recalled(memory, "what do I drive"))[0]).toContain("Skoda");
    expect((await recalled(memory, "what did I drive years ago"))[0]).toContain("Mini");
  });

  it("applies asOf before the cut", async () => {
    const { memory } = await freshMemory();
    await say(memory, "old", "the port is 8080", { at: "2025-01-01" });
    await memory.record({
      agent: "x",
      sessionId: "new",
      messages: dialogue(...Array.from({ length: 600 }, (_, n) => `port ${n}`)),
    });
    expect(await recalled(memory, "port", { asOf: "2025-06-01" })).toEqual(["the port is 8080"]);
  });

  it("gives one hit per session when grouped", async () => {
    const { memory } = await freshMemory();
    await memory.record({ agent: "x", sessionId: "a", messages: dialogue("kiln one", "kiln two") });
    await say(memory, "b", "kiln one");
    const { hits } = await memory.recall({ query: "kiln", groupBy: "session" });
    expect(hits.map((hit) => hit.sessionId).sort()).toEqual(["a", "b"]);
  });

  it("finds the passage deep inside a long turn", async () => {
    const { memory } = await freshMemory();
    const filler = "Nothing of note happens in this sentence. ".repeat(5000);
    await say(memory, "a", `${filler}The glaze needs cobalt. ${filler}`);
    const [text] = await recalled(memory, "cobalt");
    expect(text).toContain("The glaze needs cobalt.");
    expect(text.length).toBeLessThan(1000);
  });

  it("finds common words that are rare together, however old", async () => {
    const { memory } = await freshMemory();
    const noise = Array.from({ length: 19_000 }, (_, n) => `${n % 2 ? "amber" : "violet"} ${n}`);
    await memory.record({ agent: "x", sessionId: "a", messages: dialogue("amber violet", ...noise) });
    expect((await recalled(memory, "violet and amber"))[0]).toBe("amber violet");
  });
});
