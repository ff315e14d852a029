import { appendFileSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openSqlite } from "../../src/core/sqlite.ts";
import { Watcher } from "../../src/daemon/watcher.ts";
import { scratch } from "../helpers/scratch.ts";
import { eventually } from "./fakes.ts";

const calmMs = 300;

async function watching(machine, { timing, onChange } = {}) {
  const root = join(machine.home, "agent", "chats");
  const watches = vi.fn((path) => !path.includes("unrelated"));
  const changed = vi.fn(onChange);
  const log = vi.fn();
  const watcher = new Watcher({
    readers: [{ agent: "fake", roots: () => [root], watches }],
    onChange: changed,
    log,
    timing: { quietMs: 50, maxWaitMs: 400, ...timing },
  });
  const ticker = setInterval(() => watcher.follow(machine.host), 25);
  onTestFinished(() => {
    clearInterval(ticker);
    watcher.close();
  });
  const notices = async (change) => {
    changed.mockClear();
    change();
    await eventually(() => expect(changed).toHaveBeenCalled(), 5000);
    await sleep(calmMs);
  };
  await notices(() => {});
  return { root, changed, watches, log, notices };
}

describe("the watcher", () => {
  it("notices a root that appears, new folders below it, and a root that is replaced", async () => {
    const machine = scratch();
    const { root, notices } = await watching(machine);
    await notices(() => machine.write("agent/chats/a/one.jsonl", "1"));
    await notices(() => machine.write("agent/chats/a/b/c/two.jsonl", "1"));
    await notices(() => appendFileSync(join(root, "a/b/c/two.jsonl"), "2"));
    await notices(() => renameSync(join(root, "a"), join(root, "z")));
    await notices(() => appendFileSync(join(root, "z/b/c/two.jsonl"), "3"));
    await notices(() => {
      rmSync(root, { recursive: true });
      machine.write("agent/chats/z/three.jsonl", "1");
    });
    await notices(() => appendFileSync(join(root, "z/three.jsonl"), "2"));
  });

  it("never enters or reports what no reader wants", async () => {
    const machine = scratch();
    const file = machine.write("agent/chats/unrelated/deep/file", "1");
    const { changed, watches } = await watching(machine);
    changed.mockClear();
    appendFileSync(file, "2");
    machine.write("agent/chats/unrelated.txt", "1");
    await sleep(calmMs);
    expect(changed).not.toHaveBeenCalled();
    expect(watches.mock.calls.filter(([path]) => path.includes("deep"))).toEqual([]);
  });

  it("joins a burst of writes, yet reports while they go on", async () => {
    const machine = scratch();
    const file = machine.write("agent/chats/one.jsonl", "");
    const { changed } = await watching(machine, { timing: { quietMs: 200 } });
    changed.mockClear();
    for (let count = 0; count < 100; count++) appendFileSync(file, await sleep(10, "x"));
    expect(changed.mock.calls.length).toBeGreaterThan(0);
    expect(changed.mock.calls.length).toBeLessThan(25);
  });

  it("sees writes to a live database, and is not woken again by reading it", async () => {
    const machine = scratch();
    const path = machine.write("agent/chats/state.db", "");
    const writer = openSqlite(path);
    writer.exec("PRAGMA journal_mode = WAL; CREATE TABLE turns (text)");
    const onChange = () => {
      const reader = openSqlite(path, { readonly: true });
      reader.prepare("SELECT * FROM turns").all();
      reader.close();
    };
    const { changed, notices } = await watching(machine, { onChange });
    for (const change of [() => writer.exec("INSERT INTO turns VALUES ('hello')"), () => writer.close()]) {
      await notices(change);
      changed.mockClear();
      await sleep(calmMs);
      expect(changed).not.toHaveBeenCalled();
    }
  });

  it("follows a linked folder, and ends at a link that loops", async () => {
    const machine = scratch();
    const file = machine.write("elsewhere/one.jsonl", "1");
    machine.write("agent/chats/two.jsonl", "1");
    symlinkSync(join(machine.home, "elsewhere"), join(machine.home, "agent/chats/link"));
    symlinkSync(join(machine.home, "agent/chats"), join(machine.home, "elsewhere/loop"));
    const { notices, watches } = await watching(machine);
    expect(watches.mock.calls.length).toBeLessThan(10);
    await notices(() => appendFileSync(file, "2"));
  });

  it("holds no descriptor per folder, and polls once there are too many to watch", async () => {
    const machine = scratch();
    for (let n = 0; n < 3100; n++) mkdirSync(join(machine.home, `agent/chats/${n}`), { recursive: true });
    const descriptors = readdirSync("/dev/fd").length;
    const { log, notices } = await watching(machine, { timing: { failedPollMs: 100 } });
    expect(readdirSync("/dev/fd").length - descriptors).toBeLessThan(10);
    expect(log.mock.calls).toEqual([["watch_failed", expect.objectContaining({ code: expect.any(String) })]]);
    await notices(() => {});
  });
});
