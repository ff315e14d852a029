import { cosine, signBits } from "../quantise.ts";
import { SignIndex } from "../sign-index.ts";
import { list, type Scope } from "./connection.ts";
import { onShelf, type Sieve } from "./filter.ts";

export interface QueryVector {
  model: string;
  values: Float32Array;
}

/** Sign bits rank roughly, so this many times the wanted number are scored properly. */
const oversampling = 8;
/** Bounds the work of a query whose filter turns most of the nearest away. */
const maxScoredUnderFilter = 30_000;
const loadRows = 20_000;
const indexesKept = 16;

/** The most recently used last. An erased vector stays in its index, and drops out when it is scored. */
const indexes = new Map<string, SignIndex>();

export function nominateByVector({ sql }: Scope, vector: QueryVector, sieve: Sieve, limit: number): number[] {
  const bestFirst = (from: string, ...values: unknown[]): number[] =>
    sql
      .all<{ passage: number; bytes: Buffer }>(`SELECT v.passage, v.bytes FROM ${from}`, ...values)
      .map(({ passage, bytes }) => ({ passage, similarity: cosine(vector.values, bytes) }))
      .sort((a, b) => b.similarity - a.similarity)
      .map(({ passage }) => passage);

  const signs = signBits(vector.values);
  const index = currentIndex(sql, sieve.shelf, vector.model, signs.length);
  const nearest = index.nearest(signs, limit * oversampling);
  const admitted = sieve.admit(bestFirst(`vectors v WHERE v.row IN ${list}`, JSON.stringify(nearest)), limit);
  if (admitted.length >= limit || nearest.length === index.size || !sieve.narrow) return admitted;
  return bestFirst(
    `passages p CROSS JOIN vectors v ON v.passage = p.row
     WHERE ${onShelf(sieve.shelf, "p.row")} AND p.embedded AND v.model = ? AND ${sieve.narrow.where}
     ORDER BY p.row DESC LIMIT ?`,
    ...[vector.model, ...sieve.narrow.values, maxScoredUnderFilter],
  ).slice(0, limit);
}

function currentIndex(sql: Scope["sql"], shelf: number, model: string, bytesPerVector: number): SignIndex {
  const name = `${shelf} ${model}`;
  const index = indexes.get(name) ?? new SignIndex(bytesPerVector);
  indexes.delete(name);
  indexes.set(name, index);
  for (const oldest of [...indexes.keys()].slice(0, -indexesKept)) indexes.delete(oldest);

  for (;;) {
    // Two values for the whole slice: an object a row would take ten times as long.
    const slice = sql.get<{ rows: string; signs: Buffer | null }>(
      `SELECT json_group_array(row) AS "rows", unhex(group_concat(hex(signs), '')) AS signs FROM (
         SELECT row, signs FROM vectors WHERE shelf = ? AND model = ? AND row > ? ORDER BY row LIMIT ?)`,
      ...[shelf, model, index.lastKey, loadRows],
    );
    if (!slice?.signs) return index;
    index.add(JSON.parse(slice.rows), slice.signs);
  }
}
