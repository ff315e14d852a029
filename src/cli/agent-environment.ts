import { type Host, pathFromEnv } from "../core/host.ts";
import { readerVariables } from "../readers/registry.ts";

/** The agents' variables that are set, made absolute, since the daemon works in another folder. */
export function agentVariables(host: Host): Record<string, string> {
  return Object.fromEntries(
    readerVariables.flatMap((name) => {
      const path = pathFromEnv(host, name);
      return path ? [[name, path]] : [];
    }),
  );
}

export function agentEnvironment(host: Host): Record<string, string> {
  return { HOME: pathFromEnv(host, "HOME") ?? host.home, ...agentVariables(host) };
}
