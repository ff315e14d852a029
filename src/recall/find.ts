import { within } from "../core/async.ts";
import { toWaymarkError } from "../core/errors.ts";
import { folderAndParents, folderLabel } from "../core/folders.ts";
import type { Embeddings } from "../models/embeddings.ts";
import type { Filter } from "../store/search.ts";
import type { Dataset } from "../store/store.ts";
import type { Query } from "./query.ts";
import { type Ranked, rank } from "./rank.ts";

export interface FindOptions {
  filter: Filter;
  /** How many hits the caller means to use. */
  wanted: number;
  now: number;
  cwd?: string;
  /** How long to wait for the query's vector before going on with keywords alone. */
  vectorDeadlineMs: number;
}

export interface Found {
  ranked: Ranked[];
  degraded: string[];
}

/** Asks each arm for candidates and ranks them together. */
export async function find(
  dataset: Dataset,
  embeddings: Embeddings,
  query: Query,
  options: FindOptions,
): Promise<Found> {
  const { filter, wanted, now, cwd } = options;
  const [{ values, degraded }, known] = await Promise.all([
    queryVector(embeddings, query, options.vectorDeadlineMs),
    cwd ? dataset.placeOf(folderAndParents(cwd)) : undefined,
  ]);
  const found = await dataset.search({
    terms: query.terms,
    vector: values && { model: embeddings.model.id, values },
    filter,
    keywordLimit: 150 + wanted * 5,
    vectorLimit: 40 + wanted * 2,
  });
  if (values && found.awaitsVectors) degraded.push(stillEmbedding);
  const place = known ?? (cwd ? { project: folderLabel(cwd), folder: folderLabel(cwd) } : undefined);
  return { ranked: rank(query, found, { now, place, thresholds: embeddings.model.similarity }), degraded };
}

export const stillEmbedding =
  "Some passages have no vector yet, and are found by keyword only. `waymark improve` waits for them.";

export function keywordsOnly({ message, hint }: { message: string; hint: string }): string {
  return `Search is by keyword only. ${message} ${hint}`;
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
