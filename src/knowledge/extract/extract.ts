import type { Statement, Turn } from "../statement.ts";
import { withDates } from "./dates.ts";
import { announcedIn, settledIn } from "./findings.ts";
import { mask, maxTurnChars, ownSentences, remarkChars } from "./prose.ts";
import { acceptedProposal } from "./references.ts";
import { type Found, statedIn } from "./sentence.ts";

export const maxStatements = 12;

const importanceOf: Readonly<Record<string, number>> = { decision: 0.8, preference: 0.7, commitment: 0.6 };

function toStatement({ text, type, start, end, explicit }: Found, turn: Turn): Statement {
  // A name such as `pg-boss` or `iOS` keeps its case.
  const sentence = withDates(text, turn.at, type).replace(/^[a-z](?=[a-z']*[ ,])/, (first) =>
    first.toUpperCase(),
  );
  return {
    text: `${turn.speaker && turn.role === "user" ? `${turn.speaker}: ` : ""}${sentence}${/[.!?]["”]$/.test(sentence) ? "" : "."}`,
    type,
    start,
    end,
    importance: explicit ? 0.9 : (importanceOf[type] ?? 0.5),
    confidence: explicit ? 0.9 : 0.7,
  };
}

function findAll({ role, text, previous }: Pick<Turn, "role" | "text" | "previous">): Found[] {
  if (role === "assistant") {
    const said = mask(text.slice(0, maxTurnChars));
    const settled = settledIn(said, previous);
    // Where the user's order gave the value, it is remembered in their words.
    const ordered = settled.length > 0 && findAll({ role: "user", text: previous ?? "" }).length > 0;
    return [...announcedIn(said), ...(ordered ? [] : settled)];
  }
  const accepted = acceptedProposal(text, previous);
  if (accepted) return [{ text: accepted, type: "decision", start: 0, end: text.length, explicit: false }];
  return ownSentences(text).flatMap((sentence, n, sentences) =>
    statedIn(sentence, sentences[n - 1], text.length <= remarkChars),
  );
}

/** What a turn says that is worth remembering, in the order said. */
export function extractStatements(turn: Turn): Statement[] {
  const distinct = new Map(findAll(turn).map((found) => [found.text.toLowerCase(), found]));
  return [...distinct.values()].slice(0, maxStatements).map((found) => toStatement(found, turn));
}
