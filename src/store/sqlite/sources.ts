import { defined } from "../../core/collections.ts";
import type { SourceState } from "../store.ts";
import type { Scope } from "./connection.ts";

type SourceRow = Omit<SourceState, "cursor" | "problems" | "onlyClaimed"> & {
  onlyClaimed: number;
  cursor: string | null;
  problems: string;
};

export function sources({ sql, dataset }: Scope): SourceState[] {
  return sql
    .all<SourceRow>(
      `SELECT path, agent, reader_version AS readerVersion, stamp, cursor, only_claimed AS onlyClaimed, problems
       FROM sources WHERE dataset = ?`,
      dataset,
    )
    .map((row) =>
      defined({
        ...row,
        onlyClaimed: Boolean(row.onlyClaimed),
        cursor: JSON.parse(row.cursor ?? "null"),
        problems: JSON.parse(row.problems),
      }),
    );
}

export function saveSource({ sql, dataset }: Scope, source: SourceState): void {
  const { path, agent, readerVersion, stamp, cursor, onlyClaimed, problems } = source;
  sql.run(
    "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    ...[
      dataset,
      path,
      agent,
      readerVersion,
      stamp,
      JSON.stringify(cursor),
      Number(onlyClaimed),
      JSON.stringify(problems),
    ],
  );
}
