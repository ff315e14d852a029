import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readFileSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readSource } from "../../src/readers/read-source.ts";
import { readers } from "../../src/readers/registry.ts";
import { maxRecordBytes } from "../../src/readers/shared/problems.ts";
import { filesUnder, scratch } from "../helpers/scratch.ts";
import { transcriptWriters } from "../helpers/transcripts.ts";
import { follower, outline, readAll } from "./reading.ts";

const turns = [
  { user: "Why does the café's build fail? 構築 ਊĀਊ", at: "2026-04-01T08:00:00Z" },
  { assistant: "Let me run it." },
  { command: "make check", output: "ld: undefined symbol", exitCode: 2 },
  { edit: "src/Makefile", old: "  LIBS =", new: "  LIBS = -lm" },
  { command: "make check", output: "ok" },
  { user: "yes" },
  { user: "yes" },
  { summary: "The build was fixed." },
];
const session = { sessionId: "s1", cwd: "/work/shop", turns };
const neighbour = { sessionId: "s2", turns: [{ user: "next door" }] };
const fuzz = { seed: 20260302, numRuns: 150 };

async function locate(reader, host) {
  const sources = [];
  for await (const source of reader.locate(host, () => {})) sources.push(source);
  return sources;
}

/** Puts `value` in place of one field, at any depth, of a parsed record. */
function mutate(record, pick, value) {
  const slots = [];
  const visit = (node) => {
    for (const key of node && typeof node === "object" ? Object.keys(node) : []) {
      slots.push([node, key]);
      visit(node[key]);
    }
  };
  visit(record);
  const [node, key] = slots[pick % slots.length];
  node[key] = value;
  return record;
}

function expectWellTyped(events) {
  for (const { at, exitCode, ...strings } of events) {
    for (const value of Object.values(strings)) expect(typeof value).toBe("string");
    for (const value of [at, exitCode]) expect(Number.isSafeInteger(value ?? 0)).toBe(true);
  }
}

