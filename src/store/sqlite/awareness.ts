// What a running session already has in its context: its own turns and what it was told, since it last compacted.
import { eventKey } from "../../core/ids.ts";
import type { Awareness, Changes } from "../store.ts";
import { list, type Scope } from "./connection.ts";

export interface LiveSpan {
  session: number;
  /** The position of its last compaction, or 0. */
  after: number;
  /** The id of that compaction. */
  epoch: string;
}

/** Callers give only the agent's own id, which two agents could share. */
export function liveSpans({ sql, dataset }: Scope, sessionId: string): LiveSpan[] {
  return sql.all<LiveSpan>(
    `SELECT s.row AS session, coalesce(max(e.position), 0) AS "after", coalesce(e.id, '') AS epoch
     FROM sessions s LEFT JOIN events e ON e.session = s.row AND e.key = ?
     WHERE s.dataset = ? AND s.session_id = ? GROUP BY s.row`,
    ...[eventKey({ kind: "summary" }), dataset, sessionId],
  );
}

export function awareness(
  scope: Scope,
  query: { sessionId: string; eventKeys: readonly string[] },
): Awareness {
  const { sql, dataset } = scope;
  const spans = liveSpans(scope, query.sessionId);
  return {
    eventKeys: spans.flatMap(({ session, after }) =>
      sql.column<string>(
        `SELECT key FROM events INDEXED BY events_by_key
         WHERE session = ? AND key IN ${list} AND position > ? AND state IS NULL`,
        ...[session, JSON.stringify(query.eventKeys), after],
      ),
    ),
    told: sql.column(
      "SELECT text_key FROM injections WHERE dataset = ? AND session_id = ? AND epoch = ?",
      ...[dataset, query.sessionId, epochOf(spans)],
    ),
  };
}

export function saveTold(scope: Scope, { sessionId, textKeys, at }: NonNullable<Changes["told"]>): void {
  const { sql, dataset } = scope;
  const epoch = epochOf(liveSpans(scope, sessionId));
  sql.run(
    "DELETE FROM injections WHERE dataset = ? AND session_id = ? AND epoch != ?",
    dataset,
    sessionId,
    epoch,
  );
  for (const key of textKeys) {
    sql.run("INSERT OR IGNORE INTO injections VALUES (?, ?, ?, ?, ?)", dataset, sessionId, epoch, key, at);
  }
}

function epochOf(spans: readonly LiveSpan[]): string {
  return spans.map((span) => span.epoch).join("");
}
