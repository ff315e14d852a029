import type { MemoryRecord } from "../core/records.ts";
import { termsOf } from "../core/terms.ts";
import type { Candidate } from "../store/search.ts";
import { retractionGraceMs } from "./drafts.ts";

/** The share of a fact's words that one sentence must hold to be stating it. */
const statingShare = 0.7;

/** Tells which passages state a retracted fact: its evidence, and whatever said the same up to its retraction. */
export function statesRetracted(
  retracted: readonly MemoryRecord[],
): (passage: Pick<Candidate, "id" | "kind" | "text" | "start" | "at">) => boolean {
  const facts = retracted.map((memory) => ({ memory, terms: [...new Set(termsOf(memory.text))] }));
  return ({ id, kind, text, start, at = 0 }) => {
    if (kind === "document" || facts.length === 0) return false;
    const sentences = text.split(/(?<=[.!?])\s+|[。！？\n]/).map((sentence) => new Set(termsOf(sentence)));
    return facts.some(({ memory: { evidence, retractedAt = 0 }, terms }) => {
      const overlaps = ({ start: from = 0, end = Number.POSITIVE_INFINITY }): boolean =>
        from < start + text.length && end > start;
      if (evidence.some((cited) => cited.event === id && overlaps(cited))) return true;
      // Another memory is a fact of its own, and may differ in just the word that matters.
      const needed = kind === "memory" ? terms.length : Math.max(2, terms.length * statingShare);
      const until = retractedAt + (kind === "memory" ? 0 : retractionGraceMs);
      return (
        at <= until &&
        terms.length > 1 &&
        sentences.some((said) => terms.filter((term) => said.has(term)).length >= needed)
      );
    });
  };
}
