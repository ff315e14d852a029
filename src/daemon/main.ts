// The daemon's process. Of the candidates that clients start together, all but one find the lock taken
// and leave, so nothing heavy is imported before it is held.
import { rmSync } from "node:fs";
import { parse } from "node:path";
import { daemonLockPath, type StartReport } from "../contract/daemon.ts";
import { codeOf, toWaymarkError, WaymarkError } from "../core/errors.ts";
import { makePrivateDir } from "../core/files.ts";
import { currentHost, pathFromEnv } from "../core/host.ts";
import { statePaths } from "../core/paths.ts";
import { tryLock } from "../core/sqlite.ts";
import type { Daemon } from "./daemon.ts";
import { faultFields, fileLog } from "./log-file.ts";

const ownPathVariables = ["HOME", "WAYMARK_HOME", "WAYMARK_MODELS", "XDG_CACHE_HOME", "NODE_EXTRA_CA_CERTS"];

const paths = statePaths(currentHost());
const log = fileLog(paths.log);

async function start(): Promise<Daemon | undefined> {
  makeHome();
  const lock = tryLock(daemonLockPath(paths));
  if (!lock) return undefined;
  // A dead daemon's file would make this start look like a hang.
  rmSync(paths.daemonFile, { force: true });

  const [{ startDaemon }, { openRuntime }, { readers }] = await Promise.all([
    import("./daemon.ts"),
    import("../runtime/runtime.ts"),
    import("../readers/registry.ts"),
  ]);
  leaveStarter([...ownPathVariables, ...readers.flatMap((reader) => reader.variables)]);
  const host = currentHost();
  return startDaemon({ host, runtime: await openRuntime({ host, log }), lock, readers, log });
}

function makeHome(): void {
  try {
    makePrivateDir(paths.home);
  } catch (error) {
    if (!/^(EEXIST|ENOTDIR)$/.test(codeOf(error) ?? "")) throw error;
    throw new WaymarkError("store_unwritable", `${paths.home} is not a folder.`, {
      hint: "Point WAYMARK_HOME at a folder.",
    });
  }
}

/** The daemon serves everyone, so it keeps neither the folder nor the dataset of whoever started it. */
function leaveStarter(pathVariables: readonly string[]): void {
  for (const name of pathVariables) {
    const path = pathFromEnv(currentHost(), name);
    if (path) process.env[name] = path;
  }
  delete process.env.WAYMARK_DATASET;
  process.chdir(parse(paths.home).root);
}

/** The client may have gone already, and the daemon does not depend on it. */
function report(message: StartReport): Promise<unknown> {
  return new Promise((resolve) => (process.send ? process.send(message, resolve) : resolve(undefined)));
}

process.umask(0o077);
process.on("uncaughtException", (error) => {
  log("crashed", faultFields(error));
  process.exit(1);
});

try {
  const daemon = await start();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => daemon?.stop(signal));
  await report({});
  await daemon?.ended;
  process.exit(0);
} catch (error) {
  log("start_failed", faultFields(error));
  await report({ error: toWaymarkError(error).toJSON() });
  process.exit(1);
}
