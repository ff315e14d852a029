import type { Changes } from "../store.ts";
import { saveTold } from "./awareness.ts";
import type { WriteScope } from "./connection.ts";
import { saveEvents } from "./events.ts";
import { addTombstone, forgotten } from "./forget.ts";
import { requestJob } from "./jobs.ts";
import { saveMemory } from "./memories.ts";
import { PassageWriter } from "./passages.ts";
import { saveSession } from "./sessions.ts";
import { saveSource } from "./sources.ts";
import { saveVectors } from "./vectors.ts";

export function commit(scope: WriteScope, changes: Changes): void {
  const { sql, dataset } = scope;
  const { sessions = [], events = [], memories = [], rederive = false } = changes;
  const gone = new Set(
    forgotten(scope, [
      ...sessions.flatMap(({ id, parent }) => (parent ? [id, parent] : [id])),
      ...[...events, ...memories].map(({ record }) => record.id),
    ]),
  );

  for (const session of sessions) {
    if (session.relation === "subagent" && session.parent && gone.has(session.parent)) {
      addTombstone(scope, session.id, Date.now());
      gone.add(session.id);
    }
    if (!gone.has(session.id)) saveSession(scope, session);
  }

  const passages = new PassageWriter(scope);
  saveEvents(
    scope,
    passages,
    events.filter(({ record }) => !gone.has(record.id)),
    rederive,
  );
  for (const memory of memories)
    if (!gone.has(memory.record.id)) saveMemory(scope, passages, memory, rederive);
  for (const { id, at } of changes.recorded ?? []) {
    sql.run("UPDATE events SET recorded = 1, recorded_at = ? WHERE dataset = ? AND id = ?", at, dataset, id);
  }

  if (changes.vectors) saveVectors(scope, changes.vectors);
  if (changes.told) saveTold(scope, changes.told);
  for (const source of changes.sources ?? []) saveSource(scope, source);
  for (const { id, audience } of changes.skipped ?? []) {
    sql.run("INSERT OR REPLACE INTO skipped_sessions VALUES (?, ?, ?)", dataset, id, audience);
  }
  for (const kind of changes.jobs ?? []) requestJob(sql, kind, scope.name);
  passages.flush();
}
