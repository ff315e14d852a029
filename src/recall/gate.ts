// Whether a hit clearly matches a subject that someone named. What is told unasked has a stricter gate, in `context/`.
import type { Ranked, Thresholds } from "./rank.ts";

export function passesGate({ candidate, keywords, via }: Ranked, thresholds: Thresholds): boolean {
  if (via && passesGate(via, thresholds)) return true;
  const { coverage, phrases } = keywords;
  const subjectWords = keywords.words.filter((word) => !word.filler).length;
  const { similarity, kind } = candidate;
  if (kind === "read" || (kind !== "memory" && keywords.length < 2)) return false;
  // A long log or file holds many words by chance.
  if (kind === "command" || kind === "edit") return coverage >= 0.85 && (subjectWords >= 3 || phrases > 0);

  const byWords = coverage >= 0.99 || (subjectWords >= 2 && coverage >= (phrases > 0 ? 0.3 : 0.45));
  if (similarity === undefined) return byWords;
  if (similarity >= thresholds.strong) return true;
  // Between the two thresholds, the more that the words agree, the less the meaning has to.
  const needed = thresholds.strong - (thresholds.strong - thresholds.related) * Math.min(1, coverage / 0.4);
  return similarity >= needed || (byWords && coverage >= 0.6 && similarity >= thresholds.unrelated);
}
