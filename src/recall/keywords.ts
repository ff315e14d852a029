// How well a passage's words answer a query's.
import { sum } from "../core/collections.ts";
import { termsOf } from "../core/terms.ts";
import type { Corpus } from "../store/search.ts";
import type { Query, QueryWord } from "./query.ts";

/** How often each of the query's terms occurs. Other forms of a word count as the word. */
export type Counts = ReadonlyMap<string, number>;

export interface KeywordMatch {
  /** BM25, as a share of what one mention of every word would score. */
  score: number;
  /** The share of the query's subject that the passage holds, from 0 to 1. */
  coverage: number;
  words: QueryWord[];
  /** How many pairs of the query's words stand together here too. */
  phrases: number;
  /** The passage's length, in terms. */
  length: number;
  counts: Counts;
}

/** Low, since in talk a second mention says little more than the first. */
const k1 = 0.8;
const b = 0.5;
const fillerWeight = 0.4;
/** The parts of an identifier, found apart, are weaker evidence than the whole. */
const partsWeight = 0.7;
const phraseWeight = 0.3;
/** In a small store every word looks rare or common by chance; imagined passages even that out. */
const smoothingPassages = 20;

/** BM25 of a text that is `relativeLength` times as long as the mean. */
export function bm25(
  query: Query,
  counts: Counts,
  relativeLength: number,
  rarityOf: (term: string) => number,
): number {
  const lengthNorm = k1 * (1 - b + b * relativeLength);
  const saturated = (term: string): number => {
    const count = counts.get(term) ?? 0;
    return (count * (k1 + 1)) / (count + lengthNorm);
  };
  return sum(query.words, (word) => weightOf(word, rarityOf) * strength(word, counts, saturated, rarityOf));
}

export function keywordMatcher(query: Query, corpus: Corpus) {
  const frequencyOf = (term: string): number => corpus.frequency.get(term) ?? 0;
  /** For each term that a passage may hold, the query's terms that it counts as. */
  const countsAs = new Map(
    query.words.flatMap(({ term, parts }) => [term, ...parts]).map((term) => [term, [term]]),
  );
  const frequency = new Map([...countsAs.keys()].map((term) => [term, frequencyOf(term)]));
  for (const { term, forms } of query.words) {
    for (const form of forms) countsAs.set(form, [...(countsAs.get(form) ?? []), term]);
    frequency.set(term, Math.min(corpus.passages, frequencyOf(term) + sum(forms, frequencyOf)));
  }
  const rarity = new Map(
    [...frequency].map(([term, count]) => [
      term,
      Math.log(1 + (corpus.passages + smoothingPassages - count) / (count + 1)),
    ]),
  );
  const rarityOf = (term: string): number => rarity.get(term) ?? 0;
  const subject = query.words.filter((word) => !word.filler);
  const totalWeight = sum(query.words, (word) => weightOf(word, rarityOf)) || 1;
  const subjectWeight = sum(subject, (word) => rarityOf(word.term)) || 1;
  const follows = new Map(subject.map((word, index) => [word.term, subject[index + 1]?.term]));

  /** The score that these counts would give a passage of this many terms. */
  const scoreOf = (counts: Counts, length: number): number =>
    bm25(query, counts, length / corpus.meanTerms, rarityOf) / totalWeight;

  function match(text: string): KeywordMatch {
    const terms = termsOf(text);
    const counts = new Map<string, number>();
    const phrases = new Set<string>();
    terms.forEach((found, index) => {
      const counted = countsAs.get(found);
      if (!counted) return;
      for (const term of counted) counts.set(term, (counts.get(term) ?? 0) + 1);
      if (index + 1 < terms.length && follows.get(found) === terms[index + 1]) phrases.add(found);
    });
    const presence = (word: QueryWord): number =>
      strength(word, counts, (term) => Number(counts.has(term)), rarityOf);
    return {
      score: scoreOf(counts, terms.length) + (phraseWeight * sum(phrases, rarityOf)) / totalWeight,
      coverage: sum(subject, (word) => rarityOf(word.term) * presence(word)) / subjectWeight,
      words: query.words.filter((word) => presence(word) > 0),
      phrases: phrases.size,
      length: terms.length,
      counts,
    };
  }

  return { match, scoreOf };
}

function weightOf({ term, filler }: QueryWord, rarityOf: (term: string) => number): number {
  return rarityOf(term) * (filler ? fillerWeight : 1);
}

function strength(
  { term, parts }: QueryWord,
  counts: Counts,
  measure: (term: string) => number,
  rarityOf: (term: string) => number,
): number {
  if (counts.has(term) || parts.length === 0) return measure(term);
  return (partsWeight * sum(parts, (part) => rarityOf(part) * measure(part))) / (sum(parts, rarityOf) || 1);
}
