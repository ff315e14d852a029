import { type Clause, classOf, clausesOf, isContent } from "./clauses.ts";
import { isClaim, serialOf } from "./entries.ts";
import { looksPast, opposites, plentiful, stem } from "./lexicon.ts";
import { partsOf, relationOf, upright, valuesOf } from "./roles.ts";
import { type Standing, standingOf, withoutWhen } from "./standing.ts";
import { type Term, termOf, termsOf } from "./terms.ts";
import { type Token, tokenise } from "./tokens.ts";

/** One thing that a statement says. "Moved from X to Y" makes two: Y, and not X. */
export interface Claim {
  terms: Term[];
  owner?: "self" | "team";
  /** The subject is the speaker, and not something of theirs. */
  firstPerson: boolean;
  /** It has no verb but "be", and nothing that it is said of. */
  fragment: boolean;
  /** It only comments on the claim before it: "…, it has good docs". */
  aside: boolean;
  standing: Standing;
  negated: boolean;
  /** It denies that something ever happened, which no change can make true. */
  never: boolean;
  /** It announces a change. */
  change: boolean;
  /** It adds to what was there: "also", "another". */
  additive: boolean;
  /** How many values its verb takes at once; `open` when the verb alone does not tell. */
  takes: "one" | "many" | "open";
  /** Its verb is in none of the known classes. */
  unknownVerb: boolean;
}

/** Statements are a sentence or two. Words past this are not judged. */
const MAX_CHARS = 600;
/** What is asked after a statement claims nothing. */
const closingRequest = /[,.!] (?:(?:can|could|would) you|(?:help|give|tell|show) me) [^.!?]*[.!?]?$/i;

const has = (tokens: readonly Token[], pattern: RegExp) =>
  tokens.some(({ word, tag }) => tag !== "name" && pattern.test(word));
const isSpeaker = ({ tag }: Token) => tag === "self" || tag === "team";

function takenBy({ verb, helpers, rest }: Clause, terms: readonly Term[], takenUp: boolean): Claim["takes"] {
  if (takenUp && !terms.some(({ attribute, slot }) => attribute || slot === "for")) return "many";
  if (terms.some((term) => plentiful.has(term.key) && term.role !== "topic" && !term.spelling)) return "many";
  if (terms.some((term) => term.attribute && term.role === "topic") && rest[0]?.tag === "definite")
    return "one";
  const action = classOf(verb);
  const passive = verb !== undefined && looksPast(verb.word) && helpers.some(({ tag }) => tag === "be");
  const activity = !action && !passive && has(helpers, /^(?:ha(?:s|ve)|am|are|will)$/) && verb !== undefined;
  const alongside = verb?.word.startsWith("work") && has(rest.slice(0, 1), /^(?:on|with)$/);
  if (action === "many" || activity || alongside) return "many";
  return (action === "link" && !passive) || verb?.word.startsWith("prefer") ? "open" : "one";
}

/** "Stopped drinking" and "started using" are about the second verb. */
function innermost(clause: Clause): Clause {
  const [next, ...rest] = clause.rest;
  const phase = classOf(clause.verb) === "end" || /^(?:start|beg[aiu]n)/.test(clause.verb?.word ?? "");
  return phase && next?.tag === "word" && next.word.endsWith("ing")
    ? { ...clause, verb: next, rest }
    : clause;
}

