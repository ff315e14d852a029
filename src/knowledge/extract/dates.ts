import { casual } from "chrono-node/en";
import { count, pattern, weekday } from "./words.ts";

const relative = new RegExp(
  pattern`\b(?:(?:the )?day (?:before yesterday|after tomorrow)|yesterday|today|tonight|tomorrow|last night
    |this (?:morning|afternoon|evening)|(?:last|next|this) (?:week(?:end)?|month|year)
    |(?:last|next|this|on|by|until) ${weekday}|${count} (?:day|week|month|year)s? ago|in ${count} (?:day|week|month|year)s?)
    \b(?!'s|,? \(?\d|,? (?:the \d|\w+ \d))`.source,
  "gi",
);

function resolve(phrase: string, at: Date, type: string, past: boolean): string | undefined {
  // "On Friday" in the present tense may be every Friday, and "in two weeks" in the past is a duration.
  const bareDay = /^(?:on|by|until) /i.test(phrase);
  if (bareDay && !past && type !== "commitment") return undefined;
  if (/few|several|couple/i.test(phrase) || (past && /^in /i.test(phrase))) return undefined;
  const asked = bareDay && past ? phrase.replace(/^\w+/, "last") : phrase.replace(/last night/i, "yesterday");
  const date = casual.parseDate(asked, at, { forwardDate: bareDay && !past });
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
  const past =
    type !== "commitment" &&
    /\b(?:\w{2,}[^e\W]ed|was|were|went|got|had|took|saw|met|bought|quit|left|ran)\b/.test(text);
  return text.replace(relative, (phrase: string, index: number) => {
    // "The last week of June" and "the next month" do not count from now.
    if (/\b(?:the|my|our|every) $/i.test(text.slice(0, index))) return phrase;
    const date = resolve(phrase, said, type, past);
    return date ? `${phrase} (${date})` : phrase;
  });
}
