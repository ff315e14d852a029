import type { Statement, Turn } from "../statement.ts";

/** Raise it when the rules improve, so that `improve --redo` knows which turns to go over. */
export const extractorVersion = 1;

export function extractStatements(turn: Turn): Statement[] {
  if (turn.role !== "user") return [];
  return [...turn.text.matchAll(/\b(?:I|We) (?:decided|prefer|moved|use)\b[^.?!\n]+\./gi)].map((match) => ({
    text: match[0],
    type: "fact",
    start: match.index,
    end: match.index + match[0].length,
    importance: 0.5,
    confidence: 0.7,
  }));
}
