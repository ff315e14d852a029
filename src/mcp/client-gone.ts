import { codeOf } from "../core/errors.ts";

const parentCheckMs = 500;

/**
 * Resolves when the client has gone. The end of stdin is not enough to wait for:
 * a launcher or a sibling that inherited the pipe can hold it open for ever.
 */
export function clientGone(parentPid: number): Promise<void> {
  return new Promise((resolve) => {
    const gone = () => resolve();
    process.stdin.once("end", gone).once("close", gone).once("error", gone);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, gone);
    setInterval(() => hasDied(parentPid) && gone(), parentCheckMs).unref();
  });
}

/** POSIX gives an orphan a new parent. Windows keeps the old number, so there it is probed. */
function hasDied(parentPid: number): boolean {
  if (process.platform !== "win32") return process.ppid !== parentPid;
  try {
    process.kill(parentPid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
