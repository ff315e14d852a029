import { describe, expect, it } from "vitest";
import { dialogue, filesHolding, freshMemory, transcriptOf } from "../helpers/memory.ts";
import { appendHermesSession, openHermesDatabase, transcriptWriters } from "../helpers/transcripts.ts";

const head = [{ user: "The harbour crane lifts forty tonnes." }, { assistant: "Noted." }];
const middle = [{ user: "The orchard ladder hangs in the barn." }, { assistant: "Understood." }];
const tail = [{ user: "The pottery kiln glaze is tenmoku." }, { assistant: "Got it." }];
const prompts = { crane: "harbour crane tonnes", ladder: "orchard ladder barn", kiln: "pottery kiln glaze" };

async function chat() {
  const { memory, home } = await freshMemory();
  const add = (sessionId, turns, rest = {}) => appendHermesSession(home, { sessionId, turns, ...rest });
  add("s1", [...head, ...middle, ...tail]);
  await memory.index();
  return {
    memory,
    add,
    compact(sessionId, turns) {
      const sql = `UPDATE messages SET active = 0, compacted = 1 WHERE session_id = '${sessionId}'`;
      openHermesDatabase(home).exec(sql).close();
      add(sessionId, turns);
    },
    async told(sessionId) {
      await memory.index();
      const names = [];
      for (const [name, prompt] of Object.entries(prompts)) {
        if ((await memory.context({ prompt, sessionId })).text) names.push(name);
      }
      return names;
    },
  };
}

describe("context leaves out what Hermes still holds", () => {
  it("after each compaction", async () => {
    const { compact, told } = await chat();
    compact("s1", [...head, { summary: "one" }, ...tail]);
    expect(await told("s1")).toEqual(["ladder"]);
    compact("s1", [...head, { summary: "two" }]);
    expect(await told("s1")).toEqual(["ladder", "kiln"]);
  });

  it("by the plugin's count, until the transcript shows what was kept", async () => {
    const { memory, compact, told } = await chat();
    const kept = { first: 2, last: 2 };
    await memory.record({ agent: "hermes", sessionId: "s1", messages: [], compacted: true, kept });
    expect(await told("s1")).toEqual(["ladder"]);
    compact("s1", [...head, { summary: "one" }]);
    expect(await told("s1")).toEqual(["kiln"]);
  });

  it("in a continuation", async () => {
    const { add, told } = await chat();
    add("s2", [...head, { summary: "one" }, ...tail, { user: "onward" }], { parent: "s1" });
    expect(await told("s2")).toEqual(["ladder"]);
  });

  it("in a branch, until it compacts", async () => {
    const { add, compact, told } = await chat();
    add("s2", [...head, ...middle], { parent: "s1", modelConfig: { _branched_from: "s1" } });
    expect(await told("s2")).toEqual(["kiln"]);
    compact("s2", [...head, { summary: "one" }]);
    expect(await told("s2")).toEqual(["ladder", "kiln"]);
  });
});

describe("an answer with Hermes's footers", () => {
  const verifier =
    "⚠️ File-mutation verifier: 2 file(s) were NOT modified this turn despite any wording above.\n  • `a` — [patch] failed\n  • … and 1 more";
  const explainer = "⚠️ No reply: streaming stopped early.";

  it.each([verifier, explainer, `${verifier}\n\n${explainer}`])("is stored once: %#", async (footer) => {
    const { memory, add } = await chat();
    add("s2", [{ user: "fix it" }, { assistant: "Fixed." }]);
    const messages = dialogue("fix it", `Fixed.\n\n${footer}`);
    await memory.record({ agent: "hermes", sessionId: "s2", messages });
    await memory.index();
    expect(await transcriptOf(memory, "s2")).toEqual(["fix it", "Fixed."]);
  });

  it("is kept whole when it only quotes one", async () => {
    const { memory } = await freshMemory();
    const texts = ["what was that?", `It said:\n\n${verifier}\n\nSo the patch failed.`];
    await memory.record({ agent: "hermes", sessionId: "s", messages: dialogue(...texts) });
    expect(await transcriptOf(memory, "s")).toEqual(texts);
  });
});

describe("a forgotten turn", () => {
  const secret = "My diagnosis is zorblaxia";

  it.each(Object.keys(transcriptWriters))("leaves no words in a summary or title of %s", async (agent) => {
    const { memory, machine, home } = await freshMemory();
    const turns = [{ user: secret }, { assistant: "ok" }, { summary: `User said: ${secret}` }];
    transcriptWriters[agent].write(home, { sessionId: "s", title: secret, turns });
    await memory.index();
    await memory.forget({ id: (await memory.show({ id: "s" })).events[0].id });
    expect(filesHolding(machine.waymarkHome, "zorblaxia")).toEqual([]);

    transcriptWriters[agent].write(home, {
      sessionId: "s",
      title: secret,
      turns: [...turns, { user: "on" }],
    });
    await memory.index();
    expect(await transcriptOf(memory, "s")).toEqual(["ok", "summary", "on"]);
    expect(filesHolding(machine.waymarkHome, "zorblaxia")).toEqual([]);
  });

  it("leaves none in the title of a session that came from its own", async () => {
    const { memory, machine, home } = await freshMemory();
    const add = (sessionId, parent, user) =>
      appendHermesSession(home, { sessionId, parent, title: `${secret} ${sessionId}`, turns: [{ user }] });
    add("s1", undefined, secret);
    add("s2", "s1", "go on");
    await memory.index();
    await memory.forget({ id: (await memory.show({ id: "s1" })).events[0].id });
    add("s3", "s2", "and on");
    await memory.index();
    expect(filesHolding(machine.waymarkHome, "zorblaxia")).toEqual([]);
  });
});
