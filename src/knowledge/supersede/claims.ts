import { type Clause, classOf, clausesOf, isContent } from "./clauses.ts";
import { kinds } from "./kinds.ts";
import { looksPast, opposites, plentiful, stem } from "./lexicon.ts";
import { type Standing, standingOf, withoutWhen } from "./standing.ts";
import { type Phrase, phrasesOf, type Term, termOf, termsOf } from "./terms.ts";
import { type Token, tokenise } from "./tokens.ts";

/** One thing that a statement says. "Moved from X to Y" makes two: not X, and Y. */
export interface Claim {
  terms: Term[];
  keys: ReadonlySet<string>;
  owner?: "self" | "team";
  /** The subject is the speaker, and not something of theirs. */
  firstPerson: boolean;
  standing: Standing;
  negated: boolean;
  /** It announces a change. */
  change: boolean;
  /** It adds to what was there: "also", "another". */
  additive: boolean;
  /** How many values its verb takes at once; `open` when the verb alone does not tell. */
  takes: "one" | "many" | "open";
  /** Its words up to the value, which two claims share when one is the other with a new value. */
  frame: string;
}

/** Statements are a sentence or two. Words past this are not judged. */
const MAX_CHARS = 600;

const has = (tokens: readonly Token[], pattern: RegExp) =>
  tokens.some(({ word, tag }) => tag !== "name" && pattern.test(word));
const isHard = (token: Token) => token.tag === "name" || token.tag === "number" || kinds.has(token.word);
const word = (text: string): Token => ({ word: text, tag: "word" });

/** Puts what is described first: "Priya owns billing" and "Priya is my manager" give Priya as the value. */
function upright(clause: Clause): Clause {
  const { subject, verb, rest, helpers } = clause;
  const content = subject.filter(isContent);
  const named = content.length > 0 && content.every((token) => isHard(token) || token.capital);
  const passive = has(rest.slice(0, 1), /^by$/);
  const cut = rest.findIndex((token) => /^(?:from|instead)$/.test(token.word));
  const [described, tail] = cut < 0 ? [rest, []] : [rest.slice(0, cut), rest.slice(cut)];
  const owned = described.some(({ tag }) => tag === "self" || tag === "team");
  const value = subject.map((token): Token => (token.capital ? { ...token, tag: "name" } : token));
  if (classOf(verb) === "role") {
    if (passive) return { subject: [...subject, word("owner")], helpers, rest: rest.slice(1) };
    if (!named || rest[0]?.tag === "indefinite") return clause;
    return { subject: [...described, word("owner")], helpers, rest: [...value, ...tail] };
  }
  const definite =
    /^(?:definite|self|team)$/.test(rest[0]?.tag ?? "") && rest.find(isContent)?.tag === "word";
  const plain = subject.every((token) => isContent(token) || token.tag === "filler");
  if (!verb && named && plain && (definite || (owned && rest[0]?.tag !== "preposition"))) {
    return { subject: described, helpers, rest: [...value, ...tail] };
  }
  return clause;
}

/** What a verb says of its subject, where that depends on what follows it. */
function relationOf({ subject, verb, rest }: Clause, phrases: readonly Phrase[]): Token | undefined {
  if (!verb) return undefined;
  const root = stem(verb.word);
  const [first] = phrases;
  const slot = first?.slot ?? "";
  const named = first?.tokens.some((token) => token.tag === "name" && !kinds.has(token.word));
  if (root === "work" && slot === "as") return word("occupation");
  if (root === "work" && /^(?:at|for)$/.test(slot) && named) return word("employer");
  if (root === "join" && rest[0]?.tag === "name") return word("employer");
  if (root === "call" && looksPast(verb.word)) return word("name");
  const people = termsOf({ slot: "", tokens: subject }, "topic").every(
    (term) => term.qualifier === "person" || term.sort === "name",
  );
  const person = people || subject.some((token) => token.capital && subject.length === 1);
  if (/^(?:move|reloc|base|settl)$/.test(root) && /^(?:to|into|in|from)$/.test(slot) && named && person) {
    return { ...word("home"), capital: true };
  }
  if (root === "renam") return verb;
  const denied = opposites.get(root);
  if (denied) return denied === "us" ? undefined : word(denied);
  return /^(?:link|change|swap|end)$/.test(classOf(verb) ?? "") || /^(?:have|get|bui|start)$/.test(root)
    ? undefined
    : verb;
}

