import { uniqueBy } from "../core/collections.ts";
import { fillerWords } from "../core/stop-words.ts";
import { isFragment, isUnspaced, termsOf, termsOfToken, tokensOf } from "../core/terms.ts";
import { head, tail } from "../core/text.ts";

export interface QueryWord {
  /** As it was written, for saying why something matched. */
  label: string;
  term: string;
  /** For an identifier, the terms of its parts. */
  parts: readonly string[];
  /** It names no subject, like "please" or "remind". */
  filler: boolean;
}

export interface Query {
  /** What is embedded. */
  text: string;
  words: QueryWord[];
  /** Every distinct term of the words and their parts. */
  terms: string[];
}

/** A long prompt is a paste with the request before or after it. */
const endChars = 1500;
const maxWords = 40;

let fillerTerms: ReadonlySet<string> | undefined;

export function parseQuery(raw: string): Query {
  const text = raw.length > endChars * 2 ? `${head(raw, endChars)}\n${tail(raw, endChars)}` : raw;
  let words = uniqueBy(tokensOf(text).flatMap(wordsOfToken), (word) => word.term);
  if (words.length > maxWords) words = words.filter((word) => !word.filler);
  if (words.length > maxWords) words = [...words.slice(0, maxWords / 2), ...words.slice(-maxWords / 2)];
  return { text, words, terms: [...new Set(words.flatMap(({ term, parts }) => [term, ...parts]))] };
}

function wordsOfToken(token: string): QueryWord[] {
  fillerTerms ??= new Set(termsOf([...fillerWords].join(" ")));
  const terms = termsOfToken(token);
  if (isUnspaced(token))
    return terms.map((term) => ({ label: term, term, parts: [], filler: isFragment(term) }));
  const [term, ...parts] = terms;
  return term ? [{ label: token, term, parts, filler: fillerTerms.has(term) }] : [];
}

/** The query with these words taken as filler: they say when, not what. */
export function withoutPhrase(query: Query, phrase: string): Query {
  const terms = new Set(termsOf(phrase));
  return {
    ...query,
    words: query.words.map((word) => (terms.has(word.term) ? { ...word, filler: true } : word)),
  };
}
