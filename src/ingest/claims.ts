// Recording a session into a dataset claims it: its transcript is then read into that dataset alone.
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { record } from "../contract/history.ts";
import { sessionIdOf } from "../core/ids.ts";
import type { Changes, Dataset, Store } from "../store/store.ts";
import type { PreparedBatch } from "./prepare.ts";

const leftClaim = record.input.pick({ agent: true, sessionId: true, dataset: true }).required();

/** Sorts batches into those that the dataset may take and the sessions that it must leave to others. */
export async function sortByClaim(
  dataset: Dataset,
  batches: readonly PreparedBatch[],
  onlyClaimed: boolean,
): Promise<{ own: PreparedBatch[]; diverted: NonNullable<Changes["diverted"]> }> {
  const sessions = batches.map(({ session: { agent, sessionId, parent }, source }) => ({
    id: sessionIdOf(agent, sessionId),
    parent: parent && sessionIdOf(agent, parent.sessionId),
    agent,
    source,
  }));
  const claimants = await dataset.claimants(sessions);
  const own: PreparedBatch[] = [];
  const diverted = sessions.flatMap((session, index) => {
    const names = claimants[index] ?? [];
    // The transcript of a session that two datasets claim holds turns of both, so neither gets it.
    const owner = names.length === 1 ? names[0] : undefined;
    if (names.length > 0 && owner !== dataset.name) return [{ ...session, owner }];
    if (owner || !onlyClaimed) own.push(batches[index] as PreparedBatch);
    return [];
  });
  return { own, diverted };
}

/** A client that cannot reach the daemon leaves its claim as a file, to be taken before any transcript is read. */
export async function takeLeftClaims(store: Store, folder: string): Promise<void> {
  const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return [];
    throw error;
  });
  for (const path of names.filter((name) => name.endsWith(".json")).map((name) => join(folder, name))) {
    const { data } = leftClaim.safeParse(
      await readFile(path, "utf8")
        .then(JSON.parse)
        .catch(() => undefined),
    );
    if (!data) continue;
    await store.dataset(data.dataset).commit({ claim: sessionIdOf(data.agent, data.sessionId) });
    await rm(path, { force: true });
  }
}
