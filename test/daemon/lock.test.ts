import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";
import { distFile } from "../../src/core/package.ts";
import { statePaths } from "../../src/core/paths.ts";
import { acquireWriterLock } from "../../src/runtime/lock.ts";
import { projectRoot, run, scratch } from "../helpers/scratch.ts";

/** Another process that tries for the lock, and keeps it if it wins. */
async function contend({ env, host }) {
  const script = `
    const { tryLock } = await import(${JSON.stringify(pathToFileURL(distFile("core/sqlite.js")))});
    const won = Boolean(tryLock(process.argv[1]));
    gc();
    console.log(won);
    if (won) process.stdin.resume();`;
  const args = ["--expose-gc", "--input-type=module", "-e", script, statePaths(host).lock];
  const child = spawn(process.execPath, args, { env });
  onTestFinished(() => void child.kill());
  return { child, won: JSON.parse((await once(child.stdout, "data"))[0]) };
}

describe("the writer's lock", () => {
  it("refuses a second attempt in the same process without letting go", async () => {
    const machine = scratch();
    const paths = statePaths(machine.host);
    const lock = acquireWriterLock(paths);
    expect(() => acquireWriterLock(paths)).toThrow(expect.objectContaining({ code: "locked" }));
    expect((await contend(machine)).won).toBe(false);
    expect(readdirSync(paths.home)).toEqual(["writer.lock"]);
    expect(statSync(paths.lock).mode & 0o777).toBe(0o600);
    lock.release();
    lock.release();
    expect((await contend(machine)).won).toBe(true);
  });

  it("has one winner among many, and is freed when that one is killed", async () => {
    const machine = scratch();
    machine.write(".waymark/writer.lock", "");
    const winners = (await Promise.all(Array.from({ length: 8 }, () => contend(machine)))).filter(
      (c) => c.won,
    );
    expect(winners).toHaveLength(1);
    winners[0].child.kill("SIGKILL");
    await once(winners[0].child, "exit");
    acquireWriterLock(statePaths(machine.host)).release();
  });

  it("works when something has been written into its file", async () => {
    const machine = scratch();
    machine.write(".waymark/writer.lock", "not a database ".repeat(100));
    onTestFinished(acquireWriterLock(statePaths(machine.host)).release);
    expect((await contend(machine)).won).toBe(false);
  });
});

it.each([
  ["missing", undefined],
  ["unloadable", "not a library"],
])("gives the command that repairs a %s SQLite binary", async (_, binary) => {
  const { home, env, write } = scratch();
  const driver = ["better-sqlite3/lib", "better-sqlite3/package.json", "bindings", "file-uri-to-path"];
  for (const path of ["dist/core", "package.json", ...driver.map((name) => `node_modules/${name}`)]) {
    cpSync(join(projectRoot, path), join(home, path), { recursive: true });
  }
  if (binary) write("node_modules/better-sqlite3/build/Release/better_sqlite3.node", binary);
  const script = `import("./dist/core/sqlite.js").then((m) => m.openSqlite(":memory:")).catch((e) => console.log(JSON.stringify(e)))`;
  const { stdout } = await run(process.execPath, ["-e", script], { cwd: home, env });
  expect(JSON.parse(stdout)).toMatchObject({
    code: "native_module",
    hint: `Run: npm rebuild better-sqlite3 --ignore-scripts=false --prefix '${home}'`,
  });
});
