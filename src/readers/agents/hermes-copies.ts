// Compaction writes the turns that it keeps once more: the head of the conversation, a summary, then the tail.
// A branch begins with a copy of its parent. Nothing marks a copy, so it is known by its place and content.
import { hermesUserText } from "../../core/hermes-turns.ts";
import { digest } from "../shared/json.ts";
import type { Message } from "./hermes-messages.ts";

type Turn = Pick<Message, "id" | "role" | "at" | "state"> & { key: string };

const summaryKey = "summary";

/** Rows that were written in one go carry times this close. */
const sameWriteMs = 100;

/** The ids of a session's rows that repeat earlier ones. `inherited` are the rows of the session that it came from. */
export function copiedRows(
  inherited: Iterable<Message>,
  own: Iterable<Message>,
  isBranch: boolean,
): Set<number> {
  const before = turnsOf(inherited).filter(({ state }) => state !== "rewound");
  const turns = turnsOf(own);
  const copies = isBranch ? turns.splice(0, longestRun(turns, before)) : [];
  const all = isBranch ? [...copies, ...turns] : [...before, ...turns];

  let context: Turn[] = [];
  for (const [n, turn] of all.entries()) {
    if (turn.key !== summaryKey) {
      if (turn.state !== "rewound") context.push(turn);
      continue;
    }
    const head = context.splice(context.length - overlap(context, context, context.length >> 1));
    const following = all.slice(n + 1, n + 2 + context.length);
    // A continuation gets its tail a row at a time, so the last rows may be the first part of one.
    const unfinished =
      n + following.length === all.length - 1 && longestRun(following, context) === following.length;
    const tail = following.slice(
      0,
      overlap(context, following, following.length) || (unfinished ? undefined : 0),
    );
    copies.push(...head, ...tail);
    // Hermes may put the last request back among the kept turns, which breaks their order.
    if (tail.length === 0 || ![...head, ...tail].some(({ role }) => role === "user")) {
      copies.push(...writtenWith(turn, context, following));
    }
    context = head;
  }
  return new Set(copies.filter(({ key }) => key !== summaryKey).map(({ id }) => id));
}

/** Tool rows are left out: compaction rewrites them, and a result without an open call is ignored anyway. */
function turnsOf(messages: Iterable<Message>): Turn[] {
  const turns: Turn[] = [];
  for (const { id, role, text, summary, calls, at, state } of messages) {
    if (summary !== undefined) turns.push({ id, role, at, state, key: summaryKey });
    const said = role === "user" ? hermesUserText(text) : text.trim();
    if ((role !== "user" && role !== "assistant") || (!said && calls.length === 0)) continue;
    turns.push({
      id,
      role,
      at,
      state,
      key: digest(
        role,
        said,
        calls.map((call) => call.id),
      ),
    });
  }
  return turns;
}

/** How many turns, at most `limit`, both end `earlier` and begin `later`. */
function overlap(earlier: Turn[], later: Turn[], limit: number): number {
  for (let count = Math.min(limit, earlier.length); count > 0; count--) {
    if (commonRun(later, earlier, earlier.length - count) >= count) return count;
  }
  return 0;
}

/** How many of the first `turns` occur in a row somewhere in `within`. */
function longestRun(turns: Turn[], within: Turn[]): number {
  return within.reduce((longest, _, start) => Math.max(longest, commonRun(turns, within, start)), 0);
}

function commonRun(turns: Turn[], within: Turn[], start: number): number {
  let count = 0;
  while (count < turns.length && turns[count]?.key === within[start + count]?.key) count++;
  return count;
}

/** The turns beside a summary that repeat earlier ones and are no newer than it. */
function writtenWith({ at = Number.NaN }: Turn, context: Turn[], following: Turn[]): Turn[] {
  const justBefore = context.slice(-1).filter((turn) => Math.abs((turn.at ?? 0) - at) <= sameWriteMs);
  const earlier = new Set(context.slice(0, context.length - justBefore.length).map(({ key }) => key));
  const repeated = justBefore.filter(({ key }) => earlier.has(key));
  for (const { key } of justBefore) earlier.add(key);
  return [
    ...repeated,
    ...following.filter((turn) => earlier.has(turn.key) && (turn.at ?? 0) <= at + sameWriteMs),
  ];
}