type Part = "topic" | "left" | "rest";

function partOf(
  phrase: Phrase,
  phrases: readonly Phrase[],
  { verb, subject }: Clause,
  change: boolean,
): Part {
  const { slot, tokens } = phrase;
  const action = classOf(verb);
  const index = phrases.indexOf(phrase);
  const target = phrases.findIndex((other) => /^(?:to|into|onto)$/.test(other.slot));
  if (slot === "instead" || (slot === "over" && verb?.word.startsWith("prefer"))) return "left";
  if (slot === "from" && (action === "change" || (change && index > 0))) return "left";
  const exchanged = phrases.findIndex((other) => /^(?:with|for|by)$/.test(other.slot));
  if (action === "swap" && exchanged >= 0 && index <= exchanged) return index < exchanged ? "left" : "rest";
  if (action === "end" && index <= exchanged && phrases[exchanged]?.tokens.some(isHard) && index > 0)
    return "rest";
  if (action === "end" && index === 0 && exchanged === 1 && phrases[1]?.tokens.some(isHard)) return "left";
  const acted = action === "change" || verb?.word === "set";
  if (acted && index < target && !(slot === "by")) return "topic";
  const others = phrases.filter((other) => other !== phrase);
  if (others.length === 0) return "rest";
  if (
    slot === "when" ||
    slot === "during" ||
    (index > 0 && /^(?:for|as)$/.test(slot) && tokens[0]?.tag !== "number")
  ) {
    return "topic";
  }
  const terms = termsOf(phrase, "topic");
  const habit =
    tokens.some((token) => token.word.endsWith("days") && token.measure === "day") || slot === "every";
  const scoped = terms.every((term) => term.qualifier && (term.qualifier !== "day" || (habit && !change)));
  if (slot !== "" && index > 0 && scoped) return "topic";
  const object = index === 0 && slot === "" && verb && !subject.some(isContent) && !tokens.some(isHard);
  return object && others.some((other) => other.tokens.some(isHard)) ? "topic" : "rest";
}

/** Names and numbers are the value where there are any, and otherwise the words are. */
function valuesOf(phrases: readonly Phrase[]): Term[] {
  const hard = phrases.some((phrase) => phrase.tokens.some(isHard));
  return phrases.flatMap((phrase, index) =>
    termsOf(phrase, "value").map((term): Term => {
      if (term.sort !== "word" || term.kind) return term;
      const introduces = phrases[index + 1]?.slot === "of";
      if (term.attribute && (hard || introduces)) return { ...term, role: "topic" };
      return hard || introduces ? { ...term, role: "detail" } : term;
    }),
  );
}

