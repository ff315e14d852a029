import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { render } from "../../src/cli/render/renderers.ts";
import { bin } from "../helpers/scratch.ts";
import { remoteMachine, terminalEnv } from "./mock-server.ts";

const plain = (_, words) => words;
const at = "2026-03-01T09:30:00.000Z";
const hit = { id: "h1", kind: "history", text: "We use pg-boss.", score: 1, why: "matched queue", at };
const session = { id: "s1", agent: "codex", sessionId: "abc", cwd: "/src/shop", startedAt: at, events: 2 };
const long = { session, events: Array(5000).fill({ id: "e", kind: "user", text: "word ".repeat(100) }) };

it("shows a hit's agent, date, project, reason and id, and what is degraded on stderr", async () => {
  const hits = [{ ...hit, agent: "codex", role: "user", project: "shop" }];
  const { cli } = await remoteMachine({ recall: { hits, degraded: ["No model."] } });
  expect(await cli(["recall", "queue"], { env: { TZ: "Asia/Tokyo" } })).toEqual({
    code: 0,
    stdout: "1. codex · user · 2026-03-01 18:30 · shop\n   We use pg-boss.\n   matched queue · id h1\n",
    stderr: "note: No model.\n",
  });
});

it("prints a context's text alone, and nothing for silence", async () => {
  const { cli } = await remoteMachine({ context: ({ prompt }) => ({ text: prompt.trim(), degraded: [] }) });
  expect((await cli(["context", "known"])).stdout).toBe("known\n");
  expect(await cli(["context", " "])).toEqual({ code: 0, stdout: "", stderr: "" });
});

it("lists sessions as a table and one session as a transcript", async () => {
  expect(await render("sessions", { sessions: [session], total: 3 }, plain)).toMatch(
    /^ID +AGENT .*\ns1 +codex +2026-\S+ \S+ +2 +\/src\/shop\nThe newest 1 of 3 sessions/,
  );
  const events = [
    { id: "e1", kind: "user", text: "Run it.\nassistant" },
    { id: "e2", kind: "command", command: "npm test", failed: true, exitCode: 2, output: "1 failed" },
  ];
  expect(await render("show", { session, events, next: 2 }, plain)).toContain(
    "user  e1\n  Run it.\n  assistant\n\ncommand  failed with exit code 2  e2\n  $ npm test\n    1 failed\n\nThere is more: add --offset 2.",
  );
});

it("says what to do when there is nothing to show", async () => {
  expect(await render("recall", { hits: [] }, plain)).toContain("waymark status");
  expect(await render("sessions", { sessions: [], total: 0 }, plain)).toContain("waymark index");
});

it("shows the reply of an operation that has no renderer", async () => {
  expect(await render("novel", { fixes: [{ files: ["a"] }], degraded: ["x"] }, plain)).toBe(
    "fixes:\n  - files:\n      - a",
  );
});

it("lets no stored text drive the terminal", async () => {
  const evil = "a\x1b[2J\x9b\x07\r\u202eb";
  const poisoned = (...names) => Object.fromEntries(names.map((name) => [name, evil]));
  const stored = { ...session, ...poisoned("id", "agent", "sessionId", "cwd", "title", "project") };
  const replies = {
    recall: {
      hits: [{ ...poisoned("id", "text", "why", "agent", "project", "type", "source"), tags: [evil] }],
    },
    sessions: { sessions: [stored], total: 1 },
    show: {
      session: stored,
      events: [poisoned("id", "speaker", "text", "command", "output", "path", "replaced")],
    },
    context: { text: evil },
    forget: { id: evil, dryRun: true, removed: {}, remaining: [evil], preview: [poisoned("kind", "text")] },
    index: { agents: [], added: {}, skipped: {}, problems: [poisoned("path", "message")] },
    novel: { [evil]: evil },
  };
  const controls = /(?!\n)[\p{Cc}\u202e]/u;
  for (const [name, reply] of Object.entries(replies)) {
    expect(await render(name, reply, plain), name).not.toMatch(controls);
  }
  const { stdout } = await (await remoteMachine(replies)).cli(["context", "x", "--json"]);
  expect(stdout).not.toMatch(controls);
  expect(JSON.parse(stdout)).toEqual(replies.context);
});

it("uses colour only on a terminal, and never under NO_COLOR", async () => {
  const { cli } = await remoteMachine({ recall: { hits: [hit], degraded: [] } });
  const coloured = async (env) => (await cli(["recall", "x"], { env })).stdout.includes("\x1b[");
  expect(await coloured({})).toBe(false);
  expect(await coloured(terminalEnv)).toBe(true);
  expect(await coloured({ ...terminalEnv, NO_COLOR: "1" })).toBe(false);
});

it("gives a slow reader all of a large reply", async () => {
  const { env } = await remoteMachine({ show: long });
  const child = spawn(process.execPath, [bin, "show", "s1", "--json"], { env });
  await once(child.stdout, "readable");
  await sleep(300);
  expect(JSON.parse(await text(child.stdout))).toEqual(long);
});

it("ends quietly when its reader leaves", async () => {
  const { env } = await remoteMachine({ show: long });
  const child = spawn(process.execPath, [bin, "show", "s1"], { env });
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
});

it("draws the progress of long work on a terminal's stderr, and clears it", async () => {
  let polls = 0;
  const { cli } = await remoteMachine({
    status() {
      polls++;
      return { activity: [{ task: "download", done: 11_500_000, total: 23_000_000, unit: "bytes" }] };
    },
    async improve() {
      while (polls < 2) await sleep(20);
      return { embedded: 3, pending: 0, degraded: [] };
    },
  });
  const { stdout, stderr } = await cli(["improve"], { env: terminalEnv });
  expect(stderr).toContain("██████████░░░░░░░░░░ Downloading the model: 11.5 of 23.0 MB");
  expect(stderr.endsWith("\r\x1b[2K")).toBe(true);
  expect(stdout).toBe("Embedded 3 passages; none is waiting.\n");
});