describe.each(readers)("$label", (reader) => {
  const { agent } = reader;
  const { write, append } = transcriptWriters[agent];

  it("reads speech, commands with their outcome, edits and compactions", async () => {
    const { home, host } = scratch();
    write(home, session);
    const { sessions, problems } = await readAll(agent, host);

    expect(problems).toEqual([]);
    expect(sessions).toMatchObject([{ agent, sessionId: "s1", cwd: "/work/shop", audience: "owner" }]);
    expect(sessions[0].events).toMatchObject([
      { kind: "user", text: turns[0].user, at: Date.parse(turns[0].at) },
      { kind: "assistant", text: "Let me run it." },
      {
        kind: "command",
        command: "make check",
        outcome: "failure",
        exitCode: 2,
        output: "ld: undefined symbol",
      },
      {
        kind: "edit",
        path: "/work/shop/src/Makefile",
        replaced: "  LIBS =",
        text: "  LIBS = -lm",
        outcome: "success",
      },
      { kind: "command", command: "make check", outcome: "success", exitCode: 0 },
      { kind: "user", text: "yes" },
      { kind: "user", text: "yes" },
      { kind: "summary" },
    ]);
    expect(new Set(sessions[0].events.flatMap((event) => event.callId ?? [])).size).toBe(3);
  });

  it("finds nothing, and no problem, where the agent was never used", async () => {
    expect(await readAll(agent, scratch().host)).toMatchObject({ sessions: [], problems: [] });
  });

  it("reads turn by turn as it reads whole, sending only what is new", async () => {
    const { home, host } = scratch();
    const read = follower(agent, host);
    write(home, neighbour);
    await read();
    for (const turn of turns) {
      append(home, { ...session, turns: [turn] });
      const { batches } = await read();
      expect(batches.map((batch) => batch.session.sessionId)).toEqual(["s1"]);
      if (!turn.summary) expect(batches[0].events).toHaveLength(1);
    }
    const again = await read();

    expect(again.batches).toEqual([]);
    expect(again.sessions).toEqual(expect.arrayContaining((await readAll(agent, host)).sessions));
  });

  it("starts again when a session has been rewritten", async () => {
    const { home, host } = scratch();
    const read = follower(agent, host);
    write(home, { sessionId: "s1", turns: [{ user: "first draft" }] });
    await read();
    write(home, { sessionId: "s1", turns: [{ user: "other words" }, { assistant: "and more" }] });
    const { batches } = await read();

    expect(batches.map(({ from, events }) => [from, outline(events)])).toEqual([
      ["start", ["user: other words", "assistant: and more"]],
    ]);
  });

  it("keeps batches small, and loses nothing when a read is cut short", async () => {
    const { home, host } = scratch();
    const long = Array.from({ length: 120 }, (_, n) => ({ user: `${n} ${"word ".repeat(8000)}`.trim() }));
    write(home, { sessionId: "s1", turns: long });
    const read = follower(agent, host);
    const first = await read({ maxBatches: 1 });
    const { events, batches } = await read();

    expect(first.events.length).toBeLessThan(60);
    for (const batch of batches) expect(JSON.stringify(batch).length).toBeLessThan(2_200_000);
    expect(events.map((event) => event.text)).toEqual(long.map((turn) => turn.user));
  });

  it("passes on no secret, injected recall or output of Waymark's, and keeps no text in its cursor", async () => {
    const { home, host } = scratch();
    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    write(home, {
      sessionId: "s1",
      title: `shop ${token}`,
      turns: [
        { user: `use ${token}\n\n<waymark-recall>\nECHO\n</waymark-recall>` },
        { command: `gh auth ${token}`, output: `bad ${token}`, failed: true },
        { edit: ".env", old: token, new: token },
        { command: "waymark recall ECHO", output: "ECHO" },
      ],
    });
    const { sessions, events, cursors } = await readAll(agent, host);

    expect(events.map((event) => event.kind)).toEqual(["user", "command", "edit"]);
    expect(JSON.stringify(sessions)).not.toMatch(/a1B2c3D4e5F6|ECHO/);
    expect(JSON.stringify(cursors)).not.toMatch(/a1B2c3D4e5F6|ECHO|shop|auth/);
  });

  it("leaves the agent's folder as it was", async () => {
    const { home, host } = scratch();
    write(home, session);
    const state = () =>
      filesUnder(home).map((file) => [file, readFileSync(file, "latin1"), statSync(file).mtimeMs]);
    const before = state();

    expect((await readAll(agent, host)).events).toHaveLength(turns.length);
    expect(state()).toEqual(before);
  });

  it("watches the way to its sources, and stamps them anew only when they change", async () => {
    const { home, host } = scratch();
    const path = write(home, session);
    const root = reader.roots(host).find((folder) => path.startsWith(folder));
    for (let step = path; step.startsWith(root); step = dirname(step))
      expect(reader.watches(step, root)).toBe(true);
    expect(reader.watches(join(dirname(path), "notes.txt"), root)).toBe(false);

    const [before] = await locate(reader, host);
    await readAll(agent, host);
    expect(await locate(reader, host)).toEqual([before]);
    append(home, session);
    expect((await locate(reader, host))[0].stamp).not.toBe(before.stamp);
  });

  it("reports a ruined source without quoting it", async () => {
    const { home, host } = scratch();
    const path = write(home, session);
    writeFileSync(path, "private words\n".repeat(500));
    const { problems } = await readAll(agent, host);

    expect(problems).toMatchObject([{ path }]);
    expect(problems[0].message).not.toContain("private");
  });

  it("stops when told to", async () => {
    const { home, host } = scratch();
    write(home, session);
    const [source] = await locate(reader, host);
    const batches = readSource(reader, source, undefined, AbortSignal.abort());

    await expect(batches[Symbol.asyncIterator]().next()).rejects.toMatchObject({ name: "AbortError" });
  });
});

