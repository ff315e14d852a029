// Real daemons, in processes of their own.
import { cpSync, existsSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";
import { connect } from "../../src/client/client.ts";
import { ensureDaemon, findDaemon, isRunning, stopDaemon } from "../../src/client/daemon-control.ts";
import { probe } from "../../src/client/probe.ts";
import { proofOf } from "../../src/contract/daemon.ts";
import { distFile, version } from "../../src/core/package.ts";
import { statePaths } from "../../src/core/paths.ts";
import { openSqlite } from "../../src/core/sqlite.ts";
import { acquireWriterLock } from "../../src/runtime/lock.ts";
import {
  announce,
  daemonFile,
  daemonInfo,
  daemonOverFake,
  eventually,
  fakeServer,
  machineWith,
  withEnv,
} from "../daemon/fakes.ts";
import { filesUnder, run } from "../helpers/scratch.ts";

/** One call from a process of its own. */
async function callFromProcess(machine, name, input, env = {}) {
  const module = (path) => JSON.stringify(pathToFileURL(distFile(path)));
  const script = `
    import { connect } from ${module("client/client.js")};
    import { currentHost } from ${module("core/host.js")};
    await connect(currentHost()).call(${JSON.stringify(name)}, ${JSON.stringify(input)});`;
  const options = { cwd: machine.home, env: { ...machine.env, ...env } };
  const { code, stderr } = await run(process.execPath, ["--input-type=module", "-e", script], options);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
}

/** Speaks the protocol as another release would. */
async function otherRelease(machine, release, pinned) {
  const server = await fakeServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, server.url);
    const proof = proofOf("announced-token", searchParams.get("challenge") ?? "");
    if (pathname === "/daemon/stop") rmSync(daemonFile(machine));
    response.end(JSON.stringify({ ok: true, version: release, pinned, proof }));
  });
  announce(machine, { url: server.url, version: release });
  return server;
}

describe("starting and stopping", () => {
  it("starts a private daemon on first use, and stops it completely", async () => {
    const machine = machineWith();
    expect(await findDaemon(machine.host)).toBeUndefined();
    expect(await stopDaemon(machine.host)).toBe(false);
    expect(existsSync(machine.waymarkHome)).toBe(false);

    await connect(machine.host).call("remember", { text: "The staging port is 7421." });
    const info = await findDaemon(machine.host);
    expect(info).toMatchObject({ version, home: machine.waymarkHome });
    for (const path of [machine.waymarkHome, ...filesUnder(machine.waymarkHome)]) {
      expect(statSync(path).mode & 0o077, path).toBe(0);
    }

    expect(await stopDaemon(machine.host)).toBe(true);
    expect(isRunning(info.pid)).toBe(false);
    expect(existsSync(daemonFile(machine))).toBe(false);
    acquireWriterLock(statePaths(machine.host)).release();
    expect(readFileSync(statePaths(machine.host).log, "utf8")).not.toMatch(
      new RegExp(`staging|${info.token}`),
    );
  });

  it("gives twenty clients that start together one daemon", async () => {
    const machine = machineWith();
    const texts = Array.from({ length: 20 }, (_, n) => `Shelf ${n} holds crate ${n * 7}.`);
    await Promise.all(texts.map((text) => callFromProcess(machine, "remember", { text })));
    expect((await connect(machine.host).call("status", {})).memories).toBe(20);
    expect(readFileSync(statePaths(machine.host).log, "utf8").match(/"started"/g)).toHaveLength(1);
  });

  it("indexes a transcript that appears while it runs", async () => {
    const machine = machineWith();
    await ensureDaemon(machine.host);
    const message = { role: "user", content: "The kiln fires at cone six." };
    const turn = { type: "user", uuid: "u1", sessionId: "s1", timestamp: "2026-03-01T09:30:00Z", message };
    machine.write(".claude/projects/-studio/s1.jsonl", `${JSON.stringify(turn)}\n`);
    await eventually(async () => expect((await connect(machine.host).call("status", {})).events).toBe(1));
  });

  it.each(["SIGTERM", "SIGINT"])("leaves nothing behind on %s", async (signal) => {
    const machine = machineWith();
    const { pid } = await ensureDaemon(machine.host, { stay: true });
    process.kill(pid, signal);
    await eventually(() => expect(isRunning(pid)).toBe(false));
    expect(existsSync(daemonFile(machine))).toBe(false);
  });

  it("keeps neither the folder nor the dataset of its starter, but follows its relative paths", async () => {
    const machine = machineWith();
    const env = { WAYMARK_HOME: ".waymark", WAYMARK_MODELS: "models", WAYMARK_DATASET: "work" };
    await callFromProcess(machine, "remember", { text: "Only for work." }, env);
    const { url, token, pid } = daemonInfo(machine);
    const reply = await fetch(`${url}/v1/status`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
    });
    expect(await reply.json()).toMatchObject({ dataset: "shared", memories: 0 });
    expect((await ensureDaemon(withEnv(machine, { WAYMARK_MODELS: join(machine.home, "models") }))).pid).toBe(
      pid,
    );
    if (process.platform === "linux") expect(readlinkSync(`/proc/${pid}/cwd`)).toBe("/");
  });
});

