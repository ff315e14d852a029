import { randomBytes } from "node:crypto";
import { type DaemonInfo, type Health, proofOf, routes } from "../contract/daemon.ts";
import { NoReply, send } from "./http.ts";

const probeTimeoutMs = 1000;
const maxHealthBytes = 4096;

/** The health of the daemon that wrote `info`. Whatever else now has its port is told nothing. */
export async function probe(info: DaemonInfo): Promise<Health | undefined> {
  const challenge = randomBytes(16).toString("hex");
  const signal = AbortSignal.timeout(probeTimeoutMs);
  try {
    const url = `${info.url}${routes.health}?challenge=${challenge}`;
    const { json } = await send(url, { signal, maxReplyBytes: maxHealthBytes });
    const health = json as Health | null | undefined;
    return health?.proof === proofOf(info.token, challenge) ? health : undefined;
  } catch (error) {
    if (error instanceof NoReply || signal.aborted) return undefined;
    throw error;
  }
}
