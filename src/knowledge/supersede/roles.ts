import { type Clause, classOf, isContent } from "./clauses.ts";
import { kinds } from "./kinds.ts";
import { looksPast, opposites, stem, stems } from "./lexicon.ts";
import { type Phrase, phrasesOf, type Term, termOf, termsOf } from "./terms.ts";
import type { Token } from "./tokens.ts";

/** A clause's phrases, by what they do: say what it is about, name a value left behind, or give the value. */
export type Parts = Record<"topic" | "left" | "rest", Phrase[]>;

const isHard = (token: Token) => token.tag === "name" || token.tag === "number" || kinds.has(token.word);
const word = (text: string): Token => ({ word: text, tag: "word" });
const empty = stems("have get buy start");
/** Work that falls to one person or tool at a time. */
const duties =
  stems(`approve review handle organise organize audit authorise authorize sign coordinate administer
  supervise triage moderate clean supply power`);
const isDuty = (object: readonly Token[]) =>
  object.some(isContent) && !object.some(({ tag }) => tag === "indefinite" || tag === "preposition");

/** Puts what is described first: "Priya owns billing" and "Priya is my manager" give Priya as the value. */
export function upright(clause: Clause): Clause {
  const { subject, verb, rest, helpers } = clause;
  const content = subject.filter(isContent);
  const named = content.length > 0 && content.every((token) => isHard(token) || token.capital);
  const cut = rest.findIndex((token) => /^(?:from|instead)$/.test(token.word));
  const [described, tail] = cut < 0 ? [rest, []] : [rest.slice(0, cut), rest.slice(cut)];
  const value = [
    ...subject.map((token): Token => (token.capital ? { ...token, tag: "name" } : token)),
    ...tail,
  ];
  const opening = rest[0]?.tag ?? "";
  if (classOf(verb) === "role") {
    if (rest[0]?.word === "by") return { subject: [...subject, word("owner")], helpers, rest: rest.slice(1) };
    const roleless = !named || opening === "indefinite" || (verb && looksPast(verb.word));
    return roleless ? clause : { subject: [...described, word("owner")], helpers, rest: value };
  }
  // "Ingrid approves expenses" is read as "expenses are approved by Ingrid".
  if (named && verb && duties.has(stem(verb.word)) && verb.word.endsWith("s") && isDuty(described)) {
    return { subject: described, helpers, verb, rest: [{ word: "by", tag: "preposition" }, ...value] };
  }
  const post = /^(?:definite|self|team)$/.test(opening) || rest.some(({ tag }) => tag === "possessive");
  const common =
    rest[0]?.word === "on-call" ||
    (post && opening !== "preposition" && rest.some(({ tag }) => tag === "word"));
  const bare = subject.every(
    (token, index) => isContent(token) || token.tag === "filler" || (index === 0 && token.tag === "and"),
  );
  return !verb && named && bare && common ? { subject: described, helpers, rest: value } : clause;
}

/** What a verb says of its subject. Light verbs and verbs of change say nothing of their own. */
export function relationOf({ subject, verb, rest }: Clause): Term | undefined {
  if (!verb) return undefined;
  const root = stem(verb.word);
  const [first] = phrasesOf(rest);
  const slot = first?.slot ?? "";
  // A word with no article may be a name typed in lower case.
  const named = first?.tokens.some(
    (token) =>
      (token.tag === "name" || (token.tag === "word" && first.tokens.length === 1)) && !kinds.has(token.word),
  );
  const as = (name: string) => termOf(word(name), "relation");
  if ((root === "work" && slot === "as") || root === "promot") return as("occupation");
  const workplace = named || /^(?:in)?definite$/.test(first?.tokens[0]?.tag ?? "");
  if (root === "work" && /^(?:at|for)$/.test(slot) && workplace) return as("employer");
  if (root === "join" && rest[0]?.tag === "name") return as("employer");
  if (root === "renam" || (root === "call" && looksPast(verb.word))) return as("name");
  if (
    root === "live" ||
    (/^(?:move|reloc|base|settl)$/.test(root) && /^(?:to|into|in|from)$/.test(slot) && named)
  ) {
    const people = subject.every(
      (token) =>
        !isContent(token) ||
        (token.capital && !/[^aeiou]s$/.test(token.word)) ||
        token.tag === "name" ||
        termOf(token, "topic").qualifier === "person",
    );
    return people ? { ...as("home"), guessed: root !== "base" && root !== "live" } : undefined;
  }
  const denied = opposites.get(root);
  if (denied) return denied === "us" ? undefined : as(denied);
  const light = /^(?:link|change|swap|end|role)$/.test(classOf(verb) ?? "") || empty.has(root);
  return light ? undefined : termOf(verb, "relation");
}

