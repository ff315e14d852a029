import { byAgreement } from "./agreement.ts";
import {
  adverb,
  anyOf,
  changeVerb,
  month,
  orderVerb,
  pastVerb,
  pattern,
  period,
  season,
  weekday,
} from "./words.ts";

const place = anyOf("project repo repository codebase team company house machine laptop service");
const anchored = new RegExp(
  pattern`\b(?:this (?:past |coming )?(?:${period}|${season}|${weekday}|${month}|${place})|these days|^there(?='s| is| are)
    |(?:find|like|love|hate|prefer) it (?=when|if|\w+ (?:to|when))|(?:decided|agreed) that)\b`.source,
  "gi",
);
const pointsBack = pattern`^(?:\S+ ){0,4}(?:it|them|him|they|there|here|her$|that(?! (?:is|are|\w+s|I|we|have|don't|can|\w+ed)\b.))\b(?<!\b\w+s that|^the \w+ of \w+ that)
  |^(?:\S+ ){0,6}(?:this|these|those(?! (?:\S+ ){1,2}\w+s\b)|the same|the other|ones?$)\b|\b(?:this|these(?: ones)?)$`;
const aboutTheReply = pattern`^(?:\S+ ){0,7}(?:your(?! (?:answers|replies|responses))|ideas?|suggestions?|the sound of|recommendations|you (?:mentioned|suggested|said|gave))\b
  |^I (?:\w+ )?(?:like|love) (?:how|that|what|the way|the \w+$|the .* (?:ideas?|options?|tips?))\b`;

/** In "they moved my desk to the third floor", who did it does not matter. */
export const changedByOthers = pattern`^they(?:'ve| have)?(?: ${adverb})* (?:${changeVerb}|${pastVerb}) (?=(?:my|our|the) .+ to \S)`;

/** Whether a clause leans on something outside it, and so would mean nothing in a later session. */
export function dangles(clause: string): boolean {
  const text = clause
    .replace(changedByOthers, "")
    .replace(anchored, "then")
    .replace(/\bth(?:at|is) (?=\p{Lu}\w)/gu, "the ");
  return pointsBack.test(text) || aboutTheReply.test(text);
}

const pronoun = /^(?:(it|she|he|they)('s|'re)?|(her|his|its|their))(?= )/i;
const ownedThing =
  /\b(?:[Mm]y|[Oo]ur) (?:new |old |best |little |older |younger )?[a-z-]+(?: \p{Lu}\p{Ll}+)?/gu;
const leadingSubject =
  /^(?!I\b|We\b|It\b|Th(?:is|at|ere)\b)((?:[Tt]he|[Mm]y|[Oo]ur)(?: [\w-]+){1,3}?|\p{Lu}[\p{L}-]+(?: \p{Lu}[\p{L}-]+)?) (?:is|was|are|were|has|used to|moved|left|joined|changed)\b/u;

const soleObject = pattern`^(?:(?:can|could) you |please )?(?:${orderVerb}|about|regarding|as for|you know)(?: at)? 
  ((?:the|my|our)(?: (?!(?:for|to|in|on|and|with|of|please|again)\b)[\w'-]+){1,3})$`;
const ownObject = /^(?:I|[Ww]e)(?:'ve)?(?: just)? \w+ ((?:my|our)(?: [a-z-]+){1,2})$/;
const changedObject = pattern`(?<=^(?:I|we|they|let's)(?:'ve| have)?(?: ${adverb})* (?:${pastVerb}|move|switch|change) )it(?= (?:\w+ )?(?:to|from|with) )`;

/** The one thing that a clause is about: its subject, or all that follows an order's verb. */
function topicOf(clause: string): string | undefined {
  const named = leadingSubject.exec(clause)?.[1] ?? (soleObject.exec(clause) ?? ownObject.exec(clause))?.[1];
  return named ?? (/^(?:the|my|our) /i.test(clause) ? byAgreement(clause)?.subject : undefined);
}

/** Puts in place of a pronoun the one thing that the clause before is about. */
export function resolvePronoun(clause: string, before: string): string {
  if (changedObject.test(clause)) {
    const thing = topicOf(before)?.replace(/^(?:The|My|Our) /, (word) => word.toLowerCase());
    return clause.replace(changedObject, (it) => thing ?? it);
  }
  const [found, , verb, possessive] = pronoun.exec(clause) ?? [];
  if (!found || changedByOthers.test(clause)) return clause;
  const owned = before.match(ownedThing);
  const personal = !/^(?:it|they|their)/i.test(found);
  const name = topicOf(before) ?? (personal && owned?.length === 1 ? owned[0] : undefined);
  if (!name) return clause;
  const rest = clause.slice(found.length);
  if (possessive) return `${name}'s${rest}`;
  const spelt = verb === "'re" ? " are" : /^ (?:been|got|moved)\b/.test(rest) ? " has" : " is";
  return `${name}${verb ? spelt : ""}${rest}`;
}

const accepts = pattern`^(?:(?:yes|yeah|yep|ok(?:ay)?|sure|great|agreed|perfect|sounds good)[,.! ]*)*
  (?:(?:let's )?(?:go with|do|use) (?:that|it)|go ahead|please)?[.! ]*$`;
const proposes = pattern`(?:^|[.!?\n] *)(?:I(?:'d| would)? (?:recommend|suggest|propose)(?: that)?(?: we)?|(?:shall|should) we) 
  (?<verb>us(?:e|ing)|go(?:ing)? with|switch(?:ing)? to|adopt(?:ing)?) (?<choice>[^\n?,;:]{2,100}?)[.?]
  (?: +[^.?!\n]{1,40}\?)?\s*$`;

/** The choice that a bare "yes" agrees to, when the turn before ends by proposing exactly one. */
export function acceptedProposal(text: string, previous = ""): string | undefined {
  if (text.length > 60 || !text.trim() || !accepts.test(text.trim())) return undefined;
  const { verb, choice } = proposes.exec(previous.slice(-400))?.groups ?? {};
  if (!verb || !choice || /\bor\b/.test(choice) || dangles(choice)) return undefined;
  return `We decided to ${/^switch/i.test(verb) ? "switch to" : "use"} ${choice.replaceAll("**", "")}`;
}
