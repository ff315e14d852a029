import { bytesPerToken } from "../../models/llm/budget.ts";

// A batch, its instructions and its reply fit a context of 8,000 tokens.
export const batchTurns = 8;
export const batchChars = 5000;
/** Only this much of a turn is read, from its start. */
export const turnChars = 3000;
export const beforeChars = 300;

/** For each turn: the words before it, and its share of the instructions, the reply and the call about relations. */
const overheadTokens = 250;

/** An estimate on the high side, since code and pasted text are counted and are not sent. */
export function estimateTokens({ turns, chars }: { turns: number; chars: number }): number {
  return Math.ceil(Math.min(chars, turns * turnChars) / bytesPerToken) + turns * overheadTokens;
}
