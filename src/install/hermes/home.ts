import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { WaymarkError } from "../../core/errors.ts";
import { readTextIfPresent } from "../../core/files.ts";
import { type Host, pathFromEnv } from "../../core/host.ts";
import { defaultHermesHome } from "../../core/paths.ts";

export interface HermesHomes {
  /** The home of the profile that a plain `hermes` command uses. */
  active: string;
  others: { name: string; home: string }[];
}

const profileName = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** As Hermes does it: a HERMES_HOME that names a profile is final; otherwise `active_profile` decides. */
export function findHermesHomes(host: Host): HermesHomes {
  const given = pathFromEnv(host, "HERMES_HOME") ?? defaultHermesHome(host);
  const isProfile = basename(dirname(given)) === "profiles";
  const root = isProfile ? dirname(dirname(given)) : given;
  const folder = join(root, "profiles");
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => profileName.test(name)) : [];
  const profiles = [
    { name: "default", home: root },
    ...names.map((name) => ({ name, home: join(folder, name) })),
  ];

  const choiceFile = join(root, "active_profile");
  const choice = readTextIfPresent(choiceFile)?.trim().toLowerCase() || "default";
  const active = isProfile ? given : profiles.find(({ name }) => name === choice)?.home;
  if (!active) {
    throw new WaymarkError("bad_config", `${choiceFile} names a Hermes profile that does not exist.`, {
      hint: "Correct or remove that file, and try again.",
    });
  }
  return { active, others: profiles.filter(({ home }) => home !== active) };
}
