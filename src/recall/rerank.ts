// A cross-encoder reads the question together with each of the best few, which vectors and keywords cannot.
import { withHeadings } from "../core/records.ts";
import type { Embeddings } from "../models/embeddings.ts";
import { excerpt } from "./excerpt.ts";
import type { Query } from "./query.ts";
import type { Ranked } from "./rank.ts";

const maxRead = 8;
const maxPerSession = 2;
/** A hit further below the best than this is not in the running, and a clear winner is not read at all. */
const minShareOfBest = 0.75;
/** About 100 tokens. */
const excerptBytes = 450;
/** What one logit is worth beside the fused score, which also knows of project, time and session. */
const logitWeight = 0.02;
/** Long enough to load the model. */
const deadlineMs = 2000;

/** The best hits trade scores among themselves, so that the stages after this see the same scale. */
export async function reranked(
  embeddings: Embeddings,
  query: Query,
  ranked: readonly Ranked[],
): Promise<Ranked[]> {
  const floor = (ranked[0]?.score ?? 0) * minShareOfBest;
  const read: Ranked[] = [];
  for (const hit of ranked) {
    if (hit.score < floor || read.length === maxRead) break;
    const { session } = hit.candidate;
    if (!session || read.filter(({ candidate }) => candidate.session === session).length < maxPerSession)
      read.push(hit);
  }
  const texts = read.map(({ candidate }) =>
    withHeadings(candidate, excerpt(candidate.text, query, excerptBytes)),
  );
  const logits = read.length > 1 ? await embeddings.rerank(query.text, texts, { deadlineMs }) : undefined;
  if (!logits) return [...ranked];

  const order = read
    .map((hit, index) => ({ hit, score: hit.score + logitWeight * (logits[index] ?? 0) }))
    .sort((a, b) => b.score - a.score);
  const scores = new Map(order.map(({ hit }, place) => [hit, read[place]?.score ?? 0]));
  // What was passed over for being its session's third must not now lead that session's best.
  const ceiling = (hit: Ranked): number =>
    Math.min(
      hit.score,
      ...[...scores].flatMap(([other, score]) =>
        other.candidate.session && other.candidate.session === hit.candidate.session ? [score * 0.999] : [],
      ),
    );
  return ranked
    .map((hit) => ({ ...hit, score: scores.get(hit) ?? ceiling(hit) }))
    .sort((a, b) => b.score - a.score);
}
