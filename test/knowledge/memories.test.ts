import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dialogue, filesHolding, freshMemory, recalled } from "../helpers/memory.ts";

describe("memories", () => {
  it("are stored in a batch, all or none", async () => {
    const { memory } = await freshMemory();
    const memories = [
      { text: "Kilns are hot.", importance: 0.9 },
      { text: "Clay is wet.", type: "insight" },
    ];
    await expect(
      memory.remember({ memories: [...memories, { text: "x", supersedes: "m_nothing" }] }),
    ).rejects.toMatchObject({ code: "not_found" });
    expect((await memory.status()).memories).toBe(0);
    const { ids } = await memory.remember({ memories, tags: ["pottery"] });
    expect(await memory.get({ id: ids[0] })).toMatchObject({
      importance: 0.9,
      tags: ["pottery"],
      origin: "user",
      state: "current",
    });
    expect((await memory.list({ tags: ["Pottery"], type: "insight" })).memories).toMatchObject([
      { id: ids[1] },
    ]);
    expect(await recalled(memory, "pottery")).toHaveLength(2);
  });

  it("keep their id and earlier version through an update, until forgotten", async () => {
    const { memory, machine } = await freshMemory();
    const { id } = await memory.remember({ text: "The glaze is xylocarp blue." });
    await memory.update({ id, text: "The glaze is tenmoku." });
    expect(await memory.update({ id, text: "The glaze is tenmoku." })).toMatchObject({
      id,
      versions: [{ text: "The glaze is xylocarp blue." }],
    });
    expect(await recalled(memory, "glaze")).toEqual(["The glaze is tenmoku."]);
    expect((await memory.timeline({ about: id })).entries.map(({ state }) => state)).toEqual([
      "corrected",
      "current",
    ]);
    expect((await memory.remember({ text: "The glaze is tenmoku." })).id).toBe(id);
    await memory.forget({ id });
    expect(filesHolding(machine.waymarkHome, "xylocarp")).toEqual([]);
  });

  it("are linked by typed, weighted edges that go when an end does", async () => {
    const { memory } = await freshMemory();
    const [a, b, c] = (
      await memory.remember({
        memories: ["Rain fell.", "Roads flooded.", "School shut."].map((text) => ({ text })),
      })
    ).ids;
    await memory.associate({ from: a, to: b, type: "LEADS_TO", weight: 0.6 });
    await memory.associate({ from: b, to: c });
    expect(await memory.related({ id: a })).toMatchObject({
      memories: [{ id: b }],
      edges: [{ type: "leads_to", weight: 0.6 }],
    });
    expect((await memory.related({ id: a, depth: 2 })).memories).toHaveLength(2);
    await memory.forget({ id: b });
    expect((await memory.export()).records.filter(({ record }) => record === "edge")).toEqual([]);
    await expect(memory.associate({ from: a, to: b })).rejects.toMatchObject({ code: "not_found" });
  });
});

