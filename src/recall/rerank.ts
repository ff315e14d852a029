// A cross-encoder reads the question together with each of the best few, which vectors and keywords cannot.
import { groupBy } from "../core/collections.ts";
import { isHistory, withHeadings } from "../core/records.ts";
import type { Embeddings } from "../models/embeddings.ts";
import type { Candidate } from "../store/search.ts";
import { excerpt } from "./excerpt.ts";
import type { Ranked } from "./rank.ts";
import type { Searcher } from "./searcher.ts";

const maxRead = 6;
const maxPerSession = 2;
/** A hit further below the best than this is not in the running, and a clear winner is not read at all. */
const minShareOfBest = 0.7;
/** With its neighbours, about the 128 tokens that the model reads. */
const ownBytes = 300;
const neighbourBytes = 120;
/** What one logit is worth beside the fused score, which also knows of project, time and session. */
const logitWeight = 0.06;
/** Long enough to load the model. */
const deadlineMs = 2000;

/** The best hits trade scores among themselves, so that the stages after this see the same scale. */
export async function reranked(
  embeddings: Embeddings,
  searcher: Searcher,
  ranked: readonly Ranked[],
): Promise<Ranked[]> {
  const floor = (ranked[0]?.score ?? 0) * minShareOfBest;
  const close = ranked.filter(({ score }) => score >= floor);
  const bySession = groupBy(close, sourceOf);
  const read = close
    .filter((hit) => (bySession.get(sourceOf(hit))?.indexOf(hit) ?? 0) < maxPerSession)
    .slice(0, maxRead);
  if (read.length < 2 || !embeddings.reranks || embeddings.rerankObstacle()) return [...ranked];

  const texts = await inTheirSetting(
    searcher,
    read.map(({ candidate }) => candidate),
  );
  const logits = await embeddings.rerank(searcher.query.text, texts, { deadlineMs });
  if (!logits) return [...ranked];
  const order = read
    .map((hit, index) => ({ hit, merit: hit.score + logitWeight * (logits[index] ?? 0) }))
    .sort((a, b) => b.merit - a.merit);
  const scores = new Map(order.map(({ hit }, place) => [hit, read[place]?.score ?? 0]));
  // A session's third was not read, and must not now lead the two that were.
  const ceilings = new Map([...scores].map(([hit, score]) => [sourceOf(hit), score * 0.999]));
  return ranked
    .map((hit) => ({
      ...hit,
      score: scores.get(hit) ?? Math.min(hit.score, ceilings.get(sourceOf(hit)) ?? hit.score),
    }))
    .sort((a, b) => b.score - a.score);
}

function sourceOf({ candidate }: Ranked): string {
  return candidate.session ?? `${candidate.id} ${candidate.part}`;
}

/** A turn often means little without the ones beside it. */
async function inTheirSetting(
  { query, more }: Searcher,
  candidates: readonly Candidate[],
): Promise<string[]> {
  const passages = candidates
    .filter(({ kind }) => isHistory(kind))
    .flatMap(({ sequence }) => [sequence - 1, sequence + 1]);
  const neighbours =
    passages.length > 0 ? (await more({ passages })).ranked.map(({ candidate }) => candidate) : [];
  return candidates.map((candidate) => {
    const { text, sequence, session } = candidate;
    if (!isHistory(candidate.kind))
      return withHeadings(candidate, excerpt(text, query, ownBytes + neighbourBytes));
    const beside = (offset: number): string => {
      const neighbour = neighbours.find(
        (each) => each.sequence === sequence + offset && each.session === session,
      );
      return neighbour ? excerpt(neighbour.text, query, neighbourBytes) : "";
    };
    return [beside(-1), excerpt(text, query, ownBytes), beside(1)].join(" ");
  });
}
