import { folderAndParents, folderLabel } from "../core/folders.ts";
import { type EventId, sessionIdOf } from "../core/ids.ts";
import type { Place } from "../core/records.ts";
import type { Changes, Dataset, Outline } from "../store/store.ts";
import { alignRecord } from "./align-record.ts";
import { type PreparedBatch, prepareEvent } from "./prepare.ts";
import { newEventIds, updatedSession } from "./session-changes.ts";

/** What a `record` call changes in the dataset. A turn that came with no time is dated `now`. */
export async function reconcileRecord(
  dataset: Dataset,
  batch: Pick<PreparedBatch, "session" | "events">,
  { now, compacted }: { now: number; compacted?: boolean },
): Promise<{ changes: Changes; added: number }> {
  const session = sessionIdOf(batch.session.agent, batch.session.sessionId);
  const [outline] = (await dataset.outlines([{ session, span: "all", keys: [] }])) as [Outline];
  const matches = alignRecord(
    outline.events.filter(({ kind }) => kind === "user" || kind === "assistant"),
    batch.events.map(({ key, event }) => ({ key, at: event.at })),
  );

  const fresh = batch.events.filter((_, index) => !matches[index]);
  const added = fresh.length;
  const last = outline.events.at(-1);
  if (compacted && (added > 0 || last?.kind !== "summary")) fresh.push(prepareEvent({ kind: "summary" }));
  const ids = await newEventIds(
    dataset,
    session,
    outline,
    fresh.map(({ key }) => key),
  );
  const events = fresh.map(({ event, key, passages }, index) => {
    const position = Math.floor(last?.position ?? 0) + index + 1;
    const id = ids[index] as EventId;
    return { record: { ...event, id, session, key, position, at: event.at ?? now, onDisk: false }, passages };
  });
  const recorded = [
    ...fresh.map(({ event }, index) => ({ id: ids[index] as EventId, at: event.at })),
    ...matches.flatMap((match, index) =>
      match && !match.recorded ? [{ id: match.id, at: batch.events[index]?.event.at }] : [],
    ),
  ];
  if (recorded.length === 0) return { changes: {}, added };

  const { cwd } = batch.session;
  const place = cwd && !outline.session?.project ? await placeOfLabel(dataset, cwd) : undefined;
  const facts = { ...batch.session, cwd: outline.session?.cwd ?? cwd };
  const change = { added: fresh.length, times: events.map(({ record }) => record.at) };
  return {
    changes: { sessions: [updatedSession(outline.session, facts, place, change)], events, recorded },
    added,
  };
}

/** The caller's folder is never opened: it is in a repository if a stored session has shown it to be. */
export async function placeOfLabel(dataset: Dataset, cwd: string): Promise<Place> {
  const known = await dataset.placeOf(folderAndParents(cwd));
  const folder = folderLabel(cwd);
  return known && known.project !== known.folder ? known : { project: folder, folder };
}