describe("a superseded memory", () => {
  async function superseded() {
    const { memory } = await freshMemory();
    const old = await memory.remember({ text: "Lunch is soup.", at: "2026-01-01" });
    const current = await memory.remember({
      text: "Sandwiches from here on.",
      at: "2026-06-01",
      supersedes: old.id,
    });
    return { memory, old: old.id, current: current.id };
  }

  it("gives way to its successor, even one that shares no word with the question", async () => {
    const { memory, old, current } = await superseded();
    expect((await memory.recall({ query: "lunch" })).hits).toMatchObject([
      { id: current, replaces: [{ id: old, text: "Lunch is soup." }], why: "replaces a match" },
      { id: old, replacedBy: { id: current }, validUntil: "2026-06-01T00:00:00.000Z" },
    ]);
    expect((await memory.context({ prompt: "what is lunch" })).text).toMatch(
      /"Sandwiches from here on\." \(replaces "Lunch is soup\." of 2026-01-01\)\n<\//,
    );
    expect(await recalled(memory, "lunch", { asOf: "2026-03-01" })).toEqual(["Lunch is soup."]);
    expect((await memory.timeline({ about: "lunch" })).entries).toMatchObject([
      { id: old, state: "superseded" },
      { id: current },
    ]);
    expect((await memory.status()).memories).toBe(1);
  });

  it.each([
    ["forgotten", ({ memory, current }) => memory.forget({ id: current })],
    ["retracted", ({ memory, current }) => memory.retract({ what: current })],
    [
      "unlinked",
      ({ memory, current, old }) =>
        memory.associate({ from: old, to: current, type: "replaces", remove: true }),
    ],
    [
      "overtaken by the old words",
      ({ memory }) => memory.remember({ text: "Lunch is soup.", at: "2026-09-01" }),
    ],
  ])("is current again when its successor is %s", async (_how, act) => {
    const world = await superseded();
    await act(world);
    expect(await world.memory.get({ id: world.old })).toMatchObject({ state: "current" });
    expect((await world.memory.recall({ query: "lunch" })).hits[0].id).toBe(world.old);
  });

  it("is the same one in counts and lists as in views, however edges and times fall", async () => {
    const { memory } = await freshMemory();
    const index = fc.nat(4);
    let run = 0;
    const property = fc.asyncProperty(
      fc.array(fc.tuple(index, fc.nat(3), fc.option(index)), { minLength: 1, maxLength: 8 }),
      async (steps) => {
        const dataset = `run${run++}`;
        const ids = [];
        for (const [which, day, other] of steps) {
          const supersedes = other === which ? undefined : ids[other];
          ids[which] = (
            await memory.remember({
              dataset,
              text: "vwxyz"[which].repeat(5),
              at: `2026-01-0${day + 1}`,
              supersedes,
            })
          ).id;
        }
        const current = (await memory.list({ dataset, state: "all" })).memories.filter(
          ({ state }) => state === "current",
        );
        expect((await memory.list({ dataset })).memories).toEqual(current);
        expect((await memory.status({ dataset })).memories).toBe(current.length);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 40 });
  });
});

describe("retract", () => {
  const said = dialogue(
    "My locker is number 4471 at the gym. The kiln is cold.",
    "Got it: your gym locker is number 4471.",
  );

  it("hides a fact and the turns that state it, until the user undoes it", async () => {
    const { memory } = await freshMemory();
    await memory.record({ agent: "hermes", sessionId: "a", messages: said });
    await memory.improve();
    const { text } = await memory.tool({ name: "retract", arguments: { what: "my gym locker number" } });
    await memory.record({
      agent: "hermes",
      sessionId: "a",
      messages: dialogue("Forget that my gym locker is number 4471."),
    });
    await memory.improve();
    expect(await recalled(memory, "gym locker number")).toEqual([]);
    expect((await memory.context({ prompt: "What is my gym locker number?" })).text).toBe("");

    const [hidden] = (await memory.list({ state: "retracted" })).memories;
    expect(text).toContain(`waymark retract ${hidden.id} --undo`);
    await memory.retract({ what: hidden.id, undo: true });
    expect(await recalled(memory, "gym locker number")).toEqual(
      expect.arrayContaining(said.map((turn) => turn.text)),
    );
  });

  it("hides a turn that no memory came from", async () => {
    const { memory } = await freshMemory();
    await memory.record({
      agent: "x",
      sessionId: "a",
      messages: dialogue("hm?", "Perhaps try the quince paste?"),
    });
    await memory.retract({ what: "quince paste" });
    expect(await recalled(memory, "quince")).toEqual([]);
  });

  it("refuses to guess", async () => {
    const { memory } = await freshMemory();
    await memory.record({ agent: "x", sessionId: "a", messages: said });
    await expect(memory.retract({ what: "my sister's phone number" })).rejects.toMatchObject({
      code: "not_found",
    });
  });
});