function claimsIn(given: Clause, earlier: Claim | undefined, text: string): Claim[] {
  let clause = upright(given);
  const all = [...given.subject, ...given.helpers, ...(given.verb ? [given.verb] : []), ...given.rest];
  let action = classOf(clause.verb);
  let ended = action === "end";
  let change =
    /^(?:change|swap|end)$/.test(action ?? "") ||
    has(all, /^(?:now|nolonger|anymore|new|instead|again|nowadays)$/);
  const [next, ...after] = clause.rest;
  if (next?.tag === "word" && next.word.endsWith("ing") && (ended || clause.verb?.word.startsWith("start"))) {
    clause = { ...clause, verb: next, rest: after };
    [action, change] = [classOf(next), true];
  }
  const phrases = phrasesOf(clause.rest);
  const parts: Record<Part, Phrase[]> = { topic: [], left: [], rest: [] };
  for (const phrase of phrases) parts[partOf(phrase, phrases, clause, change)].push(phrase);
  let subject = phrasesOf(clause.subject);
  if (action === "swap" && subject.length > 0 && parts.left.length === 0) {
    // "Y replaces X", or "X was replaced by Y".
    if (parts.rest[0]?.slot === "") [parts.left, parts.rest] = [parts.rest, subject];
    else parts.left = subject;
    subject = [];
  }
  if (parts.left.length > 0 && parts.rest.length > 0) ended = false;

  const relation = relationOf(clause, phrases);
  const refersBack =
    subject.length === 0 && !clause.subject.some(({ tag }) => tag === "self" || tag === "team");
  const topic = [...subject, ...parts.topic].flatMap((phrase) => termsOf(phrase, "topic"));
  if (refersBack && earlier)
    topic.push(...earlier.terms.filter((term) => term.role === "topic" && (!term.attribute || !relation)));
  else if (refersBack && clause.subject[0]?.tag === "other") {
    topic.push({ ...termOf(word(clause.subject[0].word), "topic"), qualifier: "person" });
  }
  if (relation) topic.push({ ...termOf(relation, "relation"), slot: relation.capital ? "guessed" : "" });

  const pronoun = (clause.subject.length > 0 ? clause.subject : all).find(
    ({ tag }) => tag === "self" || tag === "team",
  );
  const denials = [
    ended,
    clause.helpers.some(({ tag }) => tag === "not") || clause.rest[0]?.tag === "not",
    opposites.has(stem(clause.verb?.word ?? "")),
  ];
  const values = valuesOf(parts.rest);
  const plenty =
    [...topic, ...values].some((term) => plentiful.has(term.key) && term.role !== "topic") ||
    plentiful.has(relation?.word ?? "");
  const framed = all.findLastIndex(
    (token) => token.tag === "preposition" || token.tag === "be" || token === given.verb,
  );
  const firstValue = all.findIndex(
    (token, index) => index >= all.length - given.rest.length && isHard(token),
  );
  const base = {
    owner: pronoun ? (pronoun.tag as "self" | "team") : refersBack ? earlier?.owner : undefined,
    firstPerson:
      subject.length === 0 && (pronoun ? clause.subject.includes(pronoun) : (earlier?.firstPerson ?? false)),
    standing: standingOf(clause, text, change || (relation !== clause.verb && relation?.word === "employer")),
    change: change || (stem(clause.verb?.word ?? "") === "join" && relation?.word === "employer"),
    additive:
      has(all, /^(?:also|too|another|additional|additionally|extra|alongside|besides)$/) ||
      /\bas well\b/.test(text),
    takes:
      action === "many" || plenty
        ? "many"
        : action === "link" && !has(clause.helpers, /^(?:is|are|was|were)$/)
          ? "open"
          : "one",
    frame: all
      .slice(0, firstValue < 0 ? framed + 1 : firstValue)
      .filter((token) => token.tag !== "filler" && token.tag !== "definite")
      .map((token) => token.word)
      .join(" "),
  } as const;
  const claim = (terms: Term[], negated: boolean): Claim => ({
    ...base,
    terms,
    keys: new Set(terms.map(({ key }) => key)),
    negated,
  });
  const negated = denials.filter(Boolean).length % 2 === 1;
  const claims = [claim([...topic, ...values], negated)];
  if (parts.left.length > 0 && !negated) claims.push(claim([...topic, ...valuesOf(parts.left)], true));
  return claims;
}

export function claimsOf(statement: string): Claim[] {
  const text = statement.slice(0, MAX_CHARS);
  const claims: Claim[] = [];
  for (const clause of clausesOf(tokenise(withoutWhen(text))))
    claims.push(...claimsIn(clause, claims.at(-1), text));
  return claims;
}
