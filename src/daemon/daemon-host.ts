import { resolve } from "node:path";
import { type Host, pathFromEnv } from "../core/host.ts";
import type { TranscriptReader } from "../readers/reader.ts";

const ownPathVariables = ["HOME", "WAYMARK_HOME", "WAYMARK_MODELS", "XDG_CACHE_HOME"];

/** The starter's host, freed from its working folder and its dataset: the daemon serves everyone. */
export function daemonHost(starter: Host, readers: readonly TranscriptReader[]): Host {
  const host: Host = { ...starter, home: resolve(starter.home) };
  const absolute = (name: string) => ({ [name]: pathFromEnv(host, name) });
  const { WAYMARK_DATASET: _, ...env } = host.env;
  for (const name of ownPathVariables) if (env[name]) Object.assign(env, absolute(name));
  for (const reader of readers) {
    for (const name of reader.variables.filter((variable) => env[variable])) {
      // Some are relative to the agent's own folder, and resolving those would move its roots.
      const roots = reader.roots({ ...host, env: { ...host.env, ...absolute(name) } });
      if (roots.join() === reader.roots(host).join()) Object.assign(env, absolute(name));
    }
  }
  return { ...host, env };
}
