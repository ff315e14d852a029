import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratch } from "../helpers/scratch.ts";
import { appendHermesSession, openHermesDatabase, writeHermesSession } from "../helpers/transcripts.ts";
import { follower, outline, readAll } from "./reading.ts";

const hello = [{ user: "hello" }];

async function eventsOf(turns) {
  const { home, host } = scratch();
  writeHermesSession(home, { sessionId: "s1", turns });
  return (await readAll("hermes", host)).events;
}

const change = (home, sql) => openHermesDatabase(home).exec(sql).close();

it("finds every profile, even when HERMES_HOME names one of them", async () => {
  const { home } = scratch();
  writeHermesSession(home, { sessionId: "main", turns: hello });
  writeHermesSession(home, { sessionId: "job", profile: "work", turns: hello });

  for (const folder of [".hermes", ".hermes/profiles/work"]) {
    const { sessions } = await readAll("hermes", scratch({ HERMES_HOME: join(home, folder) }).host);
    expect(sessions.map((s) => [s.sessionId, s.profile]).sort()).toEqual([
      ["job", "work"],
      ["main", undefined],
    ]);
  }
});

it("reads only the owner's sessions, and lists the rest once with nothing in them", async () => {
  const { home, host } = scratch();
  const cases = [
    ["cli", "owner", { source: "cli" }],
    ["tui", "owner", { source: "tui" }],
    ["helper", "owner", { source: "subagent", parent: "cli" }],
    ["chat", "gateway", { source: "telegram" }],
    ["api", "gateway", { source: "api_server" }],
    ["new", "gateway", { source: "carrier-pigeon" }],
    ["chat-helper", "gateway", { source: "subagent", parent: "chat" }],
    ["chat-continued", "gateway", { source: "cli", parent: "chat" }],
    ["orphan", "gateway", { source: "subagent", parent: "gone" }],
    ["loop", "gateway", { source: "subagent", parent: "loop" }],
    ["nightly", "cron", { source: "cron" }],
    ["nightly-helper", "cron", { source: "subagent", modelConfig: { _delegate_from: "nightly" } }],
  ];
  for (const [sessionId, , rest] of cases)
    writeHermesSession(home, { sessionId, title: "t", turns: hello, ...rest });
  const read = follower("hermes", host);
  const { sessions } = await read();

  for (const [id, audience] of cases) {
    const session = sessions.find((s) => s.sessionId === id);
    const seen = [id, session.audience, session.events.length, session.title];
    expect(seen).toEqual(audience === "owner" ? [id, audience, 1, "t"] : [id, audience, 0, undefined]);
  }
  expect(sessions.find((s) => s.sessionId === "helper").parent).toEqual({
    sessionId: "cli",
    relation: "subagent",
  });
  appendHermesSession(home, { sessionId: "chat", turns: hello });
  expect((await read()).batches).toEqual([]);
});

it("takes the user's own words: not api_content, images or Hermes's notes", async () => {
  const parts = [
    { type: "text", text: "what is this?" },
    { type: "image_url", image_url: { url: "data:" } },
  ];
  const events = await eventsOf([
    { user: "plain", row: { api_content: "plain, and what a memory added" } },
    { user: `\0json:${JSON.stringify(parts)}` },
    { user: "[IMPORTANT: Background process p1 completed]" },
    { user: "rules", row: { role: "system" } },
  ]);

  expect(outline(events)).toEqual(["user: plain", "user: what is this?"]);
});

it("judges a command by its exit code, unless it never ran or has not ended", async () => {
  const { home, host } = scratch();
  const results = [
    '{"output": "boom", "exit_code": 3, "error": null}\n\n[Tool loop warning: same failure]',
    '{"output": "", "exit_code": -1, "error": "denied"}',
    '{"output": "Background process started", "session_id": "proc_1", "pid": 7, "exit_code": 0}',
  ];
  writeHermesSession(home, { sessionId: "s1", turns: results.map(() => ({ command: "make" })) });
  for (const [n, text] of results.entries())
    change(home, `UPDATE messages SET content = '${text}' WHERE id = ${2 * n + 2}`);
  const { events } = await readAll("hermes", host);

  expect(events.map((e) => [e.outcome, e.exitCode])).toEqual([
    ["failure", 3],
    ["unknown", undefined],
    ["unknown", undefined],
  ]);
});