/** The part played by a phrase after a verb of change, where the preposition decides it. */
function partInChange(index: number, phrases: readonly Phrase[], { verb }: Clause): keyof Parts | undefined {
  const action = classOf(verb);
  const slot = phrases[index]?.slot;
  const exchanged = phrases.findIndex((other) => /^(?:with|for|by)$/.test(other.slot));
  const successor =
    action === "swap" || (action === "end" && exchanged > 0 && phrases[exchanged]?.tokens.some(isHard));
  if (successor && index <= exchanged) return index < exchanged ? "left" : "rest";
  if (action !== "change" && action !== "swap" && verb?.word !== "set") return undefined;
  if (slot === "from") return "left";
  // "I changed banks" names what changed, and no value.
  if (phrases.length === 1 && slot === "" && !phrases[0]?.tokens.some(isHard)) return "topic";
  const target = phrases.findLastIndex((other) => /^(?:to|into|onto|until)$/.test(other.slot));
  return index < target && slot !== "by" ? "topic" : undefined;
}

function partOf(phrase: Phrase, phrases: readonly Phrase[], clause: Clause, change: boolean): keyof Parts {
  const { slot, tokens } = phrase;
  const index = phrases.indexOf(phrase);
  if (slot === "instead" || (slot === "over" && clause.verb?.word.startsWith("prefer"))) return "left";
  const decided = partInChange(index, phrases, clause);
  if (decided) return decided;
  if (slot === "from" && change && index > 0 && !clause.verb) return "left";
  if (phrases.length === 1) return "rest";
  const adjective = !clause.verb && index === 1 && !phrases[0]?.tokens.some(isHard) && tokens.some(isHard);
  const purpose = index > 0 && /^(?:for|as)$/.test(slot) && tokens[0]?.tag !== "number" && !adjective;
  if (purpose || slot === "when" || slot === "during") return "topic";
  if (
    phrases.slice(0, index).some((other, at) => at > 0 && other.slot === "for") &&
    (slot === "in" || (slot === "to" && !classOf(clause.verb)?.match(/change|swap/)))
  )
    return "topic";
  // In "standup is at 9 on Mondays" the day picks out one standup. With no other value, it is the value.
  const valued = phrases.some((other) => other !== phrase && other.tokens.some(isHard));
  const habit = !change && (slot === "every" || (valued && tokens.some(({ word }) => /.days$/.test(word))));
  const scoped = termsOf(phrase, "topic").every(
    ({ qualifier }) => qualifier && (qualifier !== "day" || habit),
  );
  if (slot !== "" && index > 0 && scoped) return "topic";
  const object =
    index === 0 && slot === "" && clause.verb && !clause.subject.some(isContent) && !tokens.some(isHard);
  const purposeAt = clause.verb?.word.startsWith("prefer")
    ? phrases.findIndex((other) => other.slot === "for")
    : -1;
  const candidates = purposeAt > 0 ? phrases.slice(0, purposeAt) : phrases;
  return object && candidates.some((other) => other.tokens.some(isHard)) ? "topic" : "rest";
}

export function partsOf(clause: Clause, change: boolean): Parts {
  const all = phrasesOf(clause.rest);
  // In "switched to X on May 5", the date is when it changed.
  const dated = ({ slot, tokens }: Phrase) =>
    /^(?:on|in)$/.test(slot) && tokens.every(({ measure }) => measure === "date");
  const phrases = all.filter(
    (phrase, index) => !(index > 0 && change && looksPast(clause.verb?.word ?? "") && dated(phrase)),
  );
  const subject = phrasesOf(clause.subject);
  const parts: Parts = { topic: [], left: [], rest: [] };
  for (const phrase of phrases) parts[partOf(phrase, phrases, clause, change)].push(phrase);
  const action = classOf(clause.verb);
  if (action === "swap" && subject.length > 0 && parts.left.length === 0) {
    // "Y replaces X", or "X was replaced by Y".
    return parts.rest[0]?.slot === ""
      ? { ...parts, left: parts.rest, rest: subject }
      : { ...parts, left: subject };
  }
  // Who made a change is not what changed, unless it is something of their own.
  const [object] = parts.topic;
  const agent =
    action === "change" && object?.slot === "" && !object.tokens.some(({ tag }) => tag === "other");
  return agent ? parts : { ...parts, topic: [...subject, ...parts.topic] };
}

/** Names and numbers are the value where there are any, and otherwise the words are. */
export function valuesOf(phrases: readonly Phrase[]): Term[] {
  const hard = phrases.some((phrase) => phrase.tokens.some(isHard));
  return phrases.flatMap((phrase, index) =>
    termsOf(phrase, "value").map((term): Term => {
      const besideValue = hard || phrases[index + 1]?.slot === "of";
      if (term.sort !== "word" || term.kind || !besideValue) return term;
      return { ...term, role: term.attribute ? "topic" : "detail" };
    }),
  );
}