describe("a client recovers", () => {
  it("from a daemon that was killed or stopped between calls", async () => {
    const machine = machineWith();
    const client = connect(machine.host);
    await client.call("remember", { text: "First fact." });
    process.kill(daemonInfo(machine).pid, "SIGKILL");
    await client.call("remember", { text: "Second statement." });
    await stopDaemon(machine.host);
    expect((await client.call("status", {})).memories).toBe(2);
  });

  it("from a daemon that is retiring as it arrives", async () => {
    const machine = await daemonOverFake({ close: () => new Promise((done) => setTimeout(done, 500)) });
    onTestFinished(() => stopDaemon(machine.host));
    void machine.daemon.stop("idle");
    expect(await connect(machine.host).call("status", {})).toMatchObject({ memories: 0 });
  });

  it("from a daemon that dies in the middle of a call", async () => {
    const machine = machineWith();
    const server = await fakeServer((request, response) => {
      const challenge = new URL(request.url, server.url).searchParams.get("challenge");
      if (!challenge) return server.close();
      response.end(JSON.stringify({ ok: true, proof: proofOf("announced-token", challenge) }));
    });
    announce(machine, { url: server.url, version });
    expect(await connect(machine.host).call("status", {})).toMatchObject({ memories: 0 });
    expect(server.seen.at(-1).url).toBe("/v1/status");
  });

  it.each(["", '{"url":', "null"])("from a daemon.json holding %j, beside a live daemon", async (content) => {
    const machine = machineWith();
    const first = await ensureDaemon(machine.host);
    writeFileSync(daemonFile(machine), content);
    expect((await ensureDaemon(machine.host)).pid).not.toBe(first.pid);
    await eventually(() => expect(isRunning(first.pid)).toBe(false));
  });

  it.each([
    ["answers", (_, response) => response.end('{"ok":true,"proof":"00"}')],
    ["hangs", () => {}],
  ])("from a reused port and pid, telling nothing to a stranger that %s", async (_, respond) => {
    const machine = machineWith();
    const stranger = await fakeServer(respond);
    // The pid is this process's own, which would not survive a signal.
    announce(machine, { url: stranger.url });
    expect(await stopDaemon(machine.host)).toBe(false);
    await connect(machine.host).call("remember", { text: "A private fact." });
    expect(stranger.seen.length).toBeGreaterThan(0);
    expect(JSON.stringify(stranger.seen)).not.toMatch(/announced-token|private/);
  });

  it("from a copied folder, without touching the original's daemon", async () => {
    const [original, copy] = [machineWith(), machineWith()];
    const { pid } = await ensureDaemon(original.host);
    cpSync(daemonFile(original), daemonFile(copy));
    expect(await stopDaemon(copy.host)).toBe(false);
    expect((await ensureDaemon(copy.host)).pid).not.toBe(pid);
    expect((await findDaemon(original.host)).pid).toBe(pid);
  });
});

describe("a daemon that differs from its client", () => {
  it("is replaced when older, by one that is pinned if it was", async () => {
    const machine = machineWith();
    await otherRelease(machine, "0.0.9", true);
    expect(await probe(await ensureDaemon(machine.host))).toMatchObject({ version, pinned: true });
  });

  it("is used when newer", async () => {
    const machine = machineWith();
    const { url } = await otherRelease(machine, "99.0.0", false);
    expect((await ensureDaemon(machine.host)).url).toBe(url);
    rmSync(daemonFile(machine));
  });

  it("is replaced for another model folder, or refused when it is pinned", async () => {
    const machine = machineWith();
    const [a, b] = ["a", "b"].map((name) => withEnv(machine, { WAYMARK_MODELS: join(machine.home, name) }));
    const first = await ensureDaemon(a);
    const second = await ensureDaemon(b, { stay: true });
    expect(second.pid).not.toBe(first.pid);
    await expect(ensureDaemon(a)).rejects.toMatchObject({ code: "environment_mismatch" });
    expect((await ensureDaemon(machine.host)).pid).toBe(second.pid);
  });
});

describe("a daemon that cannot serve", () => {
  const obstacles = {
    locked: ({ host }) => onTestFinished(acquireWriterLock(statePaths(host)).release),
    store_damaged: ({ write }) => write(".waymark/waymark.db", "not a database ".repeat(500)),
    bad_settings: ({ write }) => write(".waymark/settings.json", "{"),
    store_unwritable: ({ write }) => write(".waymark/writer.lock/file", ""),
    async schema_too_new({ host }) {
      await ensureDaemon(host);
      await stopDaemon(host);
      openSqlite(statePaths(host).database).exec("PRAGMA user_version = 9999").close();
    },
  };

  it.each(Object.keys(obstacles))("has its %s error relayed", async (code) => {
    const machine = machineWith();
    await obstacles[code](machine);
    await expect(ensureDaemon(machine.host)).rejects.toMatchObject({ code });
    expect(existsSync(daemonFile(machine))).toBe(false);
  });

  it("is reported as hung within a bounded time, and is not signalled", async () => {
    const machine = machineWith();
    const { pid } = await ensureDaemon(machine.host);
    process.kill(pid, "SIGSTOP");
    const began = Date.now();
    const outcomes = await Promise.allSettled([
      connect(machine.host).call("status", {}),
      stopDaemon(machine.host),
    ]);
    process.kill(pid, "SIGCONT");
    expect(Date.now() - began).toBeLessThan(20_000);
    const reason = { code: "timeout", hint: expect.stringContaining(String(pid)) };
    expect(outcomes).toMatchObject([{ reason }, { reason }]);
    expect((await ensureDaemon(machine.host)).pid).toBe(pid);
  });
});
