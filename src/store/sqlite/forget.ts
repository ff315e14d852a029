import { isEventId, isMemoryId, isSessionId, type MemoryId, type SessionId } from "../../core/ids.ts";
import type { SessionRecord } from "../../core/records.ts";
import type { Erasure } from "../store.ts";
import { list, type Scope, type WriteScope } from "./connection.ts";
import { eventsById } from "./events.ts";
import { requestJob } from "./jobs.ts";
import { memories } from "./memories.ts";
import { keywordTable, PassageWriter } from "./passages.ts";
import { findSession, sessionRow } from "./sessions.ts";
import { eraseText } from "./texts.ts";

export function forgotten({ sql, dataset }: Scope, ids: readonly string[]): string[] {
  return sql.column(
    `SELECT id FROM tombstones WHERE dataset = ? AND id IN ${list}`,
    dataset,
    JSON.stringify(ids),
  );
}

export function addTombstone({ sql, dataset, replica, seq }: WriteScope, id: string, at: number): void {
  sql.run(
    "INSERT OR IGNORE INTO tombstones (dataset, id, at, replica, seq) VALUES (?, ?, ?, ?, ?)",
    ...[dataset, id, at, replica, seq],
  );
}

export function dependents(scope: Scope, id: string): Erasure {
  if (isMemoryId(id)) return { sessions: [], memories: memories(scope, [id]), events: 0 };
  if (isEventId(id)) {
    return {
      sessions: [],
      memories: restingOn(scope, "event", [id]),
      events: eventsById(scope, [id]).length,
    };
  }
  const sessions = isSessionId(id) ? withSubagents(scope, id) : [];
  return {
    sessions,
    memories: restingOn(
      scope,
      "session",
      sessions.map((session) => session.id),
    ),
    events: sessions.reduce((total, session) => total + session.events, 0),
  };
}

export function forget(scope: WriteScope, { id, at }: { id: string; at: number }): Erasure {
  const erasure = dependents(scope, id);
  const passages = new PassageWriter(scope);
  const erase = (text: number): void => {
    passages.remove(text);
    eraseText(scope.sql, text);
  };
  for (const memory of erasure.memories) eraseMemory(scope, memory.id, erase);
  for (const session of erasure.sessions) eraseSession(scope, session, erase);
  if (isEventId(id)) eraseTurn(scope, id, erase);
  for (const gone of [{ id }, ...erasure.memories, ...erasure.sessions]) addTombstone(scope, gone.id, at);
  passages.flush();
  requestJob(scope.sql, "scrub", scope.name);
  return erasure;
}

/** Runs outside a transaction, since it ends by emptying the log. */
export function scrub({ sql, dataset }: Scope): boolean {
  // FTS5 only marks a deleted row; its words stay until their segments are rewritten.
  if (dataset) sql.run(`INSERT INTO ${keywordTable(dataset)} (${keywordTable(dataset)}) VALUES ('optimize')`);
  const [checkpoint] = sql.db.pragma("wal_checkpoint(TRUNCATE)") as { busy: number }[];
  return checkpoint?.busy === 0;
}

function withSubagents(scope: Scope, id: SessionId): SessionRecord[] {
  const ids = new Set([id]);
  for (const parent of ids) {
    const children = scope.sql.column<SessionId>(
      "SELECT id FROM sessions WHERE dataset = ? AND parent = ? AND relation = 'subagent'",
      ...[scope.dataset, parent],
    );
    for (const child of children) ids.add(child);
  }
  return [...ids].flatMap((each) => findSession(scope, each) ?? []);
}

/** The memories that have no evidence but these. */
function restingOn(scope: Scope, column: "session" | "event", ids: readonly string[]) {
  const json = JSON.stringify(ids);
  const found = scope.sql.column<MemoryId>(
    `SELECT DISTINCT m.id FROM evidence cited CROSS JOIN memories m ON m.row = cited.memory
     WHERE cited.dataset = ? AND cited.${column} IN ${list} AND NOT EXISTS (
       SELECT 1 FROM evidence WHERE memory = m.row AND coalesce(${column}, '') NOT IN ${list})`,
    ...[scope.dataset, json, json],
  );
  return memories(scope, found);
}

function eraseMemory({ sql, dataset }: Scope, id: MemoryId, erase: (text: number) => void): void {
  const gone = sql.all<{ row: number; text: number }>(
    "DELETE FROM memories WHERE dataset = ? AND id = ? RETURNING row, text",
    ...[dataset, id],
  );
  for (const { row, text } of gone) {
    sql.run("DELETE FROM evidence WHERE memory = ?", row);
    erase(text);
  }
}

function eraseSession(scope: Scope, session: SessionRecord, erase: (text: number) => void): void {
  const { sql, dataset } = scope;
  const row = sessionRow(scope, session.id);
  for (const text of sql.column<number | null>("DELETE FROM events WHERE session = ? RETURNING text", row)) {
    if (text !== null) erase(text);
  }
  sql.column<number>("DELETE FROM sessions WHERE row = ? RETURNING text", row).forEach(erase);
  sql.run("DELETE FROM evidence WHERE dataset = ? AND session = ?", dataset, session.id);
  sql.run("DELETE FROM injections WHERE dataset = ? AND session_id = ?", dataset, session.sessionId);
}

function eraseTurn({ sql, dataset }: Scope, id: string, erase: (text: number) => void): void {
  const event = sql.get<{ row: number; session: number; text: number }>(
    "SELECT row, session, text FROM events WHERE dataset = ? AND id = ? AND text IS NOT NULL",
    ...[dataset, id],
  );
  if (!event) return;
  erase(event.text);
  sql.run("UPDATE events SET text = NULL WHERE row = ?", event.row);
  sql.run("UPDATE sessions SET events = events - 1 WHERE row = ?", event.session);
  sql.run("DELETE FROM evidence WHERE dataset = ? AND event = ?", dataset, id);
}
