import { expect, it } from "vitest";
import { scratch } from "../helpers/scratch.ts";
import { follower, jsonl, outline, readAll } from "./reading.ts";

const meta = (fields) => ({ type: "session_meta", payload: { id: "s1", cwd: "/w", ...fields } });
const item = (payload) => ({ type: "response_item", payload });
const event = (payload) => ({ type: "event_msg", payload });
const user = (...blocks) =>
  item({ type: "message", role: "user", content: blocks.map((text) => ({ type: "input_text", text })) });
const call = (call_id, name, args) =>
  item({ type: "function_call", call_id, name, arguments: JSON.stringify(args) });
const custom = (call_id, name, input) => item({ type: "custom_tool_call", call_id, name, input });
const output = (call_id, text) => item({ type: "function_call_output", call_id, output: text });
const printed = (call_id, ...blocks) =>
  output(
    call_id,
    ["Script completed\nOutput:\n", ...blocks].map((text) => ({ type: "input_text", text })),
  );

/** Reads after every line, so that nothing may depend on a line before the cursor, and checks that against a whole read. */
async function read(records) {
  const machine = scratch();
  const follow = follower("codex", machine.host);
  for (const n of records.keys()) {
    machine.write(".codex/sessions/2026/03/02/rollout-x.jsonl", jsonl(records.slice(0, n + 1)));
    await follow();
  }
  const whole = await readAll("codex", machine.host);
  expect((await follow()).sessions).toEqual(whole.sessions);
  expect(whole.problems).toEqual([]);
  return whole;
}

it("leaves out what Codex says in the user's role", async () => {
  const { events } = await read([
    meta(),
    user("# AGENTS.md instructions for /w\n\nrules", "<environment_context>\n</environment_context>"),
    user("<turn_aborted>\nstopped</turn_aborted>"),
    user("# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nrename it"),
    event({ type: "user_message", message: "rename it" }),
  ]);

  expect(outline(events)).toEqual(["user: rename it"]);
});

it("reads turns once from events, where messages are missing or come second", async () => {
  const said = (message) => event({ type: "user_message", message });

  expect(outline((await read([meta(), said("one"), said("two"), user("two")])).events)).toEqual([
    "user: one",
    "user: two",
  ]);
});

it("reads the earliest rollouts, and unwraps the shell", async () => {
  const { sessions } = await read([
    { id: "old", timestamp: "2025-05-01T10:00:00Z" },
    call("c1", "shell", { command: ["bash", "-lc", "make && ./run"] }).payload,
    output("c1", JSON.stringify({ output: "no", metadata: { exit_code: 2 } })).payload,
    call("c2", "shell", { command: ["grep", "it's here", "a.txt"] }).payload,
  ]);

  expect(sessions).toMatchObject([
    {
      sessionId: "old",
      events: [
        { command: "make && ./run", exitCode: 2, output: "no" },
        { command: "grep 'it'\\''s here' a.txt" },
      ],
    },
  ]);
});

it("follows a long command through its polls", async () => {
  const running = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n";
  const { events } = await read([
    meta(),
    call("c1", "exec_command", { cmd: "go test" }),
    output("c1", running),
    call("c2", "write_stdin", { session_id: 7 }),
    output("c2", `${running}FAIL`),
    call("c3", "write_stdin", { session_id: 7 }),
    output("c3", "Chunk ID: 3\nProcess exited with code 1\nOutput:\n"),
  ]);

  expect(events).toMatchObject([{ command: "go test", outcome: "failure", exitCode: 1, output: "FAIL" }]);
});

it("finds the commands in a script, and their results where it printed them", async () => {
  const script =
    'await Promise.all([tools.exec_command({\n cmd: "echo \\"a\\"" }), tools.exec_command({"cmd":"false"})])';
  const { events } = await read([
    meta(),
    custom("c1", "exec", script),
    output("c1", "Script running with cell ID 4\nOutput:\n"),
    call("c2", "wait", { cell_id: "4" }),
    printed("c2", "a", '{"exit_code":1,"output":""}'),
    custom("c3", "exec", 'await tools.exec_command({cmd: "ls"}); text(await tools.mcp__waymark__recall({}))'),
    printed("c3", "recalled"),
  ]);

  expect(events.map((e) => [e.command, e.outcome, e.output])).toEqual([
    ['echo "a"', "unknown", "a"],
    ["false", "failure", undefined],
    ["ls", "unknown", undefined],
  ]);
});

it("gives each file of a patch an edit, in the folder of its turn", async () => {
  const patch = "*** Begin Patch\n*** Add File: new.txt\n+hi\n*** Delete File: /old.txt\n*** End Patch";
  const { events } = await read([
    meta(),
    { type: "turn_context", payload: { cwd: "/elsewhere" } },
    custom("c1", "apply_patch", patch),
    output("c1", "apply_patch verification failed"),
  ]);

  expect(events).toMatchObject([
    { callId: "c1", path: "/elsewhere/new.txt", text: "hi", outcome: "failure" },
    { callId: "c1", path: "/old.txt", outcome: "failure" },
  ]);
});

it("gives a fork its own id and only its own turns", async () => {
  const id = (n) => `019d0000-000${n}-7000-8000-000000000000`;
  const { sessions } = await read([
    meta({
      id: id(3),
      git: { repository_url: "git@example.test:shop.git" },
      source: { subagent: { thread_spawn: { parent_thread_id: id(1) } } },
    }),
    meta({ id: id(1) }),
    event({ type: "task_started", turn_id: id(2) }),
    user("the parent's turn"),
    event({ type: "task_started", turn_id: id(4) }),
    user("its own task"),
  ]);

  expect(sessions).toMatchObject([
    {
      sessionId: id(3),
      gitRemote: "git@example.test:shop.git",
      parent: { sessionId: id(1), relation: "subagent" },
      events: [{ text: "its own task" }],
    },
  ]);
});

it("reads an archived rollout that was compressed, and reports one that was cut short", async () => {
  /** A zstd frame with one stored block. */
  const frame = (text) => {
    const header = Buffer.from("28b52ffd0038000000", "hex");
    header.writeUIntLE(Buffer.byteLength(text) * 8 + 1, 6, 3);
    return Buffer.concat([header, Buffer.from(text)]);
  };
  const packed = Buffer.concat([frame(jsonl([meta(), user("one")])), frame(jsonl([user("two")]))]);
  const machine = scratch();
  const cut = machine.write(".codex/archived_sessions/rollout-a.jsonl.zst", packed.subarray(0, 40));
  machine.write(".codex/archived_sessions/rollout-b.jsonl.zst", packed);
  const follow = follower("codex", machine.host);
  const { events, problems } = await follow();

  expect(outline(events)).toEqual(["user: one", "user: two"]);
  expect(problems).toMatchObject([{ path: cut }]);
  expect((await follow()).batches).toEqual([]);
});
