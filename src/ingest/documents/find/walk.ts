import { type Dirent, existsSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { codeOf, WaymarkError } from "../../../core/errors.ts";
import { causeOf, readLimits } from "../read/limits.ts";
import { enter, isIgnored, type Scope, scopeOf } from "./gitignore.ts";
import { belongsToTools, whyUnwanted } from "./unwanted.ts";

export interface FoundFile {
  path: string;
  checkout?: string;
  /** Named by the user, and not only found in a folder. */
  named: boolean;
}

export interface Skipped {
  path: string;
  reason: string;
  /** Left out by a rule, with nothing wrong. */
  routine?: boolean;
}

/**
 * The regular files at and below these absolute paths, each once. Nothing in `stateFolder` is read: it holds
 * the daemon's token, and opening the store's files would release this process's locks on them.
 */
export function findFiles(paths: string[], stateFolder: string): { files: FoundFile[]; skipped: Skipped[] } {
  const files: FoundFile[] = [];
  const skipped: Skipped[] = [];
  const seen = new Set<string>();
  const state = existsSync(stateFolder) ? realpathSync(stateFolder) : stateFolder;

  function visit(path: string, real: string, entry: Dirent | Stats, scope: Scope, depth: number): void {
    if (seen.has(real)) return;
    seen.add(real);
    if ((real + sep).startsWith(state + sep))
      skipped.push({ path, reason: "it is Waymark's own", routine: depth > 0 });
    else if (entry.isFile()) files.push({ path, checkout: scope.checkout, named: depth === 0 });
    else if (!entry.isDirectory()) skipped.push({ path, reason: "it is not a regular file" });
    else if (depth > readLimits.folderDepth)
      skipped.push({ path, reason: `it is more than ${readLimits.folderDepth} folders deep` });
    else walk(path, real, depth ? enter(scope, path) : scopeOf(path), depth + 1);
    if (files.length > readLimits.files) {
      throw new WaymarkError(
        "too_large",
        `There are more than ${readLimits.files.toLocaleString("en-US")} files.`,
        {
          hint: "Name smaller folders, or list what is not wanted in a .gitignore.",
        },
      );
    }
  }

  function walk(folder: string, realFolder: string, scope: Scope, depth: number): void {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      const real = join(realFolder, entry.name);
      if (seen.has(real) || belongsToTools(entry.name) || isIgnored(scope, path, entry.isDirectory()))
        continue;
      // A link in somebody else's checkout could lead to any file of the user's.
      const reason = entry.isSymbolicLink() ? "it is a link" : whyUnwanted(entry.name, entry.isDirectory());
      if (reason) skipped.push({ path, reason, routine: true });
      else visit(path, real, entry, scope, depth);
    }
  }

  function entriesOf(path: string): Dirent[] {
    try {
      return readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      skipped.push({ path, reason: causeOf(error) });
      return [];
    }
  }

  const named = paths.flatMap((path) => {
    try {
      return { path, real: realpathSync(path), stats: statSync(path) };
    } catch (error) {
      if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") {
        throw new WaymarkError("not_found", `There is no file or folder ${path}.`, {
          hint: "Check the path. Nothing was added.",
        });
      }
      skipped.push({ path, reason: causeOf(error) });
      return [];
    }
  });
  // Files first, so that one that is named is not first met, and left out, in a folder.
  named.sort((a, b) => Number(a.stats.isDirectory()) - Number(b.stats.isDirectory()));
  for (const { path, real, stats } of named) visit(path, real, stats, scopeOf(dirname(path)), 0);
  return { files, skipped };
}
