// Which messages of a `record` call are already stored. A caller may send only its new turns, the
// whole conversation again, or the same call twice; and the transcript may have been read first.
import { groupBy } from "../core/collections.ts";
import type { EventOutline } from "../store/store.ts";
import { alignEdited } from "./align-edited.ts";
import { isSame, type Message, msApart, nearMs } from "./recorded-message.ts";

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
  for (;;) {
    const run = bestRun(rest, messages.slice(first), first === 0);
    if (run.length === 0) break;
    for (const event of run) matches[first++] = event;
    rest = rest.slice(rest.indexOf(run.at(-1) as EventOutline) + 1);
  }
  if (matches.every(Boolean)) return matches;

  const edited = alignEdited(stored, messages);
  const explainsMore =
    edited.some((match, index) => match && !matches[index]) &&
    matches.every((match, index) => !match || edited[index]);
  return explainsMore ? edited : matches;
}

/**
 * The longest run of stored turns that the messages begin with, if it shows them to be a repeat: it is at the
 * tail (an overlap), it is all of several messages (a late retry), or it opens the conversation (a branch).
 */
function bestRun(
  stored: readonly EventOutline[],
  messages: readonly Message[],
  opensCall: boolean,
): EventOutline[] {
  const lastRecorded = stored.findLastIndex((event) => event.recorded);
  const lastUser = stored.findLastIndex((event) => event.kind === "user");
  const nextUser = stored.findIndex((event, index) => index > lastRecorded && event.kind === "user");
  const isLone = opensCall && messages.length === 1;
  let best = { run: [] as EventOutline[], end: -1, apart: Number.NaN };
  for (let start = 0; start < stored.length && stored.length - start >= best.run.length; start++) {
    if (!isSame(stored[start], messages[0])) continue;
    const { run, end, skipsUser } = runFrom(stored, start, messages);
    const apart = msApart(run.at(-1), messages[run.length - 1]);
    const isNear = apart <= nearMs;
    const isLatest = end >= lastUser && !skipsUser;
    if (apart > nearMs && run.at(-1)?.onDisk && !isLatest) continue;

    // A transcript can be ahead of the caller, whose tail is then the turn after the last that it sent.
    const isNext = isLone && start <= nextUser;
    const isAtTail = end === lastRecorded || (end > lastRecorded && (end >= lastUser || isNear || isNext));
    const isRetry = run.length === messages.length && (!isLone || isNear);
    const isBranch = opensCall && start === 0 && run.length > 1;
    if (!isAtTail && !isRetry && !isBranch) continue;

    const isCloser = Number.isNaN(apart - best.apart) ? best.end < lastRecorded : apart <= best.apart;
    if (run.length > best.run.length || (run.length === best.run.length && isCloser))
      best = { run, end, apart };
  }
  return best.run;
}

function runFrom(stored: readonly EventOutline[], start: number, messages: readonly Message[]) {
  const run: EventOutline[] = [];
  let end = start;
  let firstSkippedUser = stored.length;
  for (let index = start; index < stored.length && run.length < messages.length; index++) {
    const event = stored[index] as EventOutline;
    if (isSame(event, messages[run.length])) {
      run.push(event);
      end = index;
    } else if (event.recorded) {
      // Only a transcript holds turns that the caller never sent, such as remarks between tool calls.
      break;
    } else if (event.kind === "user") {
      firstSkippedUser = Math.min(firstSkippedUser, index);
    }
  }
  return { run, end, skipsUser: firstSkippedUser < end };
}
