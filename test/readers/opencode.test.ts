import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../helpers/scratch.ts";
import { insertRow, openOpencodeDatabase, writeOpencodeSession } from "../helpers/transcripts.ts";
import { follower, outline, readAll } from "./reading.ts";

const session = { sessionId: "s1", turns: [{ user: "build it" }] };

function change(home, work) {
  const db = openOpencodeDatabase(home);
  work(db);
  db.close();
}

function put(home, table, row) {
  change(home, (db) => {
    insertRow(db, table, { ...row, session_id: "s1", data: "" });
    db.prepare(`UPDATE ${table} SET data = ? WHERE id = ?`).run(JSON.stringify(row.data), row.id);
  });
}

it("follows XDG_DATA_HOME and OPENCODE_DB, and names a subagent's parent", async () => {
  const { home } = scratch();
  const path = writeOpencodeSession(home, { ...session, parent: "s0", title: "Child session - 2026-03-02" });
  const moved = await readAll("opencode", scratch({ XDG_DATA_HOME: join(home, ".local/share") }).host);
  renameSync(path, join(home, "mine.sqlite"));
  const named = await readAll("opencode", scratch({ OPENCODE_DB: join(home, "mine.sqlite") }).host);

  expect(moved.sessions).toMatchObject([{ parent: { sessionId: "s0", relation: "subagent" } }]);
  expect(moved.sessions[0].title).toBeUndefined();
  expect(named.sessions).toEqual(moved.sessions);
});

it("waits for streaming text, and sends a running command before its result", async () => {
  const { home, host } = scratch();
  writeOpencodeSession(home, session);
  const read = follower("opencode", host);
  const part = (id, data) => put(home, "part", { id, message_id: "m2", data });
  const input = { command: "make" };
  put(home, "message", { id: "m2", time_created: Date.parse("2026-04-01"), data: { role: "assistant" } });

  part("p1", { type: "text", text: "Buil", time: { start: 1 } });
  expect(outline((await read()).events)).toEqual(["user: build it"]);
  part("p1", { type: "text", text: "Building.", time: { start: 1, end: 2 } });
  part("p2", { type: "tool", tool: "bash", state: { status: "running", input } });
  expect((await read()).batches).toMatchObject([{ events: [{ text: "Building." }, { outcome: "unknown" }] }]);
  expect((await read()).batches).toEqual([]);
  part("p2", { type: "tool", tool: "bash", state: { status: "completed", input, metadata: { exit: 2 } } });
  expect((await read()).batches).toMatchObject([
    { events: [], results: [{ callId: "p2", outcome: "failure" }] },
  ]);
});

it("marks turns that were undone", async () => {
  const { home, host } = scratch();
  writeOpencodeSession(home, { sessionId: "s1", turns: [{ user: "keep" }, { user: "oops" }] });
  const read = follower("opencode", host);
  await read();
  change(home, (db) =>
    db.exec("UPDATE session SET revert = json_object('messageID', (SELECT max(id) FROM message))"),
  );

  expect((await read()).events.map((event) => event.state)).toEqual([undefined, "rewound"]);
});

it("reads each session from the newer tables once it has moved to them", async () => {
  const { home, host } = scratch();
  writeOpencodeSession(home, session);
  writeOpencodeSession(home, { sessionId: "s2", turns: [{ user: "not moved" }] });
  change(home, (db) =>
    db.exec("CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, data)"),
  );
  const state = {
    status: "completed",
    input: { command: "make" },
    content: [{ type: "text", text: "no" }],
    structured: { exit: 2 },
  };
  const rows = [
    ["user", { text: "build it" }],
    ["synthetic", { text: "injected" }],
    [
      "assistant",
      {
        content: [
          { type: "text", text: "Building." },
          { type: "tool", id: "c1", name: "shell", state },
        ],
      },
    ],
    ["compaction", { summary: "so far" }],
  ];
  for (const [seq, [type, data]] of rows.entries())
    put(home, "session_message", { id: `m${seq}`, type, seq, data });
  const { events } = await readAll("opencode", host);

  expect(outline(events)).toEqual([
    "user: build it",
    "assistant: Building.",
    "command: make",
    "summary: ",
    "user: not moved",
  ]);
  expect(events[2]).toMatchObject({ outcome: "failure", output: "no" });
});
