import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  type Stats,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import { codeOf } from "../../core/errors.ts";
import type { Json } from "./json.ts";
import { fileStamp } from "./locate.ts";
import { maxRecordBytes } from "./problems.ts";

/** Up to this size, a database that no program has open is read from a copy in memory. */
const maxSnapshotBytes = 64 * 1024 * 1024;

/** An empty log counts as none, since merely opening the database can create one. */
export function databaseStamp(path: string, stats: Stats): string {
  const log = statSync(`${path}-wal`, { throwIfNoEntry: false });
  // Not the log's change time: SQLite, when run as root, sets the log's owner at every open.
  return log?.size ? `${fileStamp(stats)}+${log.size}:${log.mtimeMs}` : fileStamp(stats);
}

/** Another program's database, read-only. Each query is a transaction of its own, so none holds up that program. */
export class ForeignDatabase {
  readonly #db: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #copyDir: string | undefined;

  private constructor(db: Sqlite.Database, copyDir?: string) {
    try {
      // SQLite opens its files at the first query.
      db.pragma("schema_version");
    } catch (error) {
      db.close();
      throw error;
    }
    this.#db = db;
    this.#copyDir = copyDir;
  }

  static async open(path: string): Promise<ForeignDatabase> {
    const { default: Database } = await import("better-sqlite3");
    const options = { readonly: true, fileMustExist: true, timeout: 2000 };
    const image = snapshot(path);
    if (image) return new ForeignDatabase(new Database(image, { readonly: true }));
    try {
      return new ForeignDatabase(new Database(path, options));
    } catch (error) {
      if (!/^SQLITE_(?:READONLY|CANTOPEN)/.test(codeOf(error) ?? "")) throw error;
    }
    // SQLite cannot read a WAL database without an index file beside it, which a read-only folder refuses.
    const dir = mkdtempSync(join(tmpdir(), "waymark-read-"));
    try {
      const copy = join(dir, "copy.db");
      for (const suffix of existsSync(`${path}-wal`) ? ["", "-wal"] : [""]) {
        copyFileSync(path + suffix, copy + suffix);
        chmodSync(copy + suffix, 0o600);
      }
      return new ForeignDatabase(new Database(copy, options), dir);
    } catch (error) {
      rmSync(dir, { recursive: true, force: true });
      throw error;
    }
  }

  all(sql: string, ...parameters: unknown[]): Json[] {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement.all(...parameters) as Json[];
  }

  /** Empty when there is no such table. */
  columns(table: string): Set<unknown> {
    return new Set(this.all("SELECT name FROM pragma_table_info(?)", table).map((column) => column.name));
  }

  /** A select list in which the columns that this version of the table lacks are null. */
  select(table: string, names: string[]): string {
    const present = this.columns(table);
    return names.map((name) => (present.has(name) ? name : `NULL AS ${name}`)).join(", ");
  }

  close(): void {
    this.#db.close();
    if (this.#copyDir) rmSync(this.#copyDir, { recursive: true, force: true });
  }
}

/** Selects a column, or null with `huge` set where its value is too large to load. */
export function bounded(column: string): string {
  const huge = `octet_length(${column}) > ${maxRecordBytes}`;
  return `iif(${huge}, NULL, ${column}) AS ${column}, ${huge} AS huge`;
}

/** Opening a closed WAL database in place would leave an empty log and index in the agent's folder. */
function snapshot(path: string): Buffer | undefined {
  const inUse = () => existsSync(`${path}-wal`) || existsSync(`${path}-journal`);
  const before = statSync(path);
  if (inUse() || !before.isFile() || before.size > maxSnapshotBytes || before.size < 100) return undefined;
  const image = readFileSync(path);
  if (inUse() || fileStamp(statSync(path)) !== fileStamp(before)) return undefined;
  // These two bytes of the header choose the journal, and a database in memory cannot use WAL.
  return image.fill(1, 18, 20);
}
