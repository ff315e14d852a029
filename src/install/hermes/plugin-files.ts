import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { codeOf } from "../../core/errors.ts";
import { readTextIfPresent, writeFileAtomic } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { distFile, packageRoot } from "../../core/package.ts";
import { statePaths } from "../../core/paths.ts";

export const providerName = "waymark";
export const providerKeys = ["memory", "provider"] as const;

const wiringFile = "wiring.json";
const receiptFile = "receipt.json";

/** How the plugin finds Waymark from a service, which has a bare PATH and none of the shell's variables. */
const wiringSchema = z.object({ node: z.string(), cli: z.string(), home: z.string() });

/** What installing made, so that uninstalling removes that and no more. */
const receiptSchema = z.object({
  files: z.array(z.string().regex(/^\w[\w.-]*$/)),
  /** Relative to Hermes's home. */
  created: z.array(z.enum(["config.yaml", "plugins", "."])),
  edit: z
    .object({
      previous: z.unknown().optional(),
      splice: z.object({ at: z.number(), removed: z.string(), inserted: z.string() }).optional(),
    })
    .optional(),
});

export type Receipt = z.output<typeof receiptSchema>;

export function configPath(hermesHome: string): string {
  return join(hermesHome, "config.yaml");
}

export function pluginDir(hermesHome: string): string {
  return join(hermesHome, "plugins", providerName);
}

/** The plugin as this release ships it, by file name. */
export function shippedFiles(): Map<string, string> {
  const source = join(packageRoot, "hermes", providerName);
  const names = readdirSync(source).filter((name) => /^(\w+\.py|plugin\.yaml|tools\.json)$/.test(name));
  return new Map(names.map((name) => [name, readFileSync(join(source, name), "utf8")]));
}

export function filesToInstall(host: Host): Map<string, string> {
  const wiring = { node: process.execPath, cli: distFile("cli/main.js"), home: statePaths(host).home };
  return shippedFiles().set(wiringFile, toJson(wiring));
}

/** Those of the files that are missing from the installed plugin, or differ. */
export function outdated(hermesHome: string, files: Map<string, string>): [string, string][] {
  return [...files].filter(([name, text]) => readTextIfPresent(join(pluginDir(hermesHome), name)) !== text);
}

export function readWiring(hermesHome: string): z.output<typeof wiringSchema> | undefined {
  return readJson(join(pluginDir(hermesHome), wiringFile), wiringSchema);
}

export function readReceipt(hermesHome: string): Receipt | undefined {
  return readJson(join(pluginDir(hermesHome), receiptFile), receiptSchema);
}

export function writeReceipt(hermesHome: string, receipt: Receipt): void {
  writeFileAtomic(join(pluginDir(hermesHome), receiptFile), toJson(receipt));
}

/** Whether the plugin's folder is taken by someone else's plugin of the same name. */
export function isForeign(hermesHome: string): boolean {
  const entry = readTextIfPresent(join(pluginDir(hermesHome), "__init__.py"));
  return entry !== undefined && !entry.includes("WaymarkProvider") && !readReceipt(hermesHome);
}

export function removePlugin(hermesHome: string, { files, created }: Receipt): void {
  const dir = pluginDir(hermesHome);
  for (const name of [...files, receiptFile]) rmSync(join(dir, name), { force: true });
  rmSync(join(dir, "__pycache__"), { force: true, recursive: true });
  removeIfEmpty(dir);
  for (const folder of ["plugins", "."] as const) {
    if (created.includes(folder)) removeIfEmpty(join(hermesHome, folder));
  }
}

export function missingPaths(hermesHome: string): Receipt["created"] {
  return receiptSchema.shape.created.element.options.filter((path) => !existsSync(join(hermesHome, path)));
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!/^(ENOTEMPTY|EEXIST|ENOENT|ENOTDIR)$/.test(codeOf(error) ?? "")) throw error;
  }
}

/** A damaged file counts as a missing one, which installing again replaces. */
function readJson<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> | undefined {
  try {
    return schema.safeParse(JSON.parse(readTextIfPresent(path) ?? "null")).data;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
