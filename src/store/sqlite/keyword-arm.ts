// FTS5's own ranking scores every match, which takes seconds on a large store. Here each term's list
// of passages is read up to a bound, and the passages that hold the rarest terms are nominated.
import type { Scope } from "./connection.ts";
import { onShelf, type Sieve } from "./filter.ts";
import { keywordTable, shelfRows } from "./passages.ts";

/** The postings read for one query, shared among its terms. Of a term with more, the last stored are read. */
const postingBudget = 48_000;
const maxPostingsPerTerm = 8000;

export interface Size {
  passages: number;
  lastPassage: number;
}

/** The keyword table's answer for some terms, from which each shelf's nominees are drawn. */
export class KeywordArm {
  /** How many passages hold each term. */
  readonly frequency = new Map<string, number>();
  readonly #scope: Scope;
  readonly #size: Size;
  readonly #cap: number;
  readonly #read = new Map<string, number[]>();

  constructor(scope: Scope, terms: readonly string[], size: Size, shelves: readonly number[]) {
    this.#scope = scope;
    this.#size = size;
    this.#cap = Math.min(maxPostingsPerTerm, Math.ceil(postingBudget / terms.length));
    for (const term of terms) {
      let count = 0;
      for (const shelf of shelves) {
        const numbers = this.#postings({ shelf }, [term], this.#cap);
        this.#read.set(`${shelf} ${term}`, numbers);
        // A cut list is taken to go on as densely as it began.
        const shareRead = numbers.length < this.#cap ? 1 : 1 - ((numbers.at(-1) ?? 1) - 1) / size.lastPassage;
        count += numbers.length / shareRead;
      }
      this.frequency.set(term, Math.min(count, size.passages));
    }
  }

  nominate(sieve: Sieve, limit: number): number[] {
    const weights = new Map<number, number>();
    const credit = (numbers: readonly number[], weight: number): void => {
      for (const number of numbers) weights.set(number, (weights.get(number) ?? 0) + weight);
    };
    const common: { term: string; weight: number; oldestRead: number }[] = [];
    for (const [term, count] of this.frequency) {
      const weight = Math.log(1 + this.#size.passages / (count + 0.5));
      let numbers = this.#read.get(`${sieve.shelf} ${term}`) ?? [];
      // The filter must come before the cut.
      if (numbers.length === this.#cap && sieve.narrow) numbers = this.#postings(sieve, [term], this.#cap);
      credit(numbers, weight);
      if (numbers.length === this.#cap) common.push({ term, weight, oldestRead: numbers.at(-1) ?? 0 });
    }

    // Common words can be rare together, in passages older than those read above.
    const rarest = common.sort((a, b) => b.weight - a.weight).slice(0, 3);
    if (rarest.length > 1) {
      const together = this.#postings(
        sieve,
        rarest.map(({ term }) => term),
        limit,
      );
      for (const { weight, oldestRead } of rarest)
        credit(
          together.filter((number) => number < oldestRead),
          weight,
        );
    }
    return sieve.admit(bestFirst(weights, sieve.shelf * shelfRows), limit);
  }

  /** The numbers, within the shelf, of the passages that hold all these terms, from the last stored. */
  #postings(
    { shelf, narrow }: Pick<Sieve, "shelf" | "narrow">,
    terms: readonly string[],
    limit: number,
  ): number[] {
    const table = keywordTable(this.#scope.dataset);
    const filter = narrow
      ? `AND EXISTS (SELECT 1 FROM passages p WHERE p.row = k.rowid AND ${narrow.where})`
      : "";
    const json = this.#scope.sql.value<string>(
      `SELECT json_group_array(rowid & ${shelfRows - 1}) FROM (
         SELECT rowid FROM ${table} k WHERE ${table} MATCH ? AND ${onShelf(shelf, "rowid")} ${filter}
         ORDER BY rowid DESC LIMIT ?)`,
      ...[
        terms.map((term) => `"${term.replaceAll('"', '""')}"`).join(" AND "),
        ...(narrow?.values ?? []),
        limit,
      ],
    );
    return JSON.parse(json ?? "[]");
  }
}

/** Passage rows by falling weight, the later stored first among equals. */
function* bestFirst(weights: Map<number, number>, base: number): Iterable<number> {
  // Weight and number share one double, since a typed array sorts many times faster than pairs.
  const packed = new Float64Array(weights.size);
  let index = 0;
  for (const [number, weight] of weights) packed[index++] = Math.round(weight * 100) * 2 ** 32 + number;
  packed.sort();
  while (index-- > 0) yield base + ((packed[index] as number) % 2 ** 32);
}
