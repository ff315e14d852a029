import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { dialogue, filesHolding, offline } from "../helpers/memory.ts";
import { scratch } from "../helpers/scratch.ts";
import { writeClaudeSession } from "../helpers/transcripts.ts";

/** Starts a daemon, and talks to that process alone. */
async function startDaemon(machine) {
  await machine.json(["start"]);
  const { url, token, pid } = JSON.parse(readFileSync(join(machine.waymarkHome, "daemon.json"), "utf8"));
  const call = async (name, input = {}) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${url}/v1/${name}`, {
      method: "POST",
      headers,
      body: JSON.stringify(input),
    });
    const reply = await response.json();
    if (!response.ok) throw new Error(reply.error.message);
    return reply;
  };
  return { call, kill: () => process.kill(pid, "SIGKILL") };
}

async function expectSound(machine) {
  await machine.json(["stop"]);
  const db = new Database(join(machine.waymarkHome, "waymark.db"));
  expect(db.pragma("integrity_check", { simple: true })).toBe("ok");
  db.close();
}

describe("after kill -9", () => {
  it("no acknowledged write is missing", async () => {
    const machine = scratch(offline);
    const acknowledged = [];
    for (let round = 0; round < 3; round++) {
      const { call, kill } = await startDaemon(machine);
      const writer = async (name) => {
        for (let n = 0; ; n++) {
          const text = `${name} ${round} ${n}`;
          await (n % 2
            ? call("remember", { text })
            : call("record", { agent: "x", sessionId: name, messages: dialogue(text) }));
          if (acknowledged.push(text) === 40 * (round + 1)) kill();
        }
      };
      await Promise.allSettled(["a", "b", "c", "d"].map(writer));
    }
    const { records } = await (await startDaemon(machine)).call("export");
    expect(acknowledged.length).toBeGreaterThanOrEqual(120);
    expect(records.map((record) => record.text)).toEqual(expect.arrayContaining(acknowledged));
    await expectSound(machine);
  });

  it("indexing resumes, and stores each turn once", async () => {
    const machine = scratch(offline);
    for (let session = 0; session < 60; session++) {
      const turns = Array.from({ length: 500 }, (_, n) => ({
        user: n % 5 ? `turn ${n} of ${session}` : "yes",
      }));
      writeClaudeSession(machine.home, { sessionId: `s${session}`, turns });
    }
    let stored = 0;
    for (const _ of [1, 2]) {
      const { call, kill } = await startDaemon(machine);
      const before = stored;
      while (stored === before) stored = await sleep(5).then(async () => (await call("status")).events);
      kill();
      expect(stored).toBeLessThan(30_000);
    }
    expect((await machine.json(["index"])).agents).toMatchObject([{ sessions: 60, events: 30_000 }]);
    await expectSound(machine);
  });
});

it("writes no planted secret to any file, whichever way it comes in", async () => {
  const machine = scratch(offline);
  const secrets = Array.from({ length: 10 }, (_, n) => `Kx7vq${n}Lm2pw9Zr4`);
  writeClaudeSession(machine.home, {
    sessionId: "a",
    title: `password: ${secrets[0]}`,
    turns: [
      { user: `the staging password is ${secrets[1]}` },
      { command: `deploy --token ${secrets[2]}`, output: `{"api_key": "${secrets[3]}"}`, failed: true },
      {
        edit: "/work/.env",
        old: `DB_PASSWORD=${secrets[4]}`,
        new: `URL=postgres://app:${secrets[5]}@db/app`,
      },
    ],
  });
  const { call } = await startDaemon(machine);
  await call("index");
  await call("record", { agent: "x", sessionId: "b", messages: dialogue(`export API_TOKEN=${secrets[6]}`) });
  await call("remember", { text: `My password is ${secrets[7]}`, tags: [`secret=${secrets[8]}`] });
  await call("context", { prompt: `staging password ${secrets[9]}`, sessionId: "c" });
  expect((await call("recall", { query: "staging password" })).hits[0].text).toContain("[redacted]");
  expect(filesHolding(machine.waymarkHome, ...secrets)).toEqual([]);
});
