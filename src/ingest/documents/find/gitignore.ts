import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { decodeText } from "../../../core/files.ts";

/** The ignore rules in force in one folder, and the checkout that it is in. */
export interface Scope {
  checkout?: string;
  /** The deepest first, as it has the last word. */
  layers: { base: string; rules: Ignore }[];
}

/** The scope of any folder, with the rules of those above it as far as its checkout's root. */
export function scopeOf(folder: string): Scope {
  const above = isCheckout(folder) || dirname(folder) === folder ? undefined : scopeOf(dirname(folder));
  return enter(above?.checkout ? above : { layers: [] }, folder);
}

export function enter(scope: Scope, folder: string): Scope {
  const isRoot = isCheckout(folder);
  const own = (isRoot ? [".git/info/exclude", ".gitignore"] : [".gitignore"]).map((name) =>
    readRules(join(folder, name)),
  );
  const layers = own.some(Boolean) ? [{ base: folder, rules: noRules().add(own.join("\n")) }] : [];
  if (isRoot) return { checkout: folder, layers };
  // A folder that is entered although a rule ignores it was named or let back in, so that rule must not hide its files.
  for (const { base, rules } of scope.layers) {
    const path = `${posixPath(base, folder)}/`;
    const admit = `!/${path.replace(/[\\*?[\]]/g, "\\$&")}`;
    layers.push({ base, rules: rules.ignores(path) ? noRules().add(rules).add(admit) : rules });
  }
  return { checkout: scope.checkout, layers };
}

export function isIgnored({ layers }: Scope, path: string, isFolder: boolean): boolean {
  for (const { base, rules } of layers) {
    const { ignored, unignored } = rules.test(posixPath(base, path) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function noRules(): Ignore {
  // Without `allowRelativePaths`, a file named "..." throws.
  return ignore({ ignorecase: false, allowRelativePaths: true });
}

function isCheckout(folder: string): boolean {
  return existsSync(join(folder, ".git"));
}

function posixPath(base: string, path: string): string {
  return relative(base, path).replaceAll(sep, "/");
}

/** As in git, rules that cannot be read ignore nothing. */
function readRules(path: string): string {
  try {
    return statSync(path).isFile() ? decodeText(readFileSync(path)) : "";
  } catch {
    return "";
  }
}
