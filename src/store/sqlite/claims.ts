import { groupBy } from "../../core/collections.ts";
import type { SessionId } from "../../core/ids.ts";
import type { Changes, ClaimedSources } from "../store.ts";
import type { Scope } from "./connection.ts";

export function claimants(
  { sql }: Scope,
  sessions: readonly { id: SessionId; parent?: SessionId }[],
): string[][] {
  const parents = new Map(sessions.map(({ id, parent }) => [id, parent]));
  const parentOf = (id: SessionId) =>
    parents.get(id) ??
    sql.value<SessionId>(
      `SELECT parent FROM diverted_sessions WHERE id = @id AND parent IS NOT NULL UNION ALL
       SELECT parent FROM sessions WHERE dataset IN (SELECT row FROM datasets) AND id = @id AND parent IS NOT NULL`,
      { id },
    );
  return sessions.map(({ id }) => {
    const line = new Set([id]);
    for (const session of line) {
      const names = sql.column<string>("SELECT dataset FROM claims WHERE session = ?", session);
      if (names.length > 0) return names;
      line.add(parentOf(session) ?? session);
    }
    return [];
  });
}

export function claimedElsewhere({ sql, name }: Scope): ClaimedSources[] {
  const rows = sql.all<{ owner: string; agent: string; path: string }>(
    "SELECT DISTINCT owner, agent, source AS path FROM diverted_sessions WHERE owner != ?",
    name,
  );
  return [...groupBy(rows, ({ owner }) => owner)].map(([dataset, sources]) => ({ dataset, sources }));
}

export function saveClaims({ sql, name }: Scope, { claim, diverted = [] }: Changes): void {
  if (claim) sql.run("INSERT OR IGNORE INTO claims VALUES (?, ?)", claim, name);
  for (const { id, source, agent, parent, owner } of diverted) {
    sql.run(
      `INSERT INTO diverted_sessions VALUES (?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET parent = coalesce(excluded.parent, parent), owner = excluded.owner`,
      ...[id, source, agent, parent, owner],
    );
  }
}
