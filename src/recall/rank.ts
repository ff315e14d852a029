import { uniqueBy } from "../core/collections.ts";
import type { PassageKind, Place } from "../core/records.ts";
import type { EmbeddingModel } from "../models/catalog.ts";
import type { Candidate, SearchResult } from "../store/search.ts";
import { type KeywordMatch, keywordMatcher } from "./keywords.ts";
import type { Query } from "./query.ts";

export type Thresholds = EmbeddingModel["similarity"];

export interface Ranked {
  candidate: Candidate;
  keywords: KeywordMatch;
  sameProject: boolean;
  score: number;
}

export interface RankOptions {
  now: number;
  place?: Place;
  thresholds: Thresholds;
}

/** What someone chose to say or keep outranks what a tool printed. */
const kindWeights: Record<PassageKind, number> = {
  memory: 1.15,
  user: 1,
  assistant: 1,
  command: 0.8,
  edit: 0.7,
  read: 0.6,
  summary: 0,
};
const keywordShare = 0.55;
const sameProjectBoost = 1.2;
/** Enough to settle near ties. Old is not wrong. */
const recencyBoost = 0.03;
const recencyHalfLifeMs = 90 * 86_400_000;

/** The best passage of each record, best first. Those with no real tie to the query are left out. */
export function rank(query: Query, found: SearchResult, { now, place, thresholds }: RankOptions): Ranked[] {
  const match = keywordMatcher(query, found.corpus);
  const hasSubject = query.words.some((word) => !word.filler);
  const scored = found.candidates
    .map((candidate) => ({ candidate, keywords: match(candidate.text) }))
    .filter(
      ({ candidate, keywords }) =>
        keywords.words.some((word) => !(word.filler && hasSubject)) ||
        (candidate.similarity ?? 0) >= thresholds.unrelated,
    );

  // Against the best match, but a weak best is not made to look strong.
  const keywordScale = scored.reduce((best, { keywords }) => Math.max(best, keywords.score), 0.6);
  const ranked = scored.map(({ candidate, keywords }): Ranked => {
    const byWords = keywords.score / keywordScale;
    const byMeaning =
      candidate.similarity === undefined
        ? // No vector yet, or never: its words stand in, a little below what a real one would give.
          byWords * 0.8
        : Math.max(0, candidate.similarity - thresholds.unrelated / 2) / thresholds.strong;
    const sameProject = place !== undefined && isIn(place, candidate);
    const age = Math.max(0, now - (candidate.at ?? 0));
    const score =
      (keywordShare * byWords + (1 - keywordShare) * byMeaning) *
      kindWeights[candidate.kind] *
      (sameProject ? sameProjectBoost : 1) *
      (1 + recencyBoost / (1 + age / recencyHalfLifeMs));
    return { candidate, keywords, sameProject, score };
  });
  return uniqueBy(
    ranked.sort((a, b) => b.score - a.score),
    ({ candidate }) => candidate.id,
  );
}

function isIn(place: Place, { project, folder }: Candidate): boolean {
  return project === place.project || (folder ?? project) === place.folder;
}
