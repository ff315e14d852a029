import { casual } from "chrono-node/en";
import { count, pastVerb, pattern, weekday } from "./words.ts";

const relative = new RegExp(
  pattern`\b(?:(?:the )?day (?:before yesterday|after tomorrow)|yesterday|today|tonight|tomorrow|last night
    |this (?:morning|afternoon|evening)|(?:last|next|this) (?:week(?:end)?|month|year)
    |(?:last|next|this|on|by|until) ${weekday}|${count} (?:day|week|month|year)s? ago|in ${count} (?:day|week|month|year)s?)
    \b(?!'s|,? \(?\d|,? (?:the \d|\w+ \d))`.source,
  "gi",
);

const inThePast = pattern`(?<!\b(?:is|are|am|be|gets?) )\b(?:${pastVerb}|was|were)\b(?! to\b(?<=(?:moved|pushed|changed|scheduled|postponed) to))`;

function resolve(phrase: string, at: Date, type: string, past: boolean): string | undefined {
  // "On Friday" in the present tense may be every Friday, and "in two weeks" in the past is a duration.
  const bareDay = /^(?:on|by|until) /i.test(phrase);
  if (bareDay && !past && !/^(?:by|until)/i.test(phrase) && type !== "commitment") return undefined;
  if (/few|several|couple/i.test(phrase) || (past && /^in /i.test(phrase))) return undefined;
  const asked = bareDay && past ? phrase.replace(/^\w+/, "last") : phrase.replace(/last night/i, "yesterday");
  const date = /^this week$/i.test(phrase)
    ? at
    : casual.parseDate(asked, at, { forwardDate: bareDay && !past });
  if (!date) return undefined;
  const day = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  if (/year/i.test(phrase)) return day.slice(0, 4);
  if (/month/i.test(phrase)) return day.slice(0, 7);
  return /week/i.test(phrase) ? `around ${day}` : day;
}

/** Adds the date after each relative one, as precisely as it was said, in the machine's time zone. */
export function withDates(text: string, at: number, type: string): string {
  const said = new Date(at);
  if (!(said.getFullYear() > 1970 && said.getFullYear() < 9000)) return text;
  const past = type !== "commitment" && inThePast.test(text);
  return text.replace(relative, (phrase: string, index: number) => {
    // "The last week of June" and "the next month" do not count from now.
    if (/\b(?:the|my|our|every) $/i.test(text.slice(0, index))) return phrase;
    const date = resolve(phrase, said, type, past);
    return date ? `${phrase} (${date})` : phrase;
  });
}
