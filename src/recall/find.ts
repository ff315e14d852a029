import { within } from "../core/async.ts";
import { uniqueBy } from "../core/collections.ts";
import { toWaymarkError } from "../core/errors.ts";
import { folderAndParents, folderLabel } from "../core/folders.ts";
import { statesRetracted } from "../knowledge/retraction.ts";
import type { Embeddings } from "../models/embeddings.ts";
import type { Corpus, Filter, SearchQuery, SearchResult } from "../store/search.ts";
import type { Dataset } from "../store/store.ts";
import { windowIn } from "./context/zone.ts";
import { putCurrentFirst } from "./current.ts";
import { spread } from "./graph/spread.ts";
import { hasSubject, type Query, withoutPhrase } from "./query.ts";
import { bestFirst, isRelevant, type Ranked, scoring } from "./rank.ts";
import { reranked } from "./rerank.ts";
import type { Searcher } from "./searcher.ts";
import { respelled } from "./spelling.ts";

export type Mode = "auto" | "keyword" | "semantic" | "hybrid" | "graph" | "temporal";

export interface FindOptions {
  mode?: Mode;
  filter: Filter;
  /** How many hits the caller means to use. */
  wanted: number;
  now: number;
  /** Judge what is current as of this time. `filter.until` should not be later. */
  asOf?: number;
  cwd?: string;
  timeZone?: string;
  /** Also try what the prompt path has no time for. */
  thorough?: boolean;
  /** How long to wait for the query's vector before going on with keywords alone. */
  vectorDeadlineMs: number;
}

export interface Found {
  ranked: Ranked[];
  degraded: string[];
  /** How large the store is, and how common each of the query's terms. */
  corpus: Corpus;
}

const smallArms = { keywordLimit: 40, vectorLimit: 20 };

/** Asks each arm for candidates and ranks them together. */
export async function find(
  dataset: Dataset,
  embeddings: Embeddings,
  asked: Query,
  options: FindOptions,
): Promise<Found> {
  const { mode = "auto", wanted, now, cwd } = options;
  const [{ values, degraded }, known, window, retracted] = await Promise.all([
    mode === "keyword"
      ? { values: undefined, degraded: [] as string[] }
      : queryVector(embeddings, asked, options.vectorDeadlineMs),
    cwd ? dataset.placeOf(folderAndParents(cwd)) : undefined,
    mode === "keyword" || mode === "semantic" ? undefined : windowIn(options.timeZone, asked.text, now),
    dataset.retracted(),
    // While the query is being embedded, the store can already read its terms' postings.
    mode === "keyword" || embeddings.obstacle()
      ? undefined
      : dataset.search({ terms: asked.terms, filter: options.filter, keywordLimit: 0, vectorLimit: 0 }),
  ]);
  const inWindow = window && narrowed(options.filter, window);
  const filter = (mode === "temporal" && inWindow) || options.filter;
  const semantic = mode === "semantic" && values !== undefined;
  const vector = values && { model: embeddings.model.id, values };
  const look = (request: Partial<SearchQuery>) =>
    dataset.search({ terms: [], keywordLimit: 0, vectorLimit: 0, filter, vector, ...request });
  // Reading and scoring candidates is most of a search, and the prompt path needs only the first few.
  const breadth = options.thorough ? 70 : 40;
  const firstLook = async ({ terms }: Query): Promise<SearchResult> => {
    const [found, timely] = await Promise.all([
      look({
        terms,
        keywordLimit: semantic ? 0 : breadth + wanted * 3,
        vectorLimit: Math.round(breadth * 0.43) + wanted * 2,
      }),
      inWindow && mode !== "temporal" ? look({ terms, ...smallArms, filter: inWindow }) : undefined,
    ]);
    const candidates = uniqueBy(
      [...found.candidates, ...(timely?.candidates ?? [])],
      ({ sequence }) => sequence,
    );
    return { ...found, candidates };
  };

  let query = window ? withoutPhrase(asked, window.phrase) : asked;
  let found = await firstLook(query);
  const corrected =
    options.thorough && !semantic ? await respelled(dataset, query, found.corpus, filter) : undefined;
  if (corrected) [query, found] = [corrected, await firstLook(corrected)];
  if (values && found.awaitsVectors) degraded.push(stillEmbedding);
  const thresholds = embeddings.model.similarity;
  const place = known ?? (cwd ? { project: folderLabel(cwd), folder: folderLabel(cwd) } : undefined);
  const { score, scored } = scoring(query, found, { now, place, window, thresholds, semantic });
  const isHidden = statesRetracted(retracted);
  const searcher: Searcher = {
    ...{ dataset, query, filter, corpus: found.corpus },
    async more(request) {
      const { candidates, corpus } = await look(request);
      return {
        corpus,
        ranked: candidates.filter((candidate) => !isHidden(candidate)).map((candidate) => score(candidate)),
      };
    },
  };
  const relevant = (hits: Ranked[]): Ranked[] => hits.filter((hit) => isRelevant(hit, query, thresholds));

  let ranked = relevant(scored.filter(({ candidate }) => !isHidden(candidate)));
  // A question that names only a time is answered by whatever was said then.
  if ((inWindow || mode === "temporal") && !hasSubject(query)) {
    const { ranked: recent } = await searcher.more({ recentLimit: wanted * 2, filter: inWindow ?? filter });
    ranked = recent.map((hit) => ({ ...hit, score: 1 - (now - (hit.candidate.at ?? 0)) / now }));
  }
  ranked = bestFirst(ranked);
  if (options.thorough && values && hasSubject(query)) {
    ranked = await reranked(embeddings, searcher, ranked);
    const obstacle = embeddings.rerankObstacle();
    if (obstacle) degraded.push(`The best hits are not reranked. ${obstacle.message} ${obstacle.hint}`);
  }
  if (mode === "auto" || mode === "graph") ranked = await spread(searcher, ranked, mode);

  // History is ranked by what is current even when the memories that say so are not to be shown.
  if (!filter.kinds || filter.kinds.includes("memory"))
    ranked = await putCurrentFirst(searcher, ranked, options.asOf);
  else if (filter.kinds.includes("history")) {
    const memories: Filter = { until: filter.until, kinds: ["memory"] };
    const unseen = relevant(
      (await searcher.more({ terms: query.terms, ...smallArms, filter: memories })).ranked,
    );
    const anyMemory: Searcher = {
      ...searcher,
      more: (request) => searcher.more({ ...request, filter: memories }),
    };
    const all = await putCurrentFirst(anyMemory, bestFirst([...ranked, ...unseen]), options.asOf);
    ranked = all.filter(({ candidate }) => candidate.kind !== "memory");
  }
  return { ranked, degraded, corpus: found.corpus };
}

export const stillEmbedding =
  "Some passages have no vector yet, and are found by keyword only. `waymark improve` waits for them.";

export function keywordsOnly({ message, hint }: { message: string; hint: string }): string {
  return `Search is by keyword only. ${message} ${hint}`;
}

function narrowed(filter: Filter, { since, until }: { since: number; until: number }): Filter {
  return {
    ...filter,
    since: Math.max(since, filter.since ?? since),
    until: Math.min(until, filter.until ?? until),
  };
}

async function queryVector(embeddings: Embeddings, query: Query, deadlineMs: number) {
  try {
    const values = await within(deadlineMs, embeddings.embed(query.text));
    const late = keywordsOnly({
      message: "The embedding model is still loading.",
      hint: "Ask again in a moment.",
    });
    return { values, degraded: values ? [] : [late] };
  } catch (error) {
    return { values: undefined, degraded: [keywordsOnly(toWaymarkError(error))] };
  }
}
