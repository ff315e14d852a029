import { isContent } from "./clauses.ts";
import { kindNouns, kinds } from "./kinds.ts";
import { attributes, qualifiers, stem, synonyms } from "./lexicon.ts";
import type { Token } from "./tokens.ts";

export interface Term {
  /** The same for a word's inflections and common synonyms. */
  key: string;
  /** `topic` says what the claim is about, `relation` is its verb, and `detail` is any other word beside a value. */
  role: "topic" | "relation" | "value" | "detail";
  /** "word", "name", or what a number measures. */
  sort: string;
  kind?: string;
  qualifier?: string;
  attribute: boolean;
  /** The last word of its phrase, which the others modify. */
  head: boolean;
  /** The preposition that governs it, or "". */
  slot: string;
  /** A capitalised word as written, since stemming makes one of "Daniel" and "Danielle". */
  spelling?: string;
  /** Read into a verb that may mean something else: "moved to X" is usually, not always, about home. */
  guessed?: boolean;
  /** The name that a number follows, as in "Node 22". */
  label?: string;
  /** It has what the claim is about: the dog of "the dog's dose". */
  possessor?: boolean;
}

export const sameTerm = (a: Term, b: Term): boolean =>
  a.key === b.key && (!a.spelling || !b.spelling || a.spelling === b.spelling);

export interface Phrase {
  slot: string;
  tokens: Token[];
}

export function termOf(token: Token, role: Term["role"], slot = "", head = true): Term {
  const stemmed = token.measure ? token.word.replace(/days$/, "day") : stem(token.word);
  const synonym = synonyms.get(stemmed);
  const root = synonym ? stem(synonym) : stemmed;
  const attribute =
    token.tag === "word" && (head || token.word !== "home") ? attributes.get(stemmed) : undefined;
  const qualifier = token.measure === "day" ? "day" : role === "relation" ? undefined : qualifiers.get(root);
  const named =
    token.tag === "name" &&
    !(qualifier && (role !== "value" || qualifier !== "person")) &&
    !/^(?:api|ci|db|url|ui)$/.test(token.word);
  return {
    key: attribute ?? kindNouns.get(stemmed) ?? root,
    spelling:
      (named || token.capital) && !attribute && !synonym && role !== "relation"
        ? token.word.replace(/(?:s|ing)$/, "")
        : undefined,
    role,
    sort: token.measure ?? (named || (token.capital && role === "value") ? "name" : "word"),
    kind: kinds.get(token.word),
    qualifier,
    attribute: attribute !== undefined,
    head,
    slot,
  };
}

export function termsOf({ slot, tokens }: Phrase, role: Term["role"]): Term[] {
  return tokens.flatMap((token, index) => {
    if (!isContent(token)) return [];
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    const term = termOf(token, role, slot, !after || !isContent(after));
    if (after?.tag === "possessive") return { ...term, possessor: true };
    const labelled = token.measure === "count" && before && (before.tag === "name" || kinds.has(before.word));
    return labelled ? { ...term, label: termOf(before, role).key } : term;
  });
}

/** Cuts at prepositions, except inside a name such as "Bank of England". */
export function phrasesOf(tokens: readonly Token[]): Phrase[] {
  const phrases: Phrase[] = [{ slot: "", tokens: [] }];
  for (const [index, token] of tokens.entries()) {
    const inName = token.word === "of" && tokens[index - 1]?.tag === "name";
    const condition = token.tag === "word" && /^(?:when|whenever|while|if|unless)$/.test(token.word);
    if (condition) phrases.push({ slot: "when", tokens: [] });
    else if (token.tag === "preposition" && !inName && phrases.at(-1)?.slot !== "when") {
      phrases.push({ slot: token.word, tokens: [] });
    } else phrases.at(-1)?.tokens.push(token);
  }
  return phrases.filter((phrase) => phrase.tokens.some(isContent));
}
