import { sum } from "../core/collections.ts";
import { termsOf } from "../core/terms.ts";
import { fitBytes, oneLine } from "../core/text.ts";
import type { Query } from "./query.ts";

export interface Sentence {
  text: string;
  /** The query's terms in it. */
  terms: string[];
}

const gap = "…";

export function sentencesOf(text: string, query: Query): Sentence[] {
  const wanted = new Set(query.words.flatMap((word) => (word.filler ? [] : [word.term, ...word.parts])));
  return splitSentences(text).map((part) => ({
    text: part,
    terms: termsOf(part).filter((term) => wanted.has(term)),
  }));
}

export function splitSentences(text: string): string[] {
  return text
    .split(/(?<=[.!?])(?<!^\s*\d+\.)\s+|(?<=[。！？])|\n+/m)
    .flatMap((sentence) => oneLine(sentence).match(/.{1,240}(?:\s|$)|.{1,120}/gu) ?? [])
    .map((part) => part.trim());
}

/** Without the Markdown that costs bytes and says nothing: fences, heading marks, bold, and links' local targets. */
export function plain(text: string): string {
  return text
    .replace(/^[ \t]*(?:```\w*|-{3,})[ \t]*$|^#{2,6} /gm, "")
    .replace(/\[([^[\]\n]{1,200})\]\((?!https?:)[^()\s]{1,400}\)/g, "$1")
    .replace(/(?<![\w/*])\*\*(?=[^\s/])([^*\n]{1,200})\*\*/g, "$1");
}

/** On one line, the run of whole sentences within the size that holds most of the query. */
export function excerpt(text: string, query: Query, maxBytes: number): string {
  const whole = oneLine(text);
  if (Buffer.byteLength(whole) <= maxBytes) return whole;

  const sentences = sentencesOf(text, query);
  const sizes = sentences.map((sentence) => Buffer.byteLength(sentence.text) + 1);
  const mentions = new Map<string, number>();
  for (const { terms } of sentences)
    for (const term of terms) mentions.set(term, (mentions.get(term) ?? 0) + 1);
  // A word that runs all through the text does not tell one part of it from another.
  const weigh = (run: readonly Sentence[]): number =>
    sum(new Set(run.flatMap(({ terms }) => terms)), (term) => (mentions.get(term) ?? 1) ** -0.25);

  const room = maxBytes - 2 * Buffer.byteLength(`${gap} `);
  let best = { start: 0, end: 1, score: -1 };
  sentences.forEach((first, start) => {
    let end = start + 1;
    let size = sizes[start] ?? 0;
    while (end < sentences.length && size + (sizes[end] ?? 0) <= room) size += sizes[end++] ?? 0;
    // The answer tends to follow the words that match, so a run is best begun at a match.
    const score = weigh(sentences.slice(start, end)) + weigh([first]) / 2;
    if (score > best.score) best = { start, end, score };
  });
  // Room that is left at the text's end goes to what leads up to the run.
  let { start } = best;
  while (start > 0 && best.end === sentences.length && sum(sizes.slice(start - 1), Number) <= room) start--;
  const rest = sentences.slice(start, best.end + 1).map((sentence) => sentence.text);
  const more = best.end + 1 < sentences.length ? [gap] : [];
  return fitBytes([...(start > 0 ? [gap] : []), ...rest, ...more].join(" "), maxBytes);
}
