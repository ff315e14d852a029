import type { Statement, Turn } from "../statement.ts";
import { withDates } from "./dates.ts";
import { announcedIn } from "./findings.ts";
import { mask, maxTurnChars, ownSentences, remarkChars } from "./prose.ts";
import { acceptedProposal } from "./references.ts";
import { type Found, statedIn } from "./sentence.ts";

/** Raise it when the rules improve, so that `improve --redo` knows which turns to go over. */
export const extractorVersion = 2;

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

function findAll({ role, text, previous }: Turn): Found[] {
  if (role === "assistant") return announcedIn(mask(text.slice(0, maxTurnChars)));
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
