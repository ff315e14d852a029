// Which messages of a `record` call are already stored. A caller may send only its new turns, the
// whole conversation again, or the same call twice; and the transcript may have been read first.
import { groupBy } from "../core/collections.ts";
import type { EventOutline } from "../store/store.ts";

export interface Message {
  key: string;
  /** As the caller gave it. */
  at?: number;
}

/** For each message, the stored turn that it is. `stored` is the session's speech, in order. */
export function alignRecord(
  stored: readonly EventOutline[],
  messages: readonly Message[],
): (EventOutline | undefined)[] {
  const timed = groupBy(
    stored.filter((event) => event.recordedAt !== undefined).reverse(),
    (event) => `${event.key} ${event.recordedAt}`,
  );
  const matches = messages.map(({ key, at }) => timed.get(`${key} ${at}`)?.pop());

  // The same words at the same time need no more proof. What follows the last such is told by its order.
  let first = matches.findLastIndex(Boolean) + 1;
  const taken = new Set(matches);
  let rest = stored.slice(stored.findLastIndex((event) => taken.has(event)) + 1);
  for (let run = bestRun(rest, messages.slice(first), first === 0); run.length > 0; ) {
    for (const event of run) matches[first++] = event;
    rest = rest.slice(rest.indexOf(run.at(-1) as EventOutline) + 1);
    run = bestRun(rest, messages.slice(first), false);
  }
  return matches;
}

/**
 * The longest run of stored turns that the messages begin with, if it shows them to be a repeat: it is all of
 * them (a retry), it reaches the end of what was recorded (an overlap), or it opens the conversation (a branch).
 */
function bestRun(
  stored: readonly EventOutline[],
  messages: readonly Message[],
  mayBranch: boolean,
): EventOutline[] {
  const lastRecorded = stored.findLastIndex((event) => event.recorded);
  let best: EventOutline[] = [];
  for (let start = 0; start < stored.length && stored.length - start >= best.length; start++) {
    if (!isSame(stored[start], messages[0])) continue;
    const run: EventOutline[] = [];
    let end = start;
    for (let index = start; index < stored.length && run.length < messages.length; index++) {
      const event = stored[index] as EventOutline;
      if (isSame(event, messages[run.length])) {
        run.push(event);
        end = index;
      } else if (event.recorded) {
        // Only a transcript holds turns that the caller never sent, such as remarks between tool calls.
        break;
      }
    }
    const isRepeat =
      run.length === messages.length || end >= lastRecorded || (mayBranch && start === 0 && run.length > 1);
    if (isRepeat && run.length >= best.length) best = run;
  }
  return best;
}

function isSame(event: EventOutline | undefined, message: Message | undefined): boolean {
  if (!event || !message || event.key !== message.key) return false;
  return event.recordedAt === undefined || message.at === undefined || event.recordedAt === message.at;
}
