// A compaction that is reported through `record`: whether it is stored already, and what it left in context.
import type { EventOutline } from "../store/store.ts";
import { msApart, nearMs } from "./recorded-message.ts";

export interface Compaction {
  at?: number;
  /** How many events stay in the agent's context, from its start and from its end. */
  kept?: { first: number; last: number };
}

/**
 * The stored compaction that this one is, or else the stored event that it goes before; neither if it goes last.
 * @param lastSent The stored turn that the call's last message is.
 */
export function alignCompaction(
  stored: readonly EventOutline[],
  { at }: Compaction,
  lastSent: EventOutline | undefined,
): { match?: EventOutline; before?: EventOutline } {
  const later = lastSent ? stored.slice(stored.indexOf(lastSent) + 1) : stored;
  const marks = later.filter(({ kind }) => kind === "summary");
  if (at !== undefined) {
    const [nearest] = marks
      .filter((mark) => mark.recordedAt === undefined && !(msApart(mark, { at }) > nearMs))
      .sort((a, b) => msApart(a, { at }) - msApart(b, { at }));
    return {
      match: marks.find(({ recordedAt }) => recordedAt === at) ?? nearest,
      before: later[later.findLastIndex((event) => !(event.at !== undefined && event.at > at)) + 1],
    };
  }
  if (lastSent) return { match: marks[0], before: later.find(({ kind }) => kind === "user") };
  // With nothing to go by, it is a new one only if the caller has reported both the last and a turn since.
  const last = marks.at(-1);
  const isNew =
    last?.recorded && stored.some(({ recorded, position }) => recorded && position > last.position);
  return isNew ? {} : { match: last };
}

/** The keys of the events that stay in context, of those that came before the compaction. */
export function keptKeys(
  earlier: readonly Pick<EventOutline, "key" | "kind" | "state">[],
  { kept: { first, last } = { first: 0, last: 0 } }: Compaction,
): string[] {
  const keys = earlier
    .filter(({ kind, state }) => kind !== "summary" && state !== "rewound")
    .map(({ key }) => key);
  return keys.filter((_, index) => index < first || index >= keys.length - last);
}