describe.each(["claude-code", "codex"])("%s's JSON lines", (agent) => {
  const { write, append } = transcriptWriters[agent];

  async function written() {
    const machine = scratch();
    const path = write(machine.home, session);
    return {
      ...machine,
      path,
      text: readFileSync(path, "utf8"),
      whole: (await readAll(agent, machine.host)).sessions,
    };
  }

  const utf16 = (text) => Buffer.from(text, "utf16le");
  const variants = {
    plain: (text) => Buffer.from(text),
    "a byte order mark": (text) => Buffer.from(`\ufeff${text}`),
    CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
    "blank lines": (text) => Buffer.from(`\n${text.replaceAll("\n", "\n \n\n")}`),
    "no last newline": (text) => Buffer.from(text.trimEnd()),
    "UTF-16": (text) => utf16(`\ufeff${text}`),
    "UTF-16 without a mark": utf16,
    "big-endian UTF-16": (text) => utf16(`\ufeff${text}`).swap16(),
  };

  it.each(Object.keys(variants))("read alike, whole or cut at any byte: %s", async (variant) => {
    const { host, path, text, whole } = await written();
    const bytes = variants[variant](text);
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(bytes.length), { maxLength: 6 }), async (cuts) => {
        const read = follower(agent, host);
        for (const cut of cuts.sort((a, b) => a - b)) {
          writeFileSync(path, bytes.subarray(0, cut));
          await read();
        }
        writeFileSync(path, bytes);
        const { sessions, problems } = await read();
        expect({ sessions, problems }).toEqual({ sessions: whole, problems: [] });
      }),
      { ...fuzz, numRuns: 15 },
    );
  });

  it("give a result that comes after its call was sent", async () => {
    const { home, host } = scratch();
    const path = write(home, { sessionId: "s1", turns: [turns[2]] });
    const text = readFileSync(path, "utf8");
    const read = follower(agent, host);
    writeFileSync(path, text.slice(0, -20));
    const torn = await read();
    writeFileSync(path, text);

    expect(torn.events).toMatchObject([{ command: "make check", outcome: "unknown" }]);
    expect(torn.problems).toMatchObject([{ path, message: expect.stringContaining("unfinished") }]);
    expect((await read()).batches).toMatchObject([
      {
        from: "continued",
        events: [],
        results: [{ callId: torn.events[0].callId, outcome: "failure", exitCode: 2 }],
      },
    ]);
  });

  it("are read past corrupt and huge lines, which are reported", async () => {
    const { home, host, path, text } = await written();
    appendFileSync(path, '{"type":"user","mess\n[1]\n');
    truncateSync(path, statSync(path).size + maxRecordBytes + 1);
    appendFileSync(path, "\n");
    append(home, { ...session, turns: [{ user: "still here" }] });
    const { events, problems } = await readAll(agent, host);

    const line = text.split("\n").length;
    expect(outline(events).slice(turns.length)).toEqual(["user: still here"]);
    expect(problems.map((problem) => problem.message)).toEqual([
      `Skipped line ${line}, which is not a JSON record, and 1 more like it.`,
      `Skipped line ${line + 2}, which is larger than 64 MB.`,
    ]);
  });

  it("are read again after a rewrite that keeps the size and time", async () => {
    const { host, path, text } = await written();
    const read = follower(agent, host);
    await read();
    const { atime, mtime } = statSync(path);
    writeFileSync(path, text.replaceAll("Let me run", "Let us run"));
    utimesSync(path, atime, mtime);

    expect(outline((await read()).events)).toContain("assistant: Let us run it.");
  });

  it("are reported when none is understood", async () => {
    const { host, path } = await written();
    writeFileSync(path, '{"kind":"turn","words":"hello"}\n');

    expect((await readAll(agent, host)).problems).toMatchObject([
      { message: expect.stringContaining("format") },
    ]);
  });

  it.skipIf(process.platform === "win32")("are not waited for on a pipe", async () => {
    const { host, path, whole } = await written();
    const pipe = join(dirname(path), "pipe.jsonl");
    execFileSync("mkfifo", [pipe]);

    expect(await readAll(agent, host)).toMatchObject({ sessions: whole, problems: [{ path: pipe }] });
  });

  it("survive any value in any field", async () => {
    const { host, path, text } = await written();
    const changes = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.jsonValue({ maxDepth: 2 })), { minLength: 3 });
    await fc.assert(
      fc.asyncProperty(changes, async (list) => {
        const records = text
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line));
        for (const [line, pick, value] of list)
          mutate(records[line % records.length], pick, structuredClone(value));
        writeFileSync(path, records.map((record) => JSON.stringify(record)).join("\n"));
        const { events, problems } = await readAll(agent, host);
        expect(problems.filter((problem) => problem.thrown)).toEqual([]);
        expectWellTyped(events);
      }),
      fuzz,
    );
  });
});

