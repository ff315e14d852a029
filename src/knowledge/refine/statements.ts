// Asks the LLM what a batch of turns states, and keeps what they can be shown to.
import { z } from "zod";
import { uniqueBy } from "../../core/collections.ts";
import { textKey } from "../../core/ids.ts";
import { termsOf } from "../../core/terms.ts";
import { oneLine } from "../../core/text.ts";
import type { Llm } from "../../models/llm/llm.ts";
import { withDates } from "../extract/dates.ts";
import { maxStatements } from "../extract/extract.ts";
import type { Statement, Turn } from "../statement.ts";
import { meaningOf, overlap, type Source, supportFor } from "./support.ts";

export interface Passage extends Source {
  turn: Turn;
}

const maxStatementChars = 400;
const maxQuoteChars = 1000;

const importanceOf = {
  decision: 0.8,
  preference: 0.7,
  commitment: 0.6,
  fact: 0.5,
  pattern: 0.5,
  insight: 0.5,
};
const types = Object.keys(importanceOf) as (keyof typeof importanceOf)[];

const instructions = `Each turn is something that a user said. "before" is what their assistant had just said: use it only to tell what the user refers to.
List what the user stated that will still be worth knowing in a month: decisions, preferences, commitments, and facts about them, their life and their projects.
Leave out requests, questions, guesses and the work in hand. Most turns state nothing.
Reply with an object whose "statements" is a list of objects with these fields:
- turn: the turn's id, such as "T2".
- quote: the user's words that state it, copied exactly from that turn's text.
- text: one short sentence that makes sense alone, in the user's own voice, words and language. Replace words such as "it" with what they mean. Keep names, numbers and dates as they were said.
- type: ${types.join(", ")}.`;

// The quotation comes first, so that a model writes the statement from it.
const schema = z.object({
  statements: z.array(
    z.object({ turn: z.string(), quote: z.string(), text: z.string(), type: z.enum(types).catch("fact") }),
  ),
});

export const spokenText = ({ sentences }: Source): string => sentences.map(({ text }) => text).join(" ");

/** The supported statements of each passage, and how many claims were not. */
export async function askForStatements(
  llm: Llm,
  passages: readonly Passage[],
): Promise<{ statements: Statement[][]; rejected: number }> {
  const turns = passages.map((passage, index) => ({
    id: `T${index + 1}`,
    before: passage.before,
    text: spokenText(passage),
  }));
  const reply = await llm.complete(
    { instructions, data: { turns }, schema, maxOutputTokens: 2000 },
    { background: true },
  );
  const statements = passages.map((passage, index) =>
    reply.statements
      .filter((claim) => claim.turn.trim().toUpperCase() === turns[index]?.id)
      .slice(0, maxStatements)
      .flatMap((claim) => verified(claim, passage) ?? []),
  );
  return { statements, rejected: reply.statements.length - statements.flat().length };
}

function verified(
  claim: z.output<typeof schema>["statements"][number],
  passage: Passage,
): Statement | undefined {
  if (claim.text.length > maxStatementChars || claim.quote.length > maxQuoteChars) return undefined;
  const { type, quote } = claim;
  const { at, speaker } = passage.turn;
  const text = oneLine(claim.text);
  const span = supportFor(text, quote, passage);
  if (!span) return undefined;
  // Dates are worked out here, as models are poor at it.
  const dated = withDates(text, at, type);
  return {
    text: speaker ? `${speaker}: ${dated}` : dated,
    type,
    ...span,
    importance: importanceOf[type],
    confidence: 0.7,
  };
}

/**
 * The LLM only ever adds. Its statement takes the place of the rules' when it says all that theirs does and more,
 * and is dropped when it is theirs in other words.
 */
export function combined(
  passage: Passage,
  byRules: readonly Statement[],
  byLlm: readonly Statement[],
): Statement[] {
  const said = new Set(termsOf(`${spokenText(passage)}\n${passage.before ?? ""}`));
  const adds = (ours: Statement, theirs: Statement) => {
    const known = new Set(termsOf(theirs.text));
    return [...meaningOf(ours.text)].some((term) => said.has(term) && !known.has(term));
  };
  const covers = (ours: Statement, theirs: Statement) => {
    const known = new Set(termsOf(ours.text));
    return overlap(ours, theirs) && termsOf(theirs.text).every((term) => known.has(term));
  };
  const added: Statement[] = [];
  for (const ours of byLlm) {
    if ([...byRules, ...added].some((other) => overlap(ours, other) && !adds(ours, other))) continue;
    const covered = byRules.filter((theirs) => covers(ours, theirs));
    // One sentence in place of two would tie together facts that change apart.
    if (covered.length <= 1) added.push({ ...(covered[0] ?? ours), text: ours.text });
  }
  const kept = byRules.filter((theirs) => !added.some((ours) => covers(ours, theirs)));
  return uniqueBy([...kept, ...added], ({ text }) => textKey(text));
}
