import type { Caller, Input, Output } from "../contract/operations.ts";
import type { Check } from "../contract/upkeep.ts";
import { toWaymarkError } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { loadSettings, unknownSettings } from "../core/settings.ts";
import { checkHermes } from "../install/hermes/install.ts";
import { answer, type Invocation, isLocal, withCaller } from "./invocation.ts";
import { renderDoctor } from "./render/upkeep.ts";

type Report = Omit<Output<"doctor">, "ok">;

const oldestNode = "20.19";

/** Adds what only this process can see to the daemon's report. Whatever fails becomes a check of its own. */
export async function runDoctor(invocation: Invocation, input: Input<"doctor">): Promise<void> {
  const { host } = invocation;
  const settings = guarded("settings", () => [checkSettings(host)]);
  const report = settings.some(isError) ? { checks: [], degraded: [] } : await askRuntime(invocation, input);
  const hermes = guarded("hermes", () => checkHermes(host));
  const checks = [checkNode(process.versions.node), ...settings, ...report.checks, ...hermes];
  const reply = { ...report, ok: !checks.some(isError), checks };
  if (!reply.ok) process.exitCode = 1;
  await answer(invocation, reply, (paint) => renderDoctor(reply, paint));
}

async function askRuntime(invocation: Invocation, input: Input<"doctor">): Promise<Report> {
  const local = isLocal(invocation);
  try {
    return await withCaller(invocation, (caller) =>
      local ? caller.call("doctor", input) : askServer(caller, input),
    );
  } catch (error) {
    const name = invocation.embedded ? "store" : "daemon";
    return { checks: [failed(local ? name : "server", error)], degraded: [] };
  }
}

/** A server does not offer `doctor` to the network, so the check is whether it answers. */
async function askServer(caller: Caller, input: Input<"doctor">): Promise<Report> {
  const { version, degraded } = await caller.call("status", input);
  const checks: Check[] = [
    { name: "server", status: "ok", message: `Waymark ${version} answers.` },
    ...degraded.map((message): Check => ({ name: "server", status: "warning", message })),
  ];
  return { checks, degraded };
}

export function checkNode(version: string): Check {
  if (version.localeCompare(oldestNode, "en", { numeric: true }) >= 0) {
    return { name: "node", status: "ok", message: `Node ${version}.` };
  }
  const message = `Node ${version} is too old.`;
  return { name: "node", status: "error", message, hint: `Install Node ${oldestNode} or newer.` };
}

function checkSettings(host: Host): Check {
  loadSettings(host);
  const unknown = unknownSettings(host);
  if (!unknown.length) return { name: "settings", status: "ok", message: "All are valid." };
  return {
    name: "settings",
    status: "warning",
    message: `These are not settings, and do nothing: ${unknown.join(", ")}.`,
    hint: "`waymark config` lists the real ones, and `waymark config unset NAME` removes one.",
  };
}

function guarded(name: string, check: () => Check[]): Check[] {
  try {
    return check();
  } catch (error) {
    return [failed(name, error)];
  }
}

function failed(name: string, error: unknown): Check {
  const { message, hint } = toWaymarkError(error);
  return { name, status: "error", message, hint };
}

function isError(check: Check): boolean {
  return check.status === "error";
}
