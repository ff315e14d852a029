import { WaymarkError } from "../core/errors.ts";
import { makePrivateDir } from "../core/files.ts";
import type { StatePaths } from "../core/paths.ts";
import { type FileLock, tryLock } from "../core/sqlite.ts";

/** Makes the caller the store's only writer, until it releases the lock or its process ends. */
export function acquireWriterLock(paths: StatePaths): FileLock {
  makePrivateDir(paths.home);
  const lock = tryLock(paths.lock);
  if (lock) return lock;
  throw new WaymarkError("locked", `The store in ${paths.home} is already open for writing.`, {
    hint: "Run `waymark stop`, or drop --embedded to share the daemon. A program that called openMemory() must close it first.",
  });
}
