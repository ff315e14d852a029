import type { Filter } from "../search.ts";
import { liveSpans } from "./awareness.ts";
import { list, type Scope } from "./connection.ts";

/** The first `limit` of these passages that pass a filter, in their order. */
export type Admit = (passages: Iterable<number>, limit: number) => number[];

export function admitter(scope: Scope, filter: Filter): Admit {
  const conditions: string[] = [];
  const values: unknown[] = [];
  const require = (condition: string, ...parameters: unknown[]): void => {
    conditions.push(condition);
    values.push(...parameters);
  };
  if (filter.until !== undefined) require("coalesce(p.at <= ?, 1)", filter.until);
  for (const { session, after } of filter.unknownTo === undefined ? [] : liveSpans(scope, filter.unknownTo)) {
    require("NOT coalesce(e.session = ? AND e.position >= ? AND e.state IS NULL, 0)", session, after);
  }

  const passing = (rows: number[]): number[] => {
    if (conditions.length === 0) return rows;
    const passed = new Set(
      scope.sql.column<number>(
        `SELECT p.row FROM passages p LEFT JOIN events e ON e.row = p.event
         WHERE p.row IN ${list} AND ${conditions.join(" AND ")}`,
        ...[JSON.stringify(rows), ...values],
      ),
    );
    return rows.filter((row) => passed.has(row));
  };

  return (passages, limit) => {
    const admitted: number[] = [];
    let batch: number[] = [];
    for (const row of passages) {
      if (batch.push(row) < limit) continue;
      admitted.push(...passing(batch));
      batch = [];
      if (admitted.length >= limit) break;
    }
    return [...admitted, ...passing(batch)].slice(0, limit);
  };
}
