// Which events of a transcript are already stored, and where the others belong.
import { groupBy } from "../core/collections.ts";
import type { EventOutline } from "../store/store.ts";

export interface Incoming {
  key: string;
  kind: string;
  at?: number;
}

export interface Placement {
  position: number;
  /** The stored event that this one is. */
  match?: EventOutline;
}

/**
 * @param stored In order: at least all that follow `readPosition`, and all that share a key with `incoming`.
 * @param readPosition Stored events up to here have been accounted for by this read.
 */
export function alignTranscript(
  stored: readonly EventOutline[],
  incoming: readonly Incoming[],
  { readPosition, revising }: { readPosition: number; revising?: boolean },
): Placement[] {
  const matches: (EventOutline | undefined)[] = incoming.map(() => undefined);
  const free = new Set(stored.filter((event) => event.position > readPosition || !event.onDisk));
  const pair = (signature: (event: Incoming) => string | undefined): void => {
    const waiting = groupBy([...free].reverse(), signature);
    waiting.delete(undefined);
    incoming.forEach((event, index) => {
      const match = matches[index] ? undefined : waiting.get(signature(event))?.pop();
      if (match && free.delete(match)) matches[index] = match;
    });
  };
  if (free.size > 0) {
    pair(({ key, at }) => `${key} ${at}`);
    pair(({ key }) => key);
    if (revising) pair(({ kind, at }) => (at === undefined ? undefined : `${kind} ${at}`));
  }

  // The transcript has the last word on order, so a turn that was only recorded is placed anew.
  const moved = new Set(matches.filter((match) => match && !match.onDisk));
  const fixed = stored.filter((event) => !moved.has(event));
  let position = readPosition;
  let nextIndex = 0;
  return incoming.map((event, index) => {
    const match = matches[index];
    if (match?.onDisk) {
      position = Math.max(position, match.position);
      return { position: match.position, match };
    }
    // Turns that the transcript lacks, recorded or since cut from it, keep their place in time.
    for (let next = fixed[nextIndex]; next; next = fixed[++nextIndex]) {
      if (next.position > position && !(free.has(next) && isEarlier(next, event))) break;
      position = Math.max(position, next.position);
    }
    const gap = (fixed[nextIndex]?.position ?? Number.POSITIVE_INFINITY) - position;
    // A small step leaves room for whatever a later batch puts in the same gap.
    position += Math.min(1, gap / Math.max(256, incoming.length * 2));
    return { position, match };
  });
}

function isEarlier(stored: EventOutline, event: Incoming): boolean {
  return stored.at !== undefined && event.at !== undefined && stored.at < event.at;
}
