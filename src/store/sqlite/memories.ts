import { defined } from "../../core/collections.ts";
import type { MemoryId } from "../../core/ids.ts";
import type { Evidence, MemoryRecord } from "../../core/records.ts";
import type { Indexed } from "../store.ts";
import { type Connection, list, type Scope, type WriteScope } from "./connection.ts";
import type { PassageWriter } from "./passages.ts";
import { saveText } from "./texts.ts";

export const selectMemories = `
  SELECT m.row, m.id, m.origin, m.valid_from AS validFrom, m.learned_at AS learnedAt, t.body
  FROM memories m CROSS JOIN texts t ON t.row = m.text`;

export type MemoryRow = MemoryRecord & { row: number; body: string };

export function toMemory(sql: Connection, { row, body, ...columns }: MemoryRow): MemoryRecord {
  const evidence = sql.all<Evidence>(
    `SELECT agent, session_id AS sessionId, session, event, span_start AS start, span_end AS "end"
     FROM evidence WHERE memory = ? ORDER BY rowid`,
    row,
  );
  return { ...columns, ...JSON.parse(body), evidence: evidence.map(defined) };
}

export function memories({ sql, dataset }: Scope, ids: readonly MemoryId[]): MemoryRecord[] {
  return sql
    .all<MemoryRow>(`${selectMemories} WHERE m.dataset = ? AND m.id IN ${list}`, dataset, JSON.stringify(ids))
    .map((row) => toMemory(sql, row));
}

export function saveMemory(
  { sql, dataset, replica, seq }: WriteScope,
  passages: PassageWriter,
  { record, passages: spans }: Indexed<MemoryRecord>,
  rederive: boolean,
): void {
  const { id, type, tags, project, origin, validFrom, learnedAt } = record;
  const old = sql.value<number>("SELECT text FROM memories WHERE dataset = ? AND id = ?", dataset, id);
  const text = saveText(sql, JSON.stringify({ text: record.text, type, tags, project }), old);
  const memory = sql.value<number>(
    `INSERT INTO memories (dataset, id, text, origin, valid_from, learned_at, replica, seq)
     VALUES (@dataset, @id, @text, @origin, @validFrom, @learnedAt, @replica, @seq)
     ON CONFLICT DO UPDATE SET text = @text, origin = @origin, valid_from = @validFrom, learned_at = @learnedAt,
       replica = @replica, seq = @seq
     RETURNING row`,
    { dataset, id, text, origin, validFrom, learnedAt, replica, seq },
  );
  sql.run("DELETE FROM evidence WHERE memory = ?", memory);
  for (const { agent, sessionId, session, event, start, end } of record.evidence) {
    sql.run(
      "INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      ...[dataset, memory, agent, sessionId, session, event, start, end],
    );
  }
  const owner = { text, memory, at: validFrom };
  if (old === undefined) passages.add(owner, spans);
  else passages.replace(old, owner, spans, rederive);
}
