import { asks, type Clause, clausesOf, forTheMoment, hedged } from "./clauses.ts";
import { directiveType, standingOrder } from "./directives.ts";
import { firstPersonType } from "./first-person.ts";
import type { Span } from "./prose.ts";
import { dangles, resolvePronoun } from "./references.ts";
import { thirdPersonType } from "./third-person.ts";
import { changed, dated, pattern, period, season, weekday } from "./words.ts";

export interface Found extends Span {
  type: string;
  /** The speaker asked for it to be remembered. */
  explicit: boolean;
}

const maxStatementChars = 300;

const unreal = pattern`^(?:(?:and|but|so|ok|okay|well),? )?(?:if|unless|what if|even if|in case|say|for (?:example|instance))\b
  |, (?:right|correct|no|yes|\w+n't (?:it|we|I|they|he|she))\?$|^(?:oh,? )(?:great|sure|wonderful|joy)\b|\bjust love (?:it )?(?:when|how)\b|🙄`;
const asksToRemember = /\b(?:remember|in mind|don't forget|for future reference)\b/i;
/** A phrase of time or scope before the subject: "Since May, ...", "For the job queue we ...". */
const setting = pattern`^(?:now|nowadays|these days|lately|recently|currently|usually|normally|yesterday|today|tomorrow|tonight
  |(?:last|next|this|every|most) (?:${period}|${season}|${weekday})s?|as of (?:\w+ ?){1,3}?(?=,)|as of \w+),? 
  |^(?:for|in|at|on|since|as|after|starting|due to|being|when|with|about|\w+ \w+ ago)\b[^,]{0,70}, (?!not )
  |^(?:(?:for|in|at|on|since|with|after|following) [^,]{2,70}?|\w+ \w+ ago) (?=(?:I|we|let's)\b)`;
const scope = pattern`^(?:for|in|at|on|since|as|after|starting|due to|being|when(?:ever)?|before|with|from now on|going forward|last|these days|now)\b[^,]{0,70}$`;
const role =
  /^as ((?:an?|someone who) (?!result|rule|user|first|start|matter|next|test|side|bonus|follow|last|reminder|quick)[^,]{3,120})$/i;
/** "I changed dentists" waits for the clause that names the new one. */
const bareChange = /\b(?:changed|switched|moved|swapped) [a-z]+$/;
const reason = /because|since|\bas\b/i;
const request = pattern`^(?:I|we)(?:'m|'re|'d|'ll|'ve| am| was)?(?: \w+)? (?:want|need|like to|love to|looking|trying|thinking|curious|appreciate)\b
  |\b(?:you|your|let's|let me|tell me|give me|help me|show me)\b`;

/** Function words of the languages that share "is", "was" or "we" with English. */
const foreignWord =
  / (?:de|het|een|van|niet|zijn|voor|naar|ik|mijn|der|das|ist|und|nicht|ich|que|la|el|nie|az|és|ons) [a-z]/;
const isForeign = (text: string) => foreignWord.test(text) && !/\b(?:the|my|our|of|and|to)\b/i.test(text);

function typeOf(text: string, volunteered: boolean): string | undefined {
  return directiveType(text) ?? firstPersonType(text, volunteered) ?? thirdPersonType(text, volunteered);
}

function judge(text: string, explicit: boolean, volunteered: boolean): string | undefined {
  const core = text.replace(setting, "");
  if (/^when /i.test(text) && !dangles(core) && directiveType(text)) return "preference";
  if (!text.includes(" ") || forTheMoment.test(text)) return undefined;
  if (explicit) return dangles(core) ? undefined : (typeOf(core, true) ?? "fact");
  if (asks.test(core) && !directiveType(core)) return undefined;
  if (hedged.test(text) || dangles(core)) return undefined;
  // The setting may hold the date or the change that makes the rest worth keeping.
  const type = typeOf(core === text ? text : `${core} ${text.slice(0, -core.length)}`.trim(), volunteered);
  return type ?? (standingOrder.test(text) && !/^(?:I|we|it|the)\b/i.test(core) ? "preference" : undefined);
}

/** Joins a phrase such as "For the queue," to the clause that it introduces. */
function withScopes(clauses: Clause[], sentence: Span): Clause[] {
  const joined: Clause[] = [];
  for (const clause of clauses) {
    const last = joined.at(-1);
    const introduces =
      last &&
      scope.test(last.text) &&
      !role.test(last.text) &&
      /^, +$/.test(clause.joint) &&
      !asks.test(clause.text);
    if (!introduces || /^now \w+ \w+/i.test(last.text)) joined.push(clause);
    else {
      const text = sentence.text.slice(last.start - sentence.start, clause.end - sentence.start);
      joined[joined.length - 1] = { ...last, text, end: clause.end };
    }
  }
  return joined;
}

/** Whether a clause that is no memory by itself completes the one before: a reason, or the other half of a change. */
function completes({ text, joint }: Clause): boolean {
  if (asks.test(text) || hedged.test(text) || request.test(text)) return false;
  return (
    reason.test(joint) || changed.test(text) || dated.test(text) || /^(?:not|never|except|only) /i.test(text)
  );
}

/** Where no clause asks, the question mark belongs to the whole sentence: "We use Redis?" */
function holdsQuestion({ text, opener }: Clause): boolean {
  return asks.test(text) || request.test(text) || /you|mention/i.test(opener);
}

/** The memories in one of a user's own sentences. */
export function statedIn(sentence: Span, before: Span | undefined, volunteered: boolean): Found[] {
  if (unreal.test(sentence.text) || isForeign(sentence.text)) return [];
  const clauses = withScopes(clausesOf(sentence), sentence);
  const question = /\?\W*$/.test(sentence.text);
  if (question && !clauses.some(holdsQuestion)) return [];
  const found: Found[] = [];
  let antecedent = before ? (clausesOf(before).at(-1)?.text ?? "") : "";
  let open: Found | undefined;
  for (const clause of clauses) {
    const explicit =
      asksToRemember.test(clause.joint.replace(/^\W+$/, "") + clause.opener) &&
      !/^do you/i.test(sentence.text);
    const text = resolvePronoun(clause.text, antecedent).replace(role, "I am $1");
    // What comes before the asking is stated: "Staging is on 8443, can you check it?"
    const inQuestion =
      question && !clauses.some((later) => later.start > clause.start && asks.test(later.text));
    const type =
      text.length > maxStatementChars ? undefined : judge(text, explicit, volunteered && !inQuestion);
    const joins =
      open &&
      clause.end - open.start <= maxStatementChars &&
      (!type ||
        /because/i.test(clause.joint) ||
        ((/but/i.test(clause.joint) || bareChange.test(open.text)) && changed.test(text)));
    if (open && joins && completes(clause)) {
      open.text += sentence.text.slice(open.end - sentence.start, clause.end - sentence.start);
      open.end = clause.end;
    } else if (type) {
      open = { text, type, start: clause.start, end: clause.end, explicit };
      found.push(open);
    } else {
      // A guess or a report governs what is joined to it: "I think we use Redis and we host it ourselves".
      if (
        hedged.test(text) &&
        !question &&
        !request.test(text) &&
        /\b(?:said|says|told|think|guess|heard|wish)\b/i.test(text)
      )
        break;
      open = undefined;
    }
    antecedent = text;
  }
  return found;
}
