import { sum } from "../core/collections.ts";
import { termsOf } from "../core/terms.ts";
import { fitBytes, oneLine } from "../core/text.ts";
import type { Query } from "./query.ts";

export interface Sentence {
  text: string;
  /** The query's terms in it. */
  terms: string[];
}

export function sentencesOf(text: string, query: Query): Sentence[] {
  const wanted = new Set(query.words.flatMap((word) => (word.filler ? [] : [word.term, ...word.parts])));
  return text
    .split(/(?<=[.!?])\s+|(?<=[。！？])|\n+/)
    .flatMap((sentence) => oneLine(sentence).match(/.{1,240}(?:\s|$)|.{1,120}/gu) ?? [])
    .map((part) => ({ text: part.trim(), terms: termsOf(part).filter((term) => wanted.has(term)) }));
}

/** On one line, the run of whole sentences within the size that holds most of the query. */
export function excerpt(text: string, query: Query, maxBytes: number): string {
  const whole = oneLine(text);
  if (Buffer.byteLength(whole) <= maxBytes) return whole;

  const sentences = sentencesOf(text, query);
  const room = maxBytes - 2 * Buffer.byteLength("… ");
  let best = { start: 0, end: 1, score: -1 };
  sentences.forEach((first, start) => {
    let end = start + 1;
    const size = (upTo: number): number =>
      sum(sentences.slice(start, upTo), (each) => Buffer.byteLength(each.text) + 1);
    while (end < sentences.length && size(end + 1) <= room) end++;
    // The answer tends to follow the words that match, so a run is best begun at a match.
    const score =
      new Set(sentences.slice(start, end).flatMap(({ terms }) => terms)).size +
      (first.terms.length > 0 ? 0.5 : 0);
    if (score > best.score) best = { start, end, score };
  });
  const run = sentences.slice(best.start, best.end).map((sentence) => sentence.text);
  return fitBytes(
    [...(best.start > 0 ? ["…"] : []), ...run, ...(best.end < sentences.length ? ["…"] : [])].join(" "),
    maxBytes,
  );
}
