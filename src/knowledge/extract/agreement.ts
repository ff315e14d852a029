// Finds a clause's verb by its agreement with the subject, so that no list has to know the verb.
import { adverb, anyOf, changed, orderVerb, pastVerb, pattern, recurring } from "./words.ts";

export interface Predication {
  subject: string;
  verb: string;
  rest: string;
}

const maxSubjectWords = 7;

const determiner = anyOf(
  "the my our an? all each every both some any no this that these those his her their",
);
const preposition =
  anyOf(`in on at to for from with by of as into onto via through under over about per during
  before after until within without between across than like`);
const grammatical = pattern`^(?:${determiner}|${preposition}|${adverb}|${anyOf(`and or not up down out off too very
  please thanks yes plus vs versus sometimes afterwards towards perhaps besides there here again first`)})$`;
const isAdverb = pattern`^(?:${adverb}|\w{3,}(?<!fami|supp|assemb)ly)$`;
const modal = /^(?:should|would|could|can|may|might|shall)\b/;
const endsInS = /[^siu'\W]s$|^\p{Lu}{2,}s$/u;
const plural = /^(?:people|children|staff|team)$/i;
const past = pattern`^${pastVerb}$`;
const opensOrder = pattern`^${orderVerb}$`;
const opensPhrase = pattern`^${preposition}\b`;
const definite = /^(?:the|my|our|all|each|every|this) |^\S+'s /i;

const english = pattern`\b(?!a\b|no\b)(?:${determiner}|${preposition}|${adverb}|and|not)\b|\d`;

/** Where the verb is unknown, the small words of a longer clause must show that it is English. */
export const readsAsEnglish = (clause: string): boolean =>
  clause.split(" ").length < 5 || english.test(clause) || / a [a-z]/.test(clause);

function agrees(subject: string[], verb: string): boolean {
  if (past.test(verb)) return true;
  const phraseAt = subject.findIndex((word) => opensPhrase.test(word));
  const head = subject.at(phraseAt > 0 ? phraseAt - 1 : -1) ?? "";
  if (endsInS.test(verb)) return !endsInS.test(head) || /^\p{Lu}/u.test(head);
  return !/.{3}ing$/.test(verb) && (endsInS.test(head) || plural.test(head) || subject.includes("and"));
}

/** The subject, verb and remainder of a clause in a simple tense, if it has all three. */
export function byAgreement(clause: string): Predication | undefined {
  const words = clause.split(/ +/);
  // "Sort rows by date" has the shape of "Noor writes in Go".
  if (opensOrder.test(words[0] ?? "") || !readsAsEnglish(clause)) return undefined;
  for (const [index, verb] of words
    .slice(0, -1)
    .slice(0, maxSubjectWords + 1)
    .entries()) {
    if (index === 0 || !/^[a-z][a-z-]+$/.test(verb) || grammatical.test(verb)) continue;
    const subject = words.slice(0, index);
    while (subject.length > 1 && isAdverb.test(subject.at(-1) ?? "")) subject.pop();
    const last = subject.at(-1) ?? "";
    if (grammatical.test(last) || /'s$|[,:]$/.test(last) || !agrees(subject, verb)) continue;
    const rest = words.slice(index + 1).join(" ");
    if (modal.test(verb)) return undefined;
    if (modal.test(rest) || /^\w+[^e\W]ed(?: now|,|$)/.test(rest)) continue;
    // "Unit tests for the parser" is a heading and "Deploy changes to staging" an order, unless they give a time.
    const noun =
      !definite.test(clause) && endsInS.test(verb) && (opensPhrase.test(rest) || /^(?:and|or) /.test(rest));
    const timed =
      !/^(?:for|of|and|or) /.test(rest) &&
      (/\d|noon|midnight/.test(rest) || recurring.test(rest) || changed.test(clause));
    if (!noun || timed) return { subject: subject.join(" "), verb, rest };
  }
  return undefined;
}
