import { uniqueBy } from "../core/collections.ts";
import { type PassageKind, type Place, withHeadings } from "../core/records.ts";
import type { Standing } from "../knowledge/standing.ts";
import type { EmbeddingModel } from "../models/catalog.ts";
import type { Candidate, SearchResult } from "../store/search.ts";
import { type KeywordMatch, keywordMatcher } from "./keywords.ts";
import type { Query } from "./query.ts";
import type { TimeWindow } from "./time-window.ts";

export type Thresholds = EmbeddingModel["similarity"];

export interface Ranked {
  candidate: Candidate;
  keywords: KeywordMatch;
  sameProject: boolean;
  /** The question's words for the time that it falls in. */
  during?: string;
  score: number;
  /** How the graph led here, from the question or a better hit. */
  path?: string[];
  standing?: Standing;
  /** The outdated hit that this one takes the place of. */
  via?: Ranked;
}

export interface RankOptions {
  now: number;
  place?: Place;
  window?: TimeWindow;
  thresholds: Thresholds;
  /** Score by meaning alone. */
  semantic?: boolean;
}

/** What someone chose to say or keep outranks what a tool printed. */
const kindWeights: Record<PassageKind, number> = {
  memory: 1,
  user: 1,
  assistant: 1,
  document: 1,
  command: 0.8,
  edit: 0.7,
  read: 0.6,
  summary: 0,
};
const keywordShare = 0.55;
const sameProjectBoost = 1.2;
const windowBoost = 1.4;
/** Enough to settle near ties. Old is not wrong. */
const recencyBoost = 0.03;
const recencyHalfLifeMs = 90 * 86_400_000;

/** Scores the first candidates found, and gives a way to score any found later on the same scale. */
export function scoring(query: Query, found: SearchResult, options: RankOptions) {
  const { now, place, window, thresholds } = options;
  const match = keywordMatcher(query, found.corpus);
  const matchOf = (candidate: Candidate): KeywordMatch => match(withHeadings(candidate, candidate.text));
  const matches = found.candidates.map(matchOf);
  // Against the best match, but a weak best is not made to look strong.
  const keywordScale = matches.reduce((best, { score }) => Math.max(best, score), 0.6);
  const wordsShare = options.semantic ? 0 : keywordShare;

  function score(candidate: Candidate, keywords = matchOf(candidate)): Ranked {
    const { similarity, kind, at = 0, importance = 0.5, confidence = 1 } = candidate;
    const byWords = keywords.score / keywordScale;
    const byMeaning =
      similarity === undefined
        ? // No vector yet, or never: its words stand in, a little below what a real one would give.
          byWords * 0.8
        : Math.max(0, similarity - thresholds.unrelated / 2) / thresholds.strong;
    const sameProject = place !== undefined && isIn(place, candidate);
    const during = window && at >= window.since && at <= window.until ? window.phrase : undefined;
    const total =
      (wordsShare * byWords + (1 - wordsShare) * byMeaning) *
      kindWeights[kind] *
      (kind === "memory" ? 0.75 + 0.2 * importance + 0.3 * confidence : 1) *
      (sameProject ? sameProjectBoost : 1) *
      (during ? windowBoost : 1) *
      (1 + recencyBoost / (1 + Math.max(0, now - at) / recencyHalfLifeMs));
    return { candidate, keywords, sameProject, during, score: total };
  }

  return { score, scored: found.candidates.map((candidate, index) => score(candidate, matches[index])) };
}

/** Whether it has any real tie to the query. */
export function isRelevant({ candidate, keywords }: Ranked, query: Query, thresholds: Thresholds): boolean {
  const hasSubject = query.words.some((word) => !word.filler);
  return (
    keywords.words.some((word) => !(word.filler && hasSubject)) ||
    (candidate.similarity ?? 0) >= thresholds.unrelated
  );
}

/** The best passage of each turn, memory and part of a document, best first. */
export function bestFirst(ranked: readonly Ranked[]): Ranked[] {
  return uniqueBy(
    ranked.toSorted((a, b) => b.score - a.score),
    ({ candidate }) => keyOf(candidate),
  );
}

export function keyOf({ id, part }: Candidate): string {
  return part === undefined ? id : `${id} ${part}`;
}

function isIn(place: Place, { project, folder }: Candidate): boolean {
  return project === place.project || (folder ?? project) === place.folder;
}
