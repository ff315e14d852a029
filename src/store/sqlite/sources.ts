import { defined } from "../../core/collections.ts";
import type { SourceState } from "../store.ts";
import type { Scope } from "./connection.ts";

type SourceRow = Omit<SourceState, "cursor" | "problems"> & { cursor: string | null; problems: string };

export function sources({ sql, dataset }: Scope): SourceState[] {
  return sql
    .all<SourceRow>(
      "SELECT path, agent, reader_version AS readerVersion, stamp, cursor, problems FROM sources WHERE dataset = ?",
      dataset,
    )
    .map((row) =>
      defined({ ...row, cursor: JSON.parse(row.cursor ?? "null"), problems: JSON.parse(row.problems) }),
    );
}

export function saveSource({ sql, dataset }: Scope, source: SourceState): void {
  const { path, agent, readerVersion, stamp, cursor, problems } = source;
  sql.run(
    "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?)",
    ...[dataset, path, agent, readerVersion, stamp, JSON.stringify(cursor), JSON.stringify(problems)],
  );
}