function claimsIn(given: Clause, earlier: Claim | undefined, text: string): Claim[] {
  const all = [...given.subject, ...given.helpers, ...given.rest];
  const outer = upright(given);
  const clause = innermost(outer);
  const root = stem(clause.verb?.word ?? "");
  // After "I changed dentists", whatever follows gives the new one.
  const explains =
    earlier?.change === true && !earlier.negated && earlier.terms.every(({ role }) => role !== "value");
  const verb = relationOf(clause);
  const relation = explains && !verb?.attribute ? undefined : verb;
  const change =
    clause !== outer ||
    /^(?:change|swap|end)$/.test(classOf(outer.verb) ?? "") ||
    (root === "join" && relation?.attribute === true) ||
    (root === "set" && clause.rest[0]?.tag !== "indefinite" && has(clause.rest, /^to$/)) ||
    has(all, /^(?:now|nolonger|anymore|instead|again|nowadays)$/) ||
    (has(all, /^new$/) && !has(clause.rest, /^(?:to|with|for)$/)) ||
    has(clause.subject, /^new$/) ||
    explains ||
    (earlier?.change === true && earlier.negated);
  const parts = partsOf(clause, change);
  const takenUp = clause !== outer && classOf(outer.verb) !== "end" && parts.left.length === 0;

  const unnamed = !clause.subject.some(isContent);
  const refersBack = unnamed && !clause.subject.some(isSpeaker);
  const topic = parts.topic.flatMap((phrase) => termsOf(phrase, "topic"));
  // In "the client moved their office", the office is someone else's.
  if (!unnamed && clause.rest[0]?.tag === "other" && topic[0])
    topic[0] = { ...topic[0], qualifier: "person" };
  const someone = clause.subject.find(({ tag }) => tag === "other");
  const changesIt = clause.rest[0]?.word === "it" && classOf(clause.verb) === "change";
  if (earlier && (refersBack || changesIt || (explains && unnamed))) {
    topic.push(...earlier.terms.filter((term) => term.role === "topic" && (!term.attribute || !relation)));
    // In "I renewed my passport, it expires in June", "it" is the object before.
    if (topic.length === 0 && clause.subject[0]?.word === "it" && earlier.standing === "event") {
      const object = earlier.terms.filter(({ role, slot }) => role === "value" && slot === "");
      topic.push(...object.map((term): Term => ({ ...term, role: "topic" })));
    }
  } else if (someone && someone.word !== "they")
    topic.push({ ...termOf(someone, "topic"), qualifier: "person" });
  if (relation) topic.push(relation);

  const values = valuesOf(parts.rest);
  const denials = [
    classOf(outer.verb) === "end" && !(parts.left.length > 0 && parts.rest.length > 0),
    [...clause.helpers, ...clause.rest.slice(0, 1)].some(({ tag }) => tag === "not"),
    opposites.has(root),
  ];
  const speaker = (clause.subject.length > 0 ? clause.subject : all).find(isSpeaker);
  const claim: Claim = {
    terms: [...topic, ...values],
    owner: speaker ? (speaker.tag as "self" | "team") : refersBack ? earlier?.owner : undefined,
    firstPerson: unnamed && (clause.subject.some(isSpeaker) || (earlier?.firstPerson ?? false)),
    fragment: refersBack && !earlier && !clause.verb,
    aside: refersBack && earlier !== undefined && clause.subject.length > 0,
    standing: standingOf(clause, text, change),
    negated: denials.filter(Boolean).length % 2 === 1,
    never: has(clause.helpers, /^never$/) && has(clause.helpers, /^ha(?:s|ve)$/),
    change,
    additive:
      has(all, /^(?:also|too|another|other|additional(?:ly)?|extra|alongside|besides)$/) ||
      /\bas well\b/.test(text),
    unknownVerb: clause.verb !== undefined && !classOf(clause.verb),
    takes: explains ? "one" : takenBy(clause, [...topic, ...values], takenUp),
  };
  if (parts.left.length === 0 || claim.negated) return [claim];
  return [claim, { ...claim, terms: [...topic, ...valuesOf(parts.left)], negated: true }];
}

export interface Reading {
  claims: Claim[];
  /** It says something of something, and is no bare phrase. */
  asserts: boolean;
  /** The number of the entry that it is about, as in "note 12". */
  serial?: string;
}

export function readingOf(statement: string): Reading {
  const text = statement.slice(0, MAX_CHARS).replace(closingRequest, "");
  const claims: Claim[] = [];
  const tokens = tokenise(withoutWhen(text));
  for (const clause of clausesOf(tokens)) claims.push(...claimsIn(clause, claims.at(-1), text));
  return { claims, asserts: isClaim(tokens), serial: serialOf(tokens) };
}