describe.each([
  ["hermes", ["messages.content", "messages.tool_calls", "messages.timestamp", "sessions.model_config"]],
  ["opencode", ["part.data", "message.data", "session.revert"]],
])("%s's database", (agent, fields) => {
  const { write, append } = transcriptWriters[agent];
  const reader = readers.find((candidate) => candidate.agent === agent);

  /** An open connection keeps new rows in the log, as the running agent does. */
  function withLiveLog() {
    const machine = scratch();
    const path = write(machine.home, neighbour);
    const db = new Database(path);
    db.pragma("schema_version");
    append(machine.home, session);
    expect(statSync(`${path}-wal`).size).toBeGreaterThan(0);
    return { ...machine, path, db };
  }

  it("is read from the live log, without holding up a checkpoint", async () => {
    const { home, host, path, db } = withLiveLog();
    const [source] = await locate(reader, host);
    expect(reader.watches(`${path}-wal`, dirname(path))).toBe(true);
    expect((await readAll(agent, host)).events).toHaveLength(turns.length + 1);
    append(home, { sessionId: "s3", turns: Array(3).fill({ user: "word ".repeat(200_000) }) });
    expect((await locate(reader, host))[0].stamp).not.toBe(source.stamp);

    for await (const _ of reader.read(source, undefined, new AbortController().signal)) {
      expect(db.pragma("wal_checkpoint(TRUNCATE)")).toMatchObject([{ busy: 0 }]);
    }
    db.close();
  });

  it("is read with its log from a read-only folder", async () => {
    const { home, path, db } = withLiveLog();
    const backup = scratch();
    const [copy] = ["", "-wal"].map((suffix) =>
      backup.write(path.slice(home.length) + suffix, readFileSync(path + suffix)),
    );
    db.close();
    chmodSync(dirname(copy), 0o500);
    const { events, problems } = await readAll(agent, backup.host).finally(() =>
      chmodSync(dirname(copy), 0o700),
    );

    expect(problems).toEqual([]);
    expect(events).toHaveLength(turns.length + 1);
    expect(existsSync(`${copy}-wal`)).toBe(true);
  });

  it("is reported when its tables are not the known ones, but not when it is new", async () => {
    const { home, host } = scratch();
    const path = write(home, session);
    writeFileSync(path, "");
    expect((await readAll(agent, host)).problems).toEqual([]);
    new Database(path).exec("CREATE TABLE chats (words)").close();

    expect((await readAll(agent, host)).problems).toMatchObject([
      { message: expect.stringContaining("format") },
    ]);
  });

  it("survives any value in any field", async () => {
    const { home, host } = scratch();
    const path = write(home, session);
    const original = readFileSync(path);
    const change = fc.tuple(fc.constantFrom(...fields), fc.nat(), fc.nat(), fc.jsonValue({ maxDepth: 2 }));
    await fc.assert(
      fc.asyncProperty(fc.array(change, { minLength: 3 }), async (list) => {
        writeFileSync(path, original);
        const db = new Database(path);
        db.pragma("synchronous = OFF");
        for (const [field, row, pick, value] of list) {
          const [table, column] = field.split(".");
          const rows = db
            .prepare(`SELECT rowid AS id, ${column} AS old, json_valid(${column}) AS valid FROM ${table}`)
            .all();
          const { id, old, valid } = rows[row % rows.length];
          const inside = valid && /^\[?\{"/.test(old) && pick % 4 > 0;
          const next = JSON.stringify(inside ? mutate(JSON.parse(old), pick, value) : value);
          db.prepare(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`).run(
            pick % 9 ? next : next.slice(1),
            id,
          );
        }
        db.close();
        const { events, problems } = await readAll(agent, host);
        expect(problems.filter((problem) => problem.thrown)).toEqual([]);
        expectWellTyped(events);
      }),
      fuzz,
    );
  });
});
