import { type DaemonInfo, type StartSetting, settingDigest, startSettings } from "../contract/daemon.ts";
import { WaymarkError } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { type Settings, settingDefinitions } from "../core/setting-definitions.ts";

export function refuseOtherDatabases(settings: Settings): void {
  if (settings.databaseUrl === undefined) return;
  throw new WaymarkError("unsupported", "A database URL is set, but this release stores only in SQLite.", {
    hint: "Unset WAYMARK_DATABASE_URL, and remove databaseUrl from settings.json.",
  });
}

/** The settings that the caller's environment states and the daemon does not have. An unset variable agrees with anything. */
export function disagreements(host: Host, settings: Settings, info: DaemonInfo): StartSetting[] {
  return startSettings.filter((name) => {
    const stated = host.env[settingDefinitions[name].variable ?? ""]?.trim();
    const theirs = info.settings?.[name];
    return stated && theirs && theirs !== settingDigest(settings[name]);
  });
}

export function mismatchError(name: StartSetting): WaymarkError {
  const { variable } = settingDefinitions[name];
  return new WaymarkError(
    "environment_mismatch",
    `The running daemon was started with another ${variable}.`,
    {
      hint: `Run \`waymark stop\` and try again, or unset ${variable}.`,
    },
  );
}

/** Compares as semantic versions do: numerically, with a pre-release before its release. */
export function isOlder(version: string, than: string): boolean {
  const [[release, preview], [otherRelease, otherPreview]] = [parts(version), parts(than)];
  if (release !== otherRelease) return sortsBefore(release, otherRelease);
  return preview !== "" && (otherPreview === "" || sortsBefore(preview, otherPreview));
}

function parts(version: string): [release: string, preview: string] {
  const [, release = "", preview = ""] = /^([^-+]*)-?([^+]*)/.exec(version) ?? [];
  return [release, preview];
}

function sortsBefore(a: string, b: string): boolean {
  return a.localeCompare(b, "en", { numeric: true }) < 0;
}
