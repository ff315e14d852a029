import { describe, expect, it } from "vitest";
import { dialogue, filesHolding, freshMemory } from "../helpers/memory.ts";
import { writeClaudeSession } from "../helpers/transcripts.ts";

async function told(...sessions) {
  const fresh = await freshMemory();
  for (const [index, texts] of sessions.entries()) {
    const messages = dialogue(...texts).map((message) => ({ ...message, at: `2026-0${index * 2 + 1}-01` }));
    await fresh.memory.record({ agent: "hermes", sessionId: `s${index}`, cwd: "/work/shop", messages });
  }
  await fresh.memory.improve();
  return fresh;
}

const picked = [
  "We decided to use BullMQ as our job queue.",
  "BullMQ it is: the job queue that we use is set up.",
];
const moved = ["We moved from BullMQ to pg-boss.", "Understood."];
const query = "what job queue do we use";

describe("what is said in sessions", () => {
  it("becomes memories that cite their turn", async () => {
    const { memory } = await told(["Hello. We decided to use BullMQ as our job queue. Now run the tests."]);
    const { memories } = await memory.list();
    expect(memories).toMatchObject([{ origin: "extracted", type: "decision", project: "/work/shop" }]);
    expect((await memory.get({ id: memories[0].id })).evidence).toMatchObject([
      {
        agent: "hermes",
        sessionId: "s0",
        quote: expect.stringMatching(/^We decided to use BullMQ as our job queue\.?$/),
      },
    ]);
  });

  it("is recalled as it is now, and as it was then", async () => {
    const { memory } = await told(picked, moved);
    for (const options of [{}, { groupBy: "session" }]) {
      expect((await memory.recall({ query, ...options })).hits[0]).toMatchObject({
        sessionId: "s1",
        text: moved[0],
      });
    }
    const { hits } = await memory.recall({ query, asOf: "2026-02-01" });
    expect(hits[0].text).toContain("BullMQ");
    expect(JSON.stringify(hits)).not.toContain("pg-boss");
    expect((await memory.context({ prompt: query })).text.match(/^- .*/gm)).toEqual([
      expect.stringContaining(moved[0]),
    ]);
  });

  it("is ranked by what is current when only history is asked for", async () => {
    const { memory } = await told(picked, ["We switched the job queue to pg-boss."]);
    expect((await memory.recall({ query, kind: "history" })).hits).toMatchObject([
      { sessionId: "s1" },
      { sessionId: "s0", replacedBy: {} },
      { sessionId: "s0", replacedBy: {} },
    ]);
  });

  it("tells a port that moved from another service's port", async () => {
    const { memory } = await told(
      ["Production listens on port 8080."],
      ["Production now listens on port 9443."],
      ["Staging listens on port 7000."],
    );
    expect((await memory.list()).memories.map(({ text }) => text.match(/\d+/)[0])).toEqual(["7000", "9443"]);
  });

  it("goes with its session, which revives what it had replaced", async () => {
    const { memory, machine } = await told(picked, moved);
    await memory.forget({ id: "s1" });
    const [first] = (await memory.recall({ query })).hits;
    expect(first.text).toContain("BullMQ");
    expect(first.replacedBy).toBeUndefined();
    expect(filesHolding(machine.waymarkHome, "pg-boss", "pgboss")).toEqual([]);
  });

  it("does not come back once its memory is forgotten, unless it is said again", async () => {
    const { memory } = await told(picked);
    const [{ id, evidence }] = (await memory.list()).memories;
    expect((await memory.forget({ id })).remaining).toEqual([evidence[0].event]);
    const say = async (sessionId, at) => {
      await memory.record({ agent: "codex", sessionId, messages: [{ role: "user", text: picked[0], at }] });
      await memory.improve();
      return (await memory.list()).total;
    };
    expect(await say("older", "2025-01-01")).toBe(0);
    expect(await say("newer", new Date(Date.now() + 1000).toISOString())).toBe(1);
  });

  it("is not told back to the session that said it", async () => {
    const { memory } = await told(["Good morning! We decided to use BullMQ as our job queue."]);
    expect((await memory.context({ prompt: query, sessionId: "s0" })).text).toBe("");
  });

  it("is never taken from tool output, documents or subagents", async () => {
    const { memory, home } = await freshMemory();
    const text = "I always prefer tabs over spaces.";
    writeClaudeSession(home, { sessionId: "a", turns: [{ command: "cat notes", output: text }] });
    writeClaudeSession(home, { sessionId: "a", agentId: "sub", turns: [{ user: text }] });
    await memory.index();
    await memory.ingest({ documents: [{ source: "notes.txt", text }] });
    await memory.improve();
    expect((await memory.status()).memories).toBe(0);
  });
});
