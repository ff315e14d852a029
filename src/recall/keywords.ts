// How well a passage's words answer a query's.
import { sum } from "../core/collections.ts";
import { termsOf } from "../core/terms.ts";
import type { Corpus } from "../store/search.ts";
import type { Query, QueryWord } from "./query.ts";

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
}

const k1 = 1.2;
const b = 0.5;
const fillerWeight = 0.3;
/** The parts of an identifier, found apart, are weaker evidence than the whole. */
const partsWeight = 0.7;
const phraseWeight = 0.2;
/** In a small store every word looks rare or common by chance; imagined passages even that out. */
const smoothingPassages = 20;

export function keywordMatcher(query: Query, corpus: Corpus): (text: string) => KeywordMatch {
  const rarity = new Map(
    query.terms.map((term) => {
      const frequency = corpus.frequency.get(term) ?? 0;
      return [term, Math.log(1 + (corpus.passages + smoothingPassages - frequency) / (frequency + 1))];
    }),
  );
  const rarityOf = (term: string): number => rarity.get(term) ?? 0;
  const weightOf = (word: QueryWord): number => rarityOf(word.term) * (word.filler ? fillerWeight : 1);
  const subject = query.words.filter((word) => !word.filler);
  const totalWeight = sum(query.words, weightOf) || 1;
  const subjectWeight = sum(subject, weightOf) || 1;
  const follows = new Map(subject.map((word, index) => [word.term, subject[index + 1]?.term]));

  return (text) => {
    const terms = termsOf(text);
    const counts = new Map<string, number>();
    const phrases = new Set<string>();
    terms.forEach((term, index) => {
      if (!rarity.has(term)) return;
      counts.set(term, (counts.get(term) ?? 0) + 1);
      if (index + 1 < terms.length && follows.get(term) === terms[index + 1]) phrases.add(term);
    });
    const lengthNorm = k1 * (1 - b + (b * terms.length) / corpus.meanTerms);
    const saturated = (term: string): number => {
      const count = counts.get(term) ?? 0;
      return (count * (k1 + 1)) / (count + lengthNorm);
    };
    const strength = ({ term, parts }: QueryWord, measure: (term: string) => number): number =>
      counts.has(term) || parts.length === 0
        ? measure(term)
        : (partsWeight * sum(parts, (part) => rarityOf(part) * measure(part))) / (sum(parts, rarityOf) || 1);
    const presence = (word: QueryWord): number => strength(word, (term) => Number(counts.has(term)));

    const bm25 = sum(query.words, (word) => weightOf(word) * strength(word, saturated));
    return {
      score: (bm25 + phraseWeight * sum(phrases, rarityOf)) / totalWeight,
      coverage: sum(subject, (word) => weightOf(word) * presence(word)) / subjectWeight,
      words: query.words.filter((word) => presence(word) > 0),
      phrases: phrases.size,
      length: terms.length,
    };
  };
}
