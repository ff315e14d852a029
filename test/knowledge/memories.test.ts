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

describe("what is kept apart", () => {
  const texts = async (memory, input?) => (await memory.list(input)).memories.map(({ text }) => text).sort();

  it("retracting my fact leaves my son's, and words that fit neither retract nothing", async () => {
    const { memory } = await freshMemory();
    const others = [
      "My son is allergic to peanuts.",
      "My sister lives in Leeds.",
      "The production API port is 443.",
    ];
    await memory.record({
      agent: "x",
      sessionId: "a",
      messages: others.map((text) => ({ role: "user", text })),
    });
    await memory.improve();
    await memory.retract({ what: (await memory.remember({ text: "I am allergic to peanuts." })).id });
    expect(await recalled(memory, "allergic", { kind: "history" })).toEqual([others[0]]);
    for (const what of ["I live in Leeds", "The staging API port is 8443"]) {
      await expect(memory.retract({ what })).rejects.toMatchObject({ code: "not_found" });
    }
  });

  it("a retraction hides the reply that echoes the value, and its undo makes no fact of a turn", async () => {
    const { memory } = await freshMemory();
    const said = dialogue(
      "My salary is 91,000 pounds a year.",
      "Noted the salary: £91,000.",
      "hm?",
      "Mongo is always faster.",
    );
    await memory.record({ agent: "x", sessionId: "a", messages: said });
    await memory.improve();
    await memory.retract({ what: "my salary" });
    expect(await recalled(memory, "salary")).toEqual([]);
    await memory.retract({ what: (await memory.retract({ what: "Mongo is always faster" })).id, undo: true });
    expect(await texts(memory)).toEqual([]);
    expect(await recalled(memory, "Mongo")).toEqual([said[3].text]);
  });

  it("one project's change leaves another's fact", async () => {
    const { memory } = await freshMemory();
    for (const cwd of ["/p/a", "/p/b"])
      await memory.remember({ text: "The job queue is BullMQ.", cwd, at: "2026-01-01" });
    await memory.remember({ text: "We moved the job queue to pg-boss.", cwd: "/p/a" });
    await memory.improve();
    for (const [cwd, queue] of [
      ["/p/a", "pg-boss"],
      ["/p/b", "BullMQ"],
    ]) {
      expect((await recalled(memory, "job queue", { cwd }))[0]).toContain(queue);
    }
  });

  it("a forgotten session takes its date from a memory, and does not block the same words elsewhere", async () => {
    const { memory } = await freshMemory();
    const say = async (sessionId, at) => {
      await memory.record({
        agent: "x",
        sessionId,
        messages: [{ role: "user", text: "I live in Leeds.", at }],
      });
      await memory.improve();
    };
    await say("january", "2026-01-01");
    await say("june", "2026-06-01");
    await memory.forget({ id: "january" });
    expect(await recalled(memory, "Leeds", { asOf: "2026-03-01" })).toEqual([]);
    await memory.forget({ id: "june" });
    await say("may", "2026-05-01");
    expect(await texts(memory)).toEqual(["I live in Leeds."]);
  });

  it("forgetting the middle of a chain leaves its start replaced", async () => {
    const { memory } = await freshMemory();
    const ids = [];
    for (const text of ["Soup.", "Salad.", "Stew."])
      ids.push((await memory.remember({ text, supersedes: ids.at(-1) })).id);
    await memory.forget({ id: ids[1] });
    expect(await texts(memory)).toEqual(["Stew."]);
    await expect(memory.update({ id: ids[0], text: "Stew." })).rejects.toMatchObject({ code: "conflict" });
  });

  it("a value that returns has two stretches, one yet to come replaces nothing, and a removed link stays removed", async () => {
    const { memory } = await freshMemory();
    const port = async (number, at) => (await memory.remember({ text: `The API port is ${number}.`, at })).id;
    const [a, b] = [
      await port(8080, "2026-01-01"),
      await port(9443, "2026-02-01"),
      await port(8080, "2026-03-01"),
    ];
    await memory.improve();
    expect((await memory.timeline({ about: a })).entries.map(({ id, state }) => [id, state])).toEqual([
      [a, "superseded"],
      [b, "superseded"],
      [a, "current"],
    ]);

    await port(7000, "2999-01-01");
    await memory.associate({ from: a, to: b, type: "replaces", remove: true });
    await memory.update({ id: b, text: "The API port is 9443 now." });
    await memory.improve();
    expect(await texts(memory)).toHaveLength(3);
    expect(await memory.get({ id: a })).toMatchObject({ state: "current" });
  });
});
