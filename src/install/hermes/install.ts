import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { WaymarkError } from "../../core/errors.ts";
import { writeFileAtomic } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { printable } from "../../core/text.ts";
import { assertUnchanged, backUp, backupPath, readConfig, writeConfig } from "../config/config-file.ts";
import { getYaml, revertYaml, setYaml } from "../config/yaml.ts";
import { findHermesHomes } from "./home.ts";
import {
  configPath,
  filesToInstall,
  isForeign,
  missingPaths,
  outdated,
  pluginDir,
  providerKeys,
  providerName,
  readReceipt,
  removePlugin,
  writeReceipt,
} from "./plugin-files.ts";

export { checkHermes } from "./check.ts";

/** What installing or uninstalling would do. Nothing changes until `apply`. */
export interface HermesPlan {
  hermesHome: string;
  /** Sentences for the user; empty when there is nothing to do. */
  changes: string[];
  /** The memory provider that Hermes stops using. */
  replacesProvider?: string;
  notes: string[];
  apply(): void;
}

export function planHermesInstall(host: Host, { mode = "provider" }: { mode?: string } = {}): HermesPlan {
  if (mode !== "provider") {
    throw new WaymarkError(
      "unsupported",
      `This release cannot wire Hermes in the mode "${printable(mode)}".`,
      {
        hint: "Use --mode provider, which is the default.",
      },
    );
  }
  const { active: hermesHome, others } = findHermesHomes(host);
  const dir = pluginDir(hermesHome);
  if (isForeign(hermesHome)) {
    throw new WaymarkError("conflict", `${dir} holds another plugin, and was left as it is.`, {
      hint: "Move it aside and try again.",
    });
  }
  const config = readConfig(configPath(hermesHome));
  const current = getYaml(config, providerKeys);
  const edited = current === providerName ? undefined : setYaml(config, providerKeys, providerName);
  const replacesProvider = edited && nameOf(current);
  const receipt = readReceipt(hermesHome);
  const files = filesToInstall(host);
  const stale = outdated(hermesHome, files);
  // Hermes runs every Python file in the folder, so one from an older release must go.
  const dropped = receipt?.files.filter((name) => !files.has(name)) ?? [];

  const changes: string[] = [];
  if (stale.length || dropped.length || !receipt) {
    changes.push(`${receipt ? "Update" : "Add"} the Waymark plugin in ${dir}.`);
  }
  if (edited) {
    const instead = replacesProvider ? `, in place of ${replacesProvider}` : "";
    const backup = config.bytes ? ` A copy is kept as ${backupPath(config.path)}.` : "";
    changes.push(`Set memory.provider to ${providerName} in ${config.path}${instead}.${backup}`);
  }

  const notes = others
    .filter(({ home }) => !readReceipt(home))
    .map(({ name, home }) => `The Hermes profile ${name} is not wired. ${forProfile("install", name, home)}`);
  if (!existsSync(hermesHome)) {
    notes.push(`Hermes has no home at ${hermesHome} yet. It will find Waymark there when it first runs.`);
  }
  if (config.encoding !== "utf-8") {
    notes.push(`${config.path} is saved as UTF-16, which Hermes cannot read. Save it as UTF-8.`);
  }

  function apply(): void {
    if (!changes.length) return;
    assertUnchanged(config);
    const created = [...new Set([...(receipt?.created ?? []), ...missingPaths(hermesHome)])];
    const kept = receipt?.files.filter((name) => files.has(name));
    // Without a receipt the files are a copy of ours all the same, unless the folder is a link to a checkout.
    const adopted = lstatSync(dir, { throwIfNoEntry: false })?.isSymbolicLink() ? [] : [...files.keys()];
    const owned = [...new Set([...(kept ?? adopted), ...stale.map(([name]) => name)])];
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    for (const name of dropped) rmSync(join(dir, name), { force: true });
    // The receipt comes first and the config last, so that an interrupted install can be repeated or undone.
    writeReceipt(hermesHome, { files: owned, created, edit: edited?.edit ?? receipt?.edit });
    for (const [name, text] of stale) writeFileAtomic(join(dir, name), text, 0o644);
    if (!edited) return;
    backUp(config);
    writeConfig(config, edited.text);
  }

  return { hermesHome, changes, replacesProvider, notes, apply };
}

export function planHermesUninstall(host: Host): HermesPlan {
  const { active: hermesHome, others } = findHermesHomes(host);
  const config = readConfig(configPath(hermesHome));
  const receipt = readReceipt(hermesHome);
  const isActive = getYaml(config, providerKeys) === providerName && !isForeign(hermesHome);
  const reverted = isActive ? revertYaml(config, providerKeys, receipt?.edit ?? {}) : undefined;

  const changes: string[] = [];
  if (reverted !== undefined) {
    const previous = nameOf(getYaml({ ...config, text: reverted }, providerKeys));
    const action = previous ? `Set memory.provider back to ${previous}` : "Unset memory.provider";
    changes.push(`${action} in ${config.path}.`);
  }
  if (receipt) changes.push(`Remove the Waymark plugin from ${pluginDir(hermesHome)}.`);

  const notes = others
    .filter(({ home }) => readReceipt(home))
    .map(
      ({ name, home }) => `The Hermes profile ${name} stays wired. ${forProfile("uninstall", name, home)}`,
    );
  if (!receipt && existsSync(pluginDir(hermesHome))) {
    notes.push(`${pluginDir(hermesHome)} stays, since there is no record that Waymark made what it holds.`);
  }

  function apply(): void {
    assertUnchanged(config);
    if (
      reverted === "" &&
      receipt?.created.includes("config.yaml") &&
      !lstatSync(config.path).isSymbolicLink()
    ) {
      rmSync(config.path);
    } else if (reverted !== undefined) writeConfig(config, reverted);
    if (!receipt) return;
    rmSync(backupPath(config.path), { force: true });
    removePlugin(hermesHome, receipt);
  }

  return { hermesHome, changes, notes, apply };
}

function nameOf(provider: unknown): string | undefined {
  return typeof provider === "string" && provider.trim() ? printable(provider.trim()) : undefined;
}

/** HERMES_HOME cannot select the default profile, since `active_profile` overrides it. */
function forProfile(command: string, name: string, home: string): string {
  const how = name === "default" ? "after `hermes profile use default`" : `with HERMES_HOME set to ${home}`;
  return `To change that, run \`waymark ${command} hermes\` ${how}.`;
}
