import { type Clause, classOf } from "./clauses.ts";
import { looksPast, stem, stems } from "./lexicon.ts";

/** Whether a claim tells how things stand (`present`), or something else that cannot replace that. */
export type Standing = "present" | "planned" | "temporary" | "past" | "event";

const temporary =
  /\b(?:temporar(?:y|ily)|for (?:the (?:week|weekend|day|summer|month|moment|time being)|a (?:few|couple|week|month|while|bit)|today|tonight)|(?:just|only) (?:for )?(?:today|tonight|this|once)|this (?:time|once|week only)|today only|one-off|until|tonight|on (?:holiday|vacation))\b/i;
const fleeting = /\b(?:this (?:week|weekend)|today|tomorrow)\b/i;
const tentative =
  /\b(?:might|maybe|perhaps|possibly|someday|one day|eventually|(?:thinking|thought) (?:about|of)|considering|evaluating|plan(?:s|ning)? (?:to|on)|hop(?:e|es|ing) to|would (?:like|love) to|wants? to|intends? to|next (?:year|quarter|spring|summer|autumn|fall|winter))\b/;
const former =
  /\b(?:(?<!\b(?:is|are|am|be|was|get|got) )used to|back (?:in|when|then)|years ago|grew up|as a (?:child|kid|student)|when I was|formerly|originally|previously)\b/i;
/** Past tenses whose result lasts. */
const lasting = stems(
  "pick choose select decide settle go set die pin configure schedule enable disable adopt marry",
);

/** When a change happened says nothing of what changed. */
export function withoutWhen(text: string): string {
  return text
    .replace(/\s\((?:on |in |around |week of )?\d[^)]{3,20}\)/g, "")
    .replace(
      /\b(?:last (?:night|week(?:end)?|month|year|sprint|\w+day)|this (?:morning|week|month|year|sprint)|(?:a|an|\w+|a few) (?:day|week|month)s? ago|after all|in the end|at the moment|for good|as well|by the way)\b/gi,
      "",
    )
    .replace(/\bthis (?:term|season|semester)\b/gi, "now")
    .replace(" (reported by the assistant)", "")
    .replace(/^(?:after|since|following) (?:the|my|our) [\w-]+,? (?=I |we |my |our |the )/i, "now ")
    .replace(
      / (?:since|after) the (?:\w+ )?(?:move|reorg\w*|upgrade|migration|merger|switch|change)\b/,
      " now",
    )
    .replace(/^(?:as of|since|starting) [^,]{1,25},/i, "now")
    .replace(
      /(?<=ed (?:\S+ ){0,4}to [^,]{1,40}) (?:in|over) the (?:spring|summer|autumn|fall|winter|weekend)\b/,
      "",
    );
}

/** The "until" of a new end date, which is no passing exception. */
const newEnd = /(?<=\b(?:extended|postponed|delayed|renewed|pushed|runs|valid|lasts) (?:\S+ ){0,4})until\b/i;

export function standingOf({ helpers, verb, subject }: Clause, text: string, change: boolean): Standing {
  const helped = (pattern: RegExp) => helpers.some(({ word }) => pattern.test(word));
  const ongoing = verb?.word.endsWith("ing") ?? false;
  if (
    temporary.test(text.replace(newEnd, "to")) ||
    (fleeting.test(text) && (!change || ongoing) && !looksPast(verb?.word ?? ""))
  )
    return "temporary";
  if (tentative.test(text) || /^if\b/i.test(text) || helped(/^(?:could|would)$/)) return "planned";
  const ahead =
    helped(/^will$/) ||
    /\bgoing to (?:move|switch|migrate|change)/.test(text) ||
    (ongoing &&
      /\b(?:next \w+|soon|in (?:the )?(?:[A-Z][a-z]+|spring|summer|autumn|fall|winter))[.!]?$/.test(text));
  if (ahead && (classOf(verb) === "change" || /\b(?:next|going to|soon)\b/.test(text))) return "planned";
  const past = verb
    ? looksPast(verb.word) && !helped(/^(?:is|are|am|be|been|was|were)$/)
    : helped(/^(?:was|were)$/);
  if (
    former.test(text) &&
    (past || helped(/^(?:was|were)$/)) &&
    (classOf(verb) !== "change" || /\bgrew up\b/.test(text))
  )
    return "past";
  if (subject.some(({ word, tag }) => tag === "word" && /^(?:old|former|previous|ex)$/.test(word)))
    return "past";
  if (/\b(?:my|our) (?:last|previous|old) (?:job|company|team|place)\b/.test(text) && !change) return "past";
  if (!past && !helped(/^did$/)) return "present";
  if (!verb) return "past";
  return change || lasting.has(stem(verb.word)) || helped(/^ha(?:s|ve)$/) ? "present" : "event";
}
