import { isDeepStrictEqual } from "node:util";
import { type Host, pathFromEnv } from "../core/host.ts";
import { readers, readerVariables } from "../readers/registry.ts";

/** The agents' variables that are set, made absolute, since the daemon works in another folder. */
export function agentVariables(host: Host): Record<string, string> {
  return Object.fromEntries(
    readerVariables.flatMap((name) => {
      const path = pathFromEnv(host, name);
      if (!path) return [];
      // Not every value is relative to the current folder: OPENCODE_DB names a file in opencode's own.
      const keepsMeaning = isDeepStrictEqual(
        roots(host),
        roots({ ...host, env: { ...host.env, [name]: path } }),
      );
      return [[name, keepsMeaning ? path : (host.env[name] ?? path)]];
    }),
  );
}

export function agentEnvironment(host: Host): Record<string, string> {
  return { HOME: pathFromEnv(host, "HOME") ?? host.home, ...agentVariables(host) };
}

function roots(host: Host): string[] {
  return readers.flatMap((reader) => reader.roots(host));
}
