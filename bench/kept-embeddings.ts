import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { packageRoot } from "#waymark/core/package.js";
import type { Settings } from "#waymark/core/setting-definitions.js";
import { Embeddings } from "#waymark/models/embeddings.js";

const folder = join(packageRoot, ".cache", "bench");

const floats = (bytes: Buffer) => new Float32Array(Uint8Array.from(bytes).buffer);

/** The real models, with their vectors and scores kept between runs. For measuring quality, never speed. */
export class KeptEmbeddings extends Embeddings {
  readonly #db = openCache();
  readonly #get = this.#db.prepare<[string], Buffer>("SELECT vector FROM vectors WHERE key = ?").pluck();
  readonly #put = this.#db.prepare("INSERT OR IGNORE INTO vectors VALUES (?, ?)");

  readonly #blank: ReadonlySet<string>;

  constructor(settings: () => Settings, blank: ReadonlySet<string> = new Set()) {
    super(settings);
    this.#blank = blank;
  }

  override async embed(text: string): Promise<Float32Array> {
    if (this.#blank.has(text)) return new Float32Array(this.model.dimensions);
    const key = hash("sha256", `${this.model.id}\0${text}`, "base64url");
    const kept = this.#get.get(key);
    if (kept) return floats(kept);
    const vector = await super.embed(text);
    if (this.#db.open) this.#put.run(key, vector);
    return vector;
  }

  /** At full priority and with no pauses. */
  override embedInBackground(text: string): Promise<Float32Array> {
    return this.embed(text);
  }

  /** It ignores the deadline, so that a busy machine gives the same figures. */
  override async rerank(query: string, passages: readonly string[]): Promise<number[] | undefined> {
    if (!this.reranks) return undefined;
    const scores: number[] = [];
    for (const passage of passages) {
      const key = hash("sha256", `${this.reranker.id}\0${query}\0${passage}`, "base64url");
      const kept = this.#get.get(key);
      const [score] = kept
        ? floats(kept)
        : ((await super.rerank(query, [passage], { deadlineMs: 600_000 })) ?? []);
      if (score === undefined) return undefined;
      if (!kept && this.#db.open) this.#put.run(key, Float32Array.of(score));
      scores.push(score);
    }
    return scores;
  }

  override async close(): Promise<void> {
    await super.close();
    this.#db.close();
  }
}

function openCache(): Database.Database {
  mkdirSync(folder, { recursive: true });
  const db = new Database(join(folder, "vectors.db"), { timeout: 60_000 });
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = OFF");
  db.exec("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)");
  return db;
}
