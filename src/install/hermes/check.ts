import { existsSync, realpathSync } from "node:fs";
import type { Check } from "../../contract/upkeep.ts";
import { toWaymarkError } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { statePaths } from "../../core/paths.ts";
import { readConfig } from "../config/config-file.ts";
import { getYaml } from "../config/yaml.ts";
import { findHermesHomes } from "./home.ts";
import {
  configPath,
  outdated,
  pluginDir,
  providerKeys,
  providerName,
  readReceipt,
  readWiring,
  shippedFiles,
} from "./plugin-files.ts";

const reinstall = "Run `waymark install hermes`.";

/** Whether the active Hermes profile would load this release's plugin and reach this store. */
export function checkHermes(host: Host): Check[] {
  let isWired = false;
  try {
    const hermesHome = findHermesHomes(host).active;
    isWired = readReceipt(hermesHome) !== undefined;
    return [inspect(host, hermesHome)];
  } catch (error) {
    const { message, hint } = toWaymarkError(error);
    return [check(isWired ? "error" : "warning", message, hint)];
  }
}

function inspect(host: Host, hermesHome: string): Check {
  if (!existsSync(hermesHome))
    return check("ok", `Hermes has no home at ${hermesHome}, so there is nothing to wire.`);
  const config = readConfig(configPath(hermesHome));
  if (getYaml(config, providerKeys) !== providerName) {
    return check("warning", `Waymark is not the memory provider in ${config.path}.`, reinstall);
  }
  if (config.encoding !== "utf-8") {
    return check("error", `Hermes cannot read ${config.path}, which is UTF-16.`, "Save it as UTF-8.");
  }
  const wiring = readWiring(hermesHome);
  if (!wiring || outdated(hermesHome, shippedFiles()).length) {
    const fault = "is missing, damaged or from another release";
    return check("error", `The plugin in ${pluginDir(hermesHome)} ${fault}.`, reinstall);
  }
  const moved = [wiring.node, wiring.cli].find((path) => !existsSync(path));
  if (moved) return check("error", `The plugin starts Waymark with ${moved}, which has gone.`, reinstall);
  const { home } = statePaths(host);
  if (real(wiring.home) !== real(home)) {
    const hint = `To move Hermes to this one, run \`waymark install hermes\`.`;
    return check("warning", `Hermes is wired to the store in ${wiring.home}, not ${home}.`, hint);
  }
  return check("ok", `Waymark is the memory provider in ${config.path}.`);
}

function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

function check(status: Check["status"], message: string, hint?: string): Check {
  return { name: "hermes", status, message, hint };
}
