import { cosine, signBits } from "../quantise.ts";
import type { SearchQuery } from "../search.ts";
import { SignIndex } from "../sign-index.ts";
import { list, type Scope } from "./connection.ts";
import type { Admit } from "./filter.ts";

type QueryVector = NonNullable<SearchQuery["vector"]>;

/** Sign bits rank roughly, so this many times the wanted number are scored properly. */
const oversampling = 8;
/** A narrow filter widens the scan up to here, which bounds the work of one query. */
const maxRescored = 30_000;
const loadRows = 20_000;
const indexesKept = 8;

/** The most recently used last. An erased vector stays in its index, and drops out when it is scored. */
const indexes = new Map<string, SignIndex>();

export function nominateByVector(scope: Scope, vector: QueryVector, limit: number, admit: Admit): number[] {
  const signs = signBits(vector.values);
  const index = currentIndex(scope, vector.model, signs.length);
  for (let count = limit * oversampling; ; count *= oversampling) {
    const scored = scope.sql
      .all<{ passage: number; bytes: Buffer }>(
        `SELECT passage, bytes FROM vectors WHERE row IN ${list}`,
        JSON.stringify(index.nearest(signs, count)),
      )
      .map(({ passage, bytes }) => ({ passage, similarity: cosine(vector.values, bytes) }))
      .sort((a, b) => b.similarity - a.similarity);
    const admitted = admit(
      scored.map(({ passage }) => passage),
      limit,
    );
    if (admitted.length >= limit || count >= index.size || count * oversampling > maxRescored)
      return admitted;
  }
}

function currentIndex({ sql, dataset }: Scope, model: string, bytesPerVector: number): SignIndex {
  const name = `${dataset} ${model}`;
  const index = indexes.get(name) ?? new SignIndex(bytesPerVector);
  indexes.delete(name);
  indexes.set(name, index);
  for (const oldest of [...indexes.keys()].slice(0, -indexesKept)) indexes.delete(oldest);

  for (;;) {
    // Two values for the whole slice: an object a row would take ten times as long.
    const slice = sql.get<{ rows: string; signs: Buffer | null }>(
      `SELECT json_group_array(row) AS "rows", unhex(group_concat(hex(signs), '')) AS signs FROM (
         SELECT row, signs FROM vectors WHERE dataset = ? AND model = ? AND row > ? ORDER BY row LIMIT ?)`,
      ...[dataset, model, index.lastKey, loadRows],
    );
    if (!slice?.signs) return index;
    index.add(JSON.parse(slice.rows), slice.signs);
  }
}