it("keeps apart two runs that share a call id", async () => {
  const { home, host } = scratch();
  const read = follower("hermes", host);
  for (const failed of [true, false]) {
    appendHermesSession(home, { sessionId: "s1", turns: [{ command: "make", callId: "c", failed }] });
    await read();
  }

  expect((await read()).events.map((e) => [e.callId, e.outcome])).toEqual([
    ["c", "failure"],
    ["c#2", "success"],
  ]);
});

it("notices an undo and a new title, though neither adds a row", async () => {
  const { home, host } = scratch();
  writeHermesSession(home, { sessionId: "s1", turns: [{ user: "keep" }, { user: "oops" }] });
  const read = follower("hermes", host);
  await read();

  change(home, "UPDATE messages SET active = 0 WHERE content = 'oops'");
  expect((await read()).events.map((event) => event.state)).toEqual([undefined, "rewound"]);
  change(home, "UPDATE sessions SET title = 'Named'");
  expect((await read()).batches).toMatchObject([
    { session: { title: "Named" }, from: "continued", events: [] },
  ]);
});

describe("compaction", () => {
  const head = [{ user: "plan the move" }, { assistant: "ok" }];
  const middle = [{ user: "yes" }, { assistant: "done" }];
  const tail = [{ user: "test it" }, { command: "make", callId: "c1", failed: true }, { assistant: "done" }];
  const history = [
    "user: plan the move",
    "assistant: ok",
    "user: yes",
    "assistant: done",
    "user: test it",
    "command: make",
    "assistant: done",
  ];

  async function compacted(first, ...generations) {
    const { home, host } = scratch();
    writeHermesSession(home, { sessionId: "s1", turns: first });
    const read = follower("hermes", host);
    for (const turns of generations) {
      await read();
      change(home, "UPDATE messages SET active = 0, compacted = 1 WHERE active = 1");
      appendHermesSession(home, { sessionId: "s1", turns });
    }
    return (await read()).events;
  }

  it("repeats no turn, however often it happens, and keeps what is really said again", async () => {
    const events = await compacted(
      [...head, ...middle, ...tail],
      [...head, { summary: "one" }, ...tail, ...middle],
      [...head, { summary: "two" }, ...middle, { user: "yes" }],
    );

    expect(outline(events)).toEqual([
      ...history,
      "summary: ",
      "user: yes",
      "assistant: done",
      "summary: ",
      "user: yes",
    ]);
    expect(events.map((event) => event.state)).toEqual([
      ...Array(10).fill("compacted"),
      undefined,
      undefined,
    ]);
    expect(events[5].outcome).toBe("failure");
  });

  it.each([
    "[PRIOR CONTEXT — for reference]\ntest it\n\n[END OF PRIOR CONTEXT — SUMMARY BELOW]\n\n[CONTEXT COMPACTION] x\none\n--- END OF CONTEXT SUMMARY ---",
    "[CONTEXT SUMMARY]: one\n--- END OF CONTEXT SUMMARY ---\n\ntest it",
  ])("finds a summary that was merged into a turn: %#", async (merged) => {
    const events = await compacted(
      [...head, ...middle, ...tail],
      [...head, { user: merged }, ...tail.slice(1)],
    );

    expect(outline(events)).toEqual([...history, "summary: "]);
  });

  it("does not repeat a request that was put back among the kept turns", async () => {
    const [a, b, c] = ["a", "b", "c"].map((name) => ({ command: name, callId: name }));
    const kept = [{ summary: "one" }, b, { user: "go" }, c].map((turn) => ({ ...turn, at: "2026-04-01" }));
    const events = await compacted([{ user: "go" }, a, b, c], kept);

    expect(outline(events)).toEqual(["user: go", "command: a", "command: b", "command: c", "summary: "]);
  });

  it.each([
    ["continuation", undefined, [...head, { summary: "one" }, ...tail], ["summary: "]],
    ["branch", { _branched_from: "s1" }, [...head, ...middle, ...tail], []],
  ])("gives a %s only its own turns", async (relation, modelConfig, copied, marks) => {
    const { home, host } = scratch();
    writeHermesSession(home, { sessionId: "s1", turns: [...head, ...middle, ...tail] });
    const read = follower("hermes", host);
    for (const turn of [...copied, { user: "onward" }]) {
      appendHermesSession(home, { sessionId: "s2", parent: "s1", modelConfig, turns: [turn] });
      await read();
    }
    const [, child] = (await read()).sessions;

    expect(child.parent).toEqual({ sessionId: "s1", relation });
    expect(outline(child.events)).toEqual([...marks, "user: onward"]);
  });
});
