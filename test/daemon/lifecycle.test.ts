import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { connect } from "../../src/client/client.ts";
import { ensureDaemon, findDaemon, stopDaemon } from "../../src/client/daemon-control.ts";
import { send } from "../../src/client/http.ts";
import { daemonLockPath } from "../../src/contract/daemon.ts";
import { saveSettings } from "../../src/core/settings.ts";
import { isLocked } from "../../src/core/sqlite.ts";
import { daemonHost } from "../../src/daemon/daemon-host.ts";
import { fileLog } from "../../src/daemon/log-file.ts";
import { readers } from "../../src/readers/registry.ts";
import { scratch } from "../helpers/scratch.ts";
import { announce, daemonInfo, daemonOverFake, eventually } from "./fakes.ts";

const impatient = { WAYMARK_IDLE_MINUTES: "0.001" };
const overOneTickMs = 1300;

describe("a daemon", () => {
  it("retires when idle, but not while it has work", async () => {
    let busy = true;
    const { host, paths, runtime, daemon } = await daemonOverFake({ env: impatient, busy: () => busy });
    await sleep(overOneTickMs);
    expect(await findDaemon(host)).toBeDefined();
    busy = false;
    await daemon.ended;
    expect(runtime.close).toHaveBeenCalledOnce();
    expect(existsSync(paths.daemonFile)).toBe(false);
    expect(isLocked(daemonLockPath(paths))).toBe(false);
  });

  it("stays through a long request, and once pinned", async () => {
    const { host, runtime } = await daemonOverFake({
      env: impatient,
      call: () => sleep(overOneTickMs, { done: true }),
    });
    expect(await connect(host).call("improve", {})).toEqual({ done: true });
    await ensureDaemon(host, { stay: true });
    await sleep(overOneTickMs);
    expect(runtime.close).not.toHaveBeenCalled();
  });

  it("goes when its home does, even when pinned and busy, and does not recreate it", async () => {
    const { host, paths, daemon } = await daemonOverFake({ busy: () => true });
    await ensureDaemon(host, { stay: true });
    rmSync(paths.home, { recursive: true });
    await daemon.ended;
    expect(existsSync(paths.home)).toBe(false);
  });

  it("leaves another daemon's file alone", async () => {
    const machine = await daemonOverFake();
    announce(machine, { url: machine.url, token: "theirs" });
    await machine.daemon.ended;
    expect(daemonInfo(machine).token).toBe("theirs");
  });

  it("on a stop finishes short requests, interrupts long ones for good, and sends new ones away", async () => {
    let calls = 0;
    const { host, url, token } = await daemonOverFake({
      call(name) {
        calls++;
        return name === "index" ? new Promise(() => {}) : sleep(500, { id: "kept" });
      },
    });
    const short = connect(host).call("remember", { text: "a fact" });
    const long = connect(host)
      .call("index", {})
      .catch((error) => error);
    await eventually(() => expect(calls).toBe(2));
    const stopped = stopDaemon(host);
    await eventually(async () => expect(await findDaemon(host)).toBeUndefined());

    expect(await send(`${url}/v1/status`, { token, body: "{}" })).toMatchObject({ status: 503, retry: true });
    expect(await short).toEqual({ id: "kept" });
    expect(await long).toMatchObject({ code: "unavailable", message: expect.stringContaining("stopped") });
    expect(await stopped).toBe(true);
    expect(await findDaemon(host)).toBeUndefined();
  });

  it("follows settings.json as it changes, and survives a broken one", async () => {
    const machine = await daemonOverFake();
    await eventually(() => expect(machine.runtime.indexSoon).toHaveBeenCalledOnce());
    machine.write(".waymark/settings.json", "{");
    await sleep(overOneTickMs);
    expect(await findDaemon(machine.host)).toBeDefined();
    rmSync(machine.paths.settings);
    saveSettings(machine.host, { idleMinutes: 0.001 });
    await machine.daemon.ended;
  });

  it("indexes nothing by itself when watch is off", async () => {
    const { runtime } = await daemonOverFake({ env: { WAYMARK_WATCH: "off" } });
    await sleep(200);
    expect(runtime.indexSoon).not.toHaveBeenCalled();
  });
});

it("keeps the log private, bounded and made of whole JSON lines", () => {
  const path = join(scratch().home, "daemon.log");
  const log = fileLog(path, 1000);
  for (let count = 0; count < 100; count++) log("event", { count, path: "two\nlines" });
  for (const file of [path, `${path}.1`]) {
    expect(statSync(file).size).toBeLessThanOrEqual(1000);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  }
  const lines = readFileSync(path, "utf8").trim().split("\n");
  expect(lines.map((line) => JSON.parse(line)).at(-1)).toMatchObject({ event: "event", count: 99 });
});

it("makes the starter's relative paths absolute, but not a name that is relative to an agent's folder", () => {
  const { host } = scratch({ CODEX_HOME: "codex", OPENCODE_DB: "other.db", WAYMARK_MODELS: "models" });
  expect(daemonHost(host, readers).env).toMatchObject({
    CODEX_HOME: resolve("codex"),
    OPENCODE_DB: "other.db",
    WAYMARK_MODELS: resolve("models"),
  });
});
