// Aligns a conversation that is sent again with turns changed, added or left out. A wrong match loses a turn
// and a missed one only repeats it, so weak evidence matches nothing.
import { groupBy } from "../core/collections.ts";
import type { EventOutline } from "../store/store.ts";
import { isSame, type Message, msApart, nearMs } from "./recorded-message.ts";

/** A message and a stored turn, by index. */
interface Pair {
  message: number;
  turn: number;
}

type Chain = Pair & { before?: Chain };

/** Bounds the work when the same words fill both sides. */
const maxPairs = 1_000_000;

/** This many telling turns in the same order are no coincidence, wherever they lie. */
const conclusivePairs = 4;

/** For each message, the stored turn that it is; empty unless the two are convincingly one conversation. */
export function alignEdited(
  stored: readonly EventOutline[],
  messages: readonly Message[],
): (EventOutline | undefined)[] {
  const pairs = withoutStrays(commonSubsequence(stored, messages), stored, messages);
  if (!isConvincing(pairs, stored, messages)) return [];
  const matches: (EventOutline | undefined)[] = messages.map(() => undefined);
  for (const { message, turn } of pairs) matches[message] = stored[turn];
  return matches;
}

function canPair(event: EventOutline | undefined, message: Message | undefined): boolean {
  return isSame(event, message) && !(event?.onDisk && !event.recorded && msApart(event, message) > nearMs);
}

/** The longest, by Hunt and Szymanski's method, drawn together towards its end. */
function commonSubsequence(stored: readonly EventOutline[], messages: readonly Message[]): Pair[] {
  const turnsByKey = groupBy([...stored.keys()], (turn) => stored[turn]?.key);
  const toCome = groupBy(messages, ({ key }) => key);
  const reach = Math.ceil(maxPairs / messages.length / 2);
  /** For each length, the chain of that length that ends earliest. */
  const chains: Chain[] = [];
  for (const [index, message] of messages.entries()) {
    const turns = turnsByKey.get(message.key) ?? [];
    // Of too many occurrences, those are tried that are about as far from the end as this one.
    const likely = Math.max(0, turns.length - (toCome.get(message.key)?.length ?? 0));
    toCome.get(message.key)?.pop();
    for (const turn of turns.slice(Math.max(0, likely - reach), likely + reach).reverse()) {
      if (!canPair(stored[turn], message)) continue;
      const length = countEndingBefore(chains, turn);
      if (chains[length]?.turn !== turn)
        chains[length] = { message: index, turn, before: chains[length - 1] };
    }
  }

  const pairs: Pair[] = [];
  for (let link = chains.at(-1); link; link = link.before) {
    let turn = (pairs.at(-1)?.turn ?? link.turn + 1) - 1;
    while (!canPair(stored[turn], messages[link.message])) turn--;
    pairs.push({ message: link.message, turn });
  }
  return pairs.reverse();
}

function countEndingBefore(chains: readonly Chain[], turn: number): number {
  let [low, high] = [0, chains.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((chains[middle] as Chain).turn < turn) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Drops from both ends the pairs that stand alone, except a telling one that opens or closes the session. */
function withoutStrays(pairs: Pair[], stored: readonly EventOutline[], messages: readonly Message[]): Pair[] {
  const adjoin = (a?: Pair, b?: Pair) =>
    a && b && b.message === a.message + 1 && !stored.slice(a.turn + 1, b.turn).some(isExpected);
  const isFirm = (pair: Pair, index: number) =>
    adjoin(pairs[index - 1], pair) ||
    adjoin(pair, pairs[index + 1]) ||
    (isAtEdge(pair, stored) && !messages[pair.message]?.isStock);
  return pairs.slice(pairs.findIndex(isFirm), pairs.findLastIndex(isFirm) + 1);
}

function isConvincing(pairs: Pair[], stored: readonly EventOutline[], messages: readonly Message[]): boolean {
  const [first, last] = [pairs[0], pairs.at(-1)];
  if (!first || !last || first === last) return false;
  const telling = pairs.filter(({ message }) => !messages[message]?.isStock).length;
  const isMostOf = (count: number) => pairs.length * 2 > count;
  if (pairs.length === stored.length) return telling > 0;
  if (telling >= conclusivePairs && isMostOf(last.message - first.message + 1)) return true;
  return (
    telling > 1 &&
    (isAtEdge(first, stored) || isAtEdge(last, stored) || pairs.length === messages.length) &&
    isMostOf(last.message + 1) &&
    isMostOf(stored.slice(first.turn, last.turn + 1).filter(isExpected).length)
  );
}

function isAtEdge({ turn }: Pair, stored: readonly EventOutline[]): boolean {
  return turn === 0 || turn === stored.length - 1;
}

/** Whether a caller would send it. It may never see the assistant's remarks between tool calls. */
function isExpected({ recorded, kind }: EventOutline): boolean {
  return recorded || kind === "user";
}
