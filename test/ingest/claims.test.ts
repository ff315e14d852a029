import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openRuntime } from "../../src/runtime/runtime.ts";
import { dialogue, freshMemory, offline, transcriptOf } from "../helpers/memory.ts";
import { scratch } from "../helpers/scratch.ts";
import { appendHermesSession, transcriptWriters } from "../helpers/transcripts.ts";

const listed = async (memory, dataset?) =>
  (await memory.sessions({ dataset })).sessions.map(({ sessionId }) => sessionId).sort();
const claim = (memory, dataset, sessionId, agent = "hermes") =>
  memory.record({ dataset, agent, sessionId, messages: [] });
const say = (home, sessionId, user, rest = {}) =>
  appendHermesSession(home, { sessionId, turns: [{ user }], ...rest });

describe("a session that was recorded into a dataset", () => {
  it.each(Object.keys(transcriptWriters))("is read only into that one, from %s", async (agent) => {
    const { memory, home } = await freshMemory();
    const { append } = transcriptWriters[agent];
    append(home, { sessionId: "open", turns: [{ user: "hello" }] });
    await memory.record({ dataset: "work", agent, sessionId: "deal", messages: dialogue("merge") });
    for (const turns of [[{ user: "merge" }, { command: "make" }], [{ user: "yes" }], [{ user: "yes" }]]) {
      append(home, { sessionId: "deal", turns });
      await memory.index();
    }
    expect([await listed(memory), await listed(memory, "work")]).toEqual([["open"], ["deal"]]);

    for (const dataset of ["other", "work"]) await memory.index({ dataset });
    append(home, { sessionId: "deal", turns: [{ user: "end" }] });
    for (const dataset of ["shared", "work"]) await memory.index({ dataset });
    expect([await listed(memory, "other"), await listed(memory, "work")]).toEqual([
      ["open"],
      ["deal", "open"],
    ]);
    expect(await transcriptOf(memory, "deal", "work")).toEqual(["merge", "make", "yes", "yes", "end"]);
  });

  it("takes its subagents and continuations with it", async () => {
    const { memory, home } = await freshMemory();
    await claim(memory, "work", "c");
    expect(await listed(memory, "work")).toEqual([]);
    say(home, "c", "begin");
    say(home, "b", "go on", { parent: "c" });
    say(home, "a", "help", { parent: "b", source: "subagent" });
    await memory.index();
    say(home, "d", "help the helper", { parent: "a", source: "subagent" });
    await memory.index();
    expect([await listed(memory), await listed(memory, "work")]).toEqual([[], ["a", "b", "c", "d"]]);
  });

  it("stays out of the others once it is forgotten", async () => {
    const { memory, home } = await freshMemory();
    await memory.record({ dataset: "work", agent: "hermes", sessionId: "s", messages: dialogue("merge") });
    await memory.forget({ dataset: "work", id: "s" });
    say(home, "s", "merge");
    await memory.index();
    expect([await listed(memory), await listed(memory, "work")]).toEqual([[], []]);
  });

  it("shares nothing with a second dataset that it is recorded into", async () => {
    const { memory, home } = await freshMemory();
    for (const dataset of ["work", "shared"]) {
      await memory.record({ dataset, agent: "hermes", sessionId: "s", messages: dialogue(`for ${dataset}`) });
      say(home, "s", `for ${dataset}`);
      await memory.index();
    }
    for (const dataset of ["work", "shared"]) {
      expect(await transcriptOf(memory, "s", dataset)).toEqual([`for ${dataset}`]);
    }
  });
});

it("honours a claim that was left while the daemon was down", async () => {
  const { memory, machine, home } = await freshMemory();
  machine.write(
    ".waymark/claims/1.json",
    JSON.stringify({ agent: "hermes", sessionId: "s", dataset: "work" }),
  );
  machine.write(".waymark/claims/2.json", "{torn");
  say(home, "s", "merge");
  await memory.index();
  expect([await listed(memory), await listed(memory, "work")]).toEqual([[], ["s"]]);
  expect(readdirSync(join(machine.waymarkHome, "claims"))).toEqual(["2.json"]);
});

it("fills `shared` by itself, whatever the default dataset", async () => {
  const machine = scratch(offline);
  machine.write(".waymark/settings.json", '{"dataset": "work"}');
  say(machine.home, "s", "hello");
  const runtime = await openRuntime({ host: machine.host });
  onTestFinished(() => runtime.close());
  runtime.indexSoon();
  const total = async (dataset) => (await runtime.call("sessions", { dataset })).total;
  await vi.waitFor(async () => expect(await total("shared")).toBe(1), 10_000);
  expect(await total("work")).toBe(0);
});
