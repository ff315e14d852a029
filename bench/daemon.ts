import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "#waymark/client/client.js";
import { stopDaemon } from "#waymark/client/daemon-control.js";
import type { Caller } from "#waymark/contract/operations.js";
import type { Host } from "#waymark/core/host.js";
import { modelsDir } from "./harness.ts";

/** Runs a measurement of speed against a real daemon, which the first call starts, on an empty machine. */
export async function withDaemon<T>(
  measure: (machine: { call: Caller["call"]; host: Host }) => Promise<T>,
): Promise<T> {
  const home = mkdtempSync(join(tmpdir(), "waymark-bench-"));
  const env = { HOME: home, PATH: process.env.PATH, WAYMARK_MODELS: modelsDir };
  const host = { home, env, platform: process.platform };
  const client = connect(host);
  try {
    return await measure({ call: (name, input) => client.call(name, input), host });
  } finally {
    await client.close();
    await stopDaemon(host);
    rmSync(home, { recursive: true, force: true });
  }
}
