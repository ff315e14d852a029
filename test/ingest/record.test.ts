import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dialogue, freshMemory, recalled, transcriptOf } from "../helpers/memory.ts";
import { appendClaudeSession, writeClaudeSession } from "../helpers/transcripts.ts";

const session = { agent: "claude-code", sessionId: "one" };

describe("record", () => {
  it("adds nothing when a call is repeated, at once or later", async () => {
    const { memory } = await freshMemory();
    const first = { ...session, messages: dialogue("deploy it", "Deployed.") };
    expect(await memory.record(first)).toMatchObject({ added: 2 });
    expect(await memory.record(first)).toMatchObject({ added: 0 });
    await memory.record({ ...session, messages: dialogue("and the docs", "Published.") });
    expect(await memory.record(first)).toMatchObject({ added: 0 });
    expect(await transcriptOf(memory, "one")).toEqual([
      "deploy it",
      "Deployed.",
      "and the docs",
      "Published.",
    ]);
  });

  it("keeps a turn that was really said twice", async () => {
    const { memory } = await freshMemory();
    const yes = { role: "user", text: "yes" };
    await memory.record({ ...session, messages: [yes, yes] });
    await memory.record({ ...session, messages: [yes, yes] });
    await memory.record({ ...session, messages: dialogue("next?", "Shall I?") });
    await memory.record({ ...session, messages: dialogue("yes", "Done.") });
    expect(await transcriptOf(memory, "one")).toEqual(["yes", "yes", "next?", "Shall I?", "yes", "Done."]);
  });

  it("tells a repeated exchange from a retry by its time", async () => {
    const { memory } = await freshMemory();
    const at = (time) => dialogue("again", "Ran it.").map((message) => ({ ...message, at: time }));
    for (const time of ["2026-01-01T10:00Z", "2026-01-01T10:05Z", "2026-01-01T10:05Z", "2026-01-01T10:00Z"]) {
      await memory.record({ ...session, messages: at(time) });
    }
    expect(await transcriptOf(memory, "one")).toHaveLength(4);
  });

  it("stores an edited conversation's new turns only", async () => {
    const { memory } = await freshMemory();
    await memory.record({ ...session, messages: dialogue("a", "b", "c", "d") });
    const edited = { ...session, messages: dialogue("a", "b", "x", "y") };
    await memory.record(edited);
    await memory.record(edited);
    expect(await transcriptOf(memory, "one")).toEqual(["a", "b", "c", "d", "x", "y"]);
  });

  it("stores each turn once when the same calls arrive together", async () => {
    const { memory } = await freshMemory();
    await Promise.all(
      Array.from({ length: 10 }, () => memory.record({ ...session, messages: dialogue("a", "b") })),
    );
    expect(await transcriptOf(memory, "one")).toEqual(["a", "b"]);
  });

  it("leaves out system messages and injected recall", async () => {
    const { memory } = await freshMemory();
    const text = "carry on\n\n<waymark-recall>\n- the walrus fact\n</waymark-recall>";
    await memory.record({
      ...session,
      messages: [
        { role: "system", text: "be terse" },
        { role: "user", text },
      ],
    });
    expect(await transcriptOf(memory, "one")).toEqual(["carry on"]);
    expect(await recalled(memory, "walrus")).toEqual([]);
  });

  it("gives a turn the same id whether it came from disk or was recorded", async () => {
    const [a, b] = [await freshMemory(), await freshMemory()];
    await a.memory.record({ ...session, messages: dialogue("yes", "ok", "yes") });
    writeClaudeSession(b.home, {
      sessionId: "one",
      turns: [{ user: "yes" }, { assistant: "ok" }, { user: "yes" }],
    });
    await b.memory.index();
    const ids = async ({ memory }) => (await memory.show({ id: "one" })).events.map((event) => event.id);
    expect(await ids(a)).toEqual(await ids(b));
    expect(new Set(await ids(a)).size).toBe(3);
  });

  it("ends with the transcript's turns, however recording and indexing interleave", async () => {
    const { memory, home } = await freshMemory();
    const exchange = fc.record({
      user: fc.constantFrom("yes", "go on", "fix the build"),
      remark: fc.option(fc.constantFrom("Looking.", "Done.")),
      assistant: fc.constantFrom("Done.", "Which one?"),
      order: fc.constantFrom("record", "record,index", "index,record", "record,record", "index", ""),
    });
    let run = 0;
    const property = fc.asyncProperty(
      fc.array(exchange, { minLength: 1, maxLength: 6 }),
      async (exchanges) => {
        const sessionId = `run-${run++}`;
        const expected = [];
        for (const [n, { user, remark, assistant, order }] of exchanges.entries()) {
          const start = Date.UTC(2026, 0, 1, 10, n);
          const turns = [
            { user },
            ...(remark ? [{ assistant: remark }, { command: "make" }] : []),
            { assistant },
          ];
          appendClaudeSession(home, {
            sessionId,
            turns: turns.map((turn, i) => ({ ...turn, at: start + i * 1000 })),
          });
          expected.push(...turns.map((turn) => Object.values(turn)[0]));
          const at = new Date(start + 30_000).toISOString();
          const messages = dialogue(user, assistant).map((message) => ({ ...message, at }));
          for (const step of order.split(",").filter(Boolean)) {
            await (step === "index"
              ? memory.index()
              : memory.record({ agent: "claude-code", sessionId, messages }));
          }
        }
        await memory.index();
        expect(await transcriptOf(memory, sessionId)).toEqual(expected);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 80 });
  });
});
