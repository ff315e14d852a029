import { textKey } from "../../core/ids.ts";
import { searchText, withHeadings } from "../../core/records.ts";
import { fromBytes, signBits, toBytes } from "../quantise.ts";
import type { Changes, Unembedded } from "../store.ts";
import type { Scope } from "./connection.ts";
import { requestJob } from "./jobs.ts";
import { shelfOf, shelfRows } from "./passages.ts";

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
    const record = JSON.parse(body);
    const text = withHeadings(record, searchText(record).slice(start, end));
    const key = textKey(text);
    const known = sql.value<Buffer>(
      "SELECT bytes FROM vectors INDEXED BY vectors_by_text WHERE dataset = ? AND text_key = ? AND model = ?",
      ...[dataset, key, query.model],
    );
    return {
      passage,
      text,
      textKey: key,
      isMemory: Math.floor(passage / shelfRows) === shelfOf(dataset, true),
      known: known && fromBytes(known),
    };
  });
}

export function saveVectors(
  { sql, dataset, name }: Scope,
  { model, entries }: NonNullable<Changes["vectors"]>,
): void {
  for (const { passage, textKey: key, vector } of entries) {
    const owner = sql.get<{ memory: number | null }>(
      "UPDATE passages SET embedded = 1 WHERE row = ? AND row >> 32 = ? RETURNING memory",
      ...[passage, dataset],
    );
    // The passage may have been forgotten while its vector was being made.
    if (!owner) continue;
    sql.run(
      `INSERT OR REPLACE INTO vectors (dataset, shelf, passage, model, text_key, signs, bytes)
       VALUES (?, ?, ?, ?, ?, ?, ?)`,
      ...[dataset, Math.floor(passage / shelfRows), passage, model, key, signBits(vector), toBytes(vector)],
    );
    if (owner.memory === null) continue;
    // With a vector it has neighbours that its words alone did not find.
    sql.run("UPDATE memories SET linked = 0 WHERE row = ?", owner.memory);
    requestJob(sql, "link", name);
  }
}

export function vectorOfMemory({ sql, dataset }: Scope, id: string, model: string): Float32Array | undefined {
  const bytes = sql.value<Buffer>(
    `SELECT v.bytes FROM memories m CROSS JOIN passages p ON p.text = m.text CROSS JOIN vectors v ON v.passage = p.row
     WHERE m.dataset = ? AND m.id = ? AND v.model = ? ORDER BY p.row`,
    ...[dataset, id, model],
  );
  return bytes && fromBytes(bytes);
}
