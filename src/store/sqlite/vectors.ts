import { textKey } from "../../core/ids.ts";
import { searchText } from "../../core/records.ts";
import { fromBytes, signBits, toBytes } from "../quantise.ts";
import type { Changes, Unembedded } from "../store.ts";
import type { Scope } from "./connection.ts";

/** The dataset's passages that wait for a vector; worded so that SQLite uses the partial index. */
export const waitingForVector = "p.row >> 32 = ? AND p.embed_order IS NOT NULL AND NOT p.embedded";

export function unembedded({ sql, dataset }: Scope, query: { model: string; limit: number }): Unembedded[] {
  const rows = sql.all<{ passage: number; start: number; end: number; body: string }>(
    `SELECT p.row AS passage, p.span_start AS start, p.span_end AS "end", t.body
     FROM passages p CROSS JOIN texts t ON t.row = p.text
     WHERE ${waitingForVector} ORDER BY p.embed_order, p.at DESC LIMIT ?`,
    ...[dataset, query.limit],
  );
  return rows.map(({ passage, start, end, body }) => {
    const text = searchText(JSON.parse(body)).slice(start, end);
    const key = textKey(text);
    const known = sql.value<Buffer>(
      "SELECT bytes FROM vectors INDEXED BY vectors_by_text WHERE dataset = ? AND text_key = ? AND model = ?",
      ...[dataset, key, query.model],
    );
    return { passage, text, textKey: key, known: known && fromBytes(known) };
  });
}

export function saveVectors(
  { sql, dataset }: Scope,
  { model, entries }: NonNullable<Changes["vectors"]>,
): void {
  for (const { passage, textKey: key, vector } of entries) {
    // The passage may have been forgotten while its vector was being made.
    const { changes } = sql.run(
      "UPDATE passages SET embedded = 1 WHERE row = ? AND row >> 32 = ?",
      passage,
      dataset,
    );
    if (changes === 0) continue;
    sql.run(
      "INSERT OR REPLACE INTO vectors (dataset, passage, model, text_key, signs, bytes) VALUES (?, ?, ?, ?, ?, ?)",
      ...[dataset, passage, model, key, signBits(vector), toBytes(vector)],
    );
  }
}
