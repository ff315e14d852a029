// A turn is understood by those around it: an answer need not repeat its question, and a session
// that keeps coming back to a subject is more about it than one that names it once.

import { groupBy, sum } from "../core/collections.ts";
import type { SessionId } from "../core/ids.ts";
import { isHistory } from "../core/records.ts";
import type { Candidate } from "../store/search.ts";
import { bm25, type Counts, type KeywordMatch } from "./keywords.ts";
import type { Query } from "./query.ts";

export interface Matched {
  candidate: Candidate;
  keywords: KeywordMatch;
}

/** What a word in the passage before, and in the one after, counts for. */
const neighbourWeights = [
  [-1, 0.5],
  [1, 0.25],
] as const;
/** A session's meaning is judged by this many of its passages. */
const bestPassages = 3;
const keywordShare = 0.65;
/** Imagined sessions with none of the words, so that a word that all candidates hold still counts. */
const smoothingSessions = 3;

/** Gives a passage's counts with those of its neighbours added in. Only the neighbours that were nominated are known. */
export function withNeighbours(matched: readonly Matched[]): (each: Matched) => Counts {
  const bySequence = new Map(matched.map((each) => [each.candidate.sequence, each]));
  return ({ candidate, keywords }) => {
    if (!isHistory(candidate.kind)) return keywords.counts;
    let counts: Map<string, number> | undefined;
    for (const [offset, weight] of neighbourWeights) {
      const neighbour = bySequence.get(candidate.sequence + offset);
      if (!neighbour || neighbour.candidate.session !== candidate.session) continue;
      counts ??= new Map(keywords.counts);
      for (const term of neighbour.keywords.counts.keys()) counts.set(term, (counts.get(term) ?? 0) + weight);
    }
    return counts ?? keywords.counts;
  };
}

/** How well each session's nominated turns answer the query together, on the scale of a passage's score. */
export function sessionEvidence(
  query: Query,
  matched: readonly Matched[],
  meaningOf: (similarity: number) => number,
): Map<SessionId | undefined, number> {
  const turns = matched.filter(({ candidate }) => isHistory(candidate.kind));
  const sessions = [...groupBy(turns, ({ candidate }) => candidate.session)].map(([id, members]) => {
    const counts = new Map<string, number>();
    for (const { keywords } of members)
      for (const [term, count] of keywords.counts) counts.set(term, (counts.get(term) ?? 0) + count);
    return { id, members, counts };
  });
  const rarity = new Map(
    query.terms.map((term) => {
      const holding = sum(sessions, ({ counts }) => Number(counts.has(term)));
      return [term, Math.log(1 + (sessions.length + smoothingSessions - holding + 0.5) / (holding + 0.5))];
    }),
  );
  const byWords = sessions.map(({ members, counts }) =>
    bm25(query, counts, (members.length * sessions.length) / turns.length, (term) => rarity.get(term) ?? 0),
  );
  const best = Math.max(...byWords) || 1;
  return new Map(
    sessions.map(({ id, members }, index) => {
      const words = (byWords[index] ?? 0) / best;
      const nearest = members
        .flatMap(({ candidate }) => candidate.similarity ?? [])
        .sort((a, b) => b - a)
        .slice(0, bestPassages);
      const meaning = nearest.length > 0 ? sum(nearest, meaningOf) / bestPassages : words / 2;
      return [id, keywordShare * words + (1 - keywordShare) * meaning];
    }),
  );
}
