import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dialogue, freshMemory, transcriptOf } from "../helpers/memory.ts";
import { writeClaudeSession } from "../helpers/transcripts.ts";

const minute = (n) => new Date(Date.UTC(2026, 2, 2, 10, n)).toISOString();
const dated = (messages, at) => messages.map((message) => ({ ...message, at }));
const four = ["q1", "a1", "q2", "a2"];

/** A session whose transcript, dated 2 March, has been read. */
async function session(...onDisk) {
  const { memory, home } = await freshMemory();
  const turns = onDisk.map((turn, n) => (turn.summary ? turn : { [n % 2 ? "assistant" : "user"]: turn }));
  if (turns.length > 0) {
    writeClaudeSession(home, { sessionId: "one", turns });
    await memory.index();
  }
  return {
    memory,
    record: async (messages, rest = {}) =>
      (await memory.record({ agent: "claude-code", sessionId: "one", messages, ...rest })).added,
    stored: () => transcriptOf(memory, "one"),
  };
}

describe("a turn that repeats an earlier one", () => {
  const said = ["deploy to staging", "Done.", "drop the old table", "Done.", "yes", "Sure?", "yes"];

  it.each([[[]], [said]])("is kept when each call has one message, with %j on disk", async (onDisk) => {
    const { record, stored } = await session(...onDisk);
    for (const message of dialogue(...said)) for (const _ of [1, 2]) await record([message]);
    expect(await stored()).toEqual(said);
  });

  it("is kept when the transcript has it long before", async () => {
    const { record } = await session("run tests", "All pass.", "other", "fine");
    expect(await record(dated(dialogue("run tests", "All pass."), "2026-04-01"))).toBe(2);
    expect(await record(dated(dialogue("run tests", "All pass."), minute(1)))).toBe(0);
  });

  it("is the transcript's last exchange, however late it is recorded", async () => {
    const { record } = await session("other", "fine", "run tests", "All pass.");
    expect(await record(dated(dialogue("run tests", "All pass."), "2026-04-01"))).toBe(0);
  });

  it.each([
    [
      ["delete A", "Sure?", "yes", "Done."],
      ["delete B", "Sure?", "yes", "Done."],
    ],
    [
      ["yes", "Done."],
      ["delete B", "Really?", "yes", "Done."],
    ],
    [
      ["fix A", "Fixed A.", "run tests", "All pass."],
      ["fix B", "Fixed B.", "run tests", "All pass."],
    ],
    [
      ["run tests", "Two fail.", "fix A", "Fixed A.", "again", "All pass."],
      ["run tests", "All pass."],
    ],
  ])("is kept among new turns: %j then %j", async (first, second) => {
    const { record, stored } = await session();
    await record(dialogue(...first));
    await record(dialogue(...second));
    expect(await stored()).toEqual([...first, ...second]);
  });
});

describe("a conversation that is sent again with a difference", () => {
  it("gains only the edited turn, in its place", async () => {
    const { record, stored } = await session();
    await record(dialogue(...four));
    for (const _ of [1, 2]) await record(dialogue("q1", "a1 edited", "q2", "a2"));
    expect(await stored()).toEqual(["q1", "a1", "a1 edited", "q2", "a2"]);
  });

  it("gains only the turn that the transcript lacks", async () => {
    const { record, stored } = await session(...four);
    await record([{ role: "user", text: "/clear" }, ...dialogue(...four)]);
    expect(await stored()).toEqual(["/clear", ...four]);
  });

  it.each([true, false])("gains its beginning before its end (with times: %s)", async (timed) => {
    const { record, stored } = await session();
    const all = dialogue(...four).map((message, n) => (timed ? { ...message, at: minute(n) } : message));
    await record(all.slice(2));
    await record(all);
    expect(await stored()).toEqual(four);
  });

  it("holds each turn once, wherever the edit and however late the retry", async () => {
    const { memory } = await session();
    let run = 0;
    const property = fc.asyncProperty(fc.integer({ min: 4, max: 12 }), fc.nat(), async (length, pick) => {
      const sessionId = `run-${run++}`;
      const first = Array.from({ length }, (_, n) => `turn ${n}`);
      const edited = first.with(pick % length, "edited");
      for (const texts of [first, edited, ["later", "Fine."], edited, first]) {
        await memory.record({ agent: "x", sessionId, messages: dialogue(...texts) });
      }
      const expected = [...first.toSpliced((pick % length) + 1, 0, "edited"), "later", "Fine."];
      expect(await transcriptOf(memory, sessionId)).toEqual(expected);
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  });

  it("is aligned when it is long and half of it is one word", async () => {
    const { record } = await session();
    const texts = Array.from({ length: 6000 }, (_, n) => (n % 2 ? "Done." : `step ${n}`));
    await record(dialogue(...texts));
    expect(await record(dialogue(...texts.with(0, "edited")))).toBe(1);
  });
});

describe("a recorded compaction", () => {
  const compacted = { compacted: true };

  it("is marked once when its call is retried after another turn", async () => {
    const { record, stored } = await session();
    await record(dialogue("q1", "a1"), compacted);
    await record(dialogue("q2", "a2"));
    await record(dialogue("q1", "a1"), compacted);
    expect(await stored()).toEqual(["q1", "a1", "summary", "q2", "a2"]);
    await record([], compacted);
    expect((await stored()).at(-1)).toBe("summary");
  });

  it("is told from a retry, and placed, by its time", async () => {
    const { record, stored } = await session();
    await record(dated(dialogue("q1", "a1"), minute(1)));
    await record(dated(dialogue("q2", "a2"), minute(3)));
    for (const n of [2, 2, 4, 2, 4]) await record([], { ...compacted, compactedAt: minute(n) });
    expect(await stored()).toEqual(["q1", "a1", "summary", "q2", "a2", "summary"]);
  });

  it.each([undefined, minute(1)])("is the one that the transcript gave (at %s)", async (compactedAt) => {
    const { record, stored } = await session("q1", "a1", { summary: "so far" }, "a2");
    for (const _ of [1, 2]) await record([], { ...compacted, compactedAt });
    expect(await stored()).toEqual(["q1", "a1", "summary", "a2"]);
  });
});
