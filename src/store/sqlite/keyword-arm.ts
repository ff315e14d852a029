// FTS5's own ranking scores every match, which takes seconds on a large store. Here each term's list
// of passages is read up to a bound, and the passages that hold the rarest terms are nominated.
import type { Scope } from "./connection.ts";
import type { Admit } from "./filter.ts";
import { firstPassageRow, keywordTable } from "./passages.ts";

/** The postings read for one query, shared among its terms. Of a term with more, the last stored are read. */
const postingBudget = 48_000;
const maxPostingsPerTerm = 8000;

export interface KeywordNominees {
  passages: number[];
  frequency: Map<string, number>;
}

export function nominateByKeyword(
  scope: Scope,
  terms: readonly string[],
  size: { passages: number; lastPassage: number },
  limit: number,
  admit: Admit,
): KeywordNominees {
  const cap = Math.min(maxPostingsPerTerm, Math.ceil(postingBudget / terms.length));
  const frequency = new Map<string, number>();
  const weights = new Map<number, number>();
  const credit = (numbers: readonly number[], weight: number): void => {
    for (const number of numbers) weights.set(number, (weights.get(number) ?? 0) + weight);
  };

  const common: { term: string; weight: number; oldestRead: number }[] = [];
  for (const term of terms) {
    const numbers = postings(scope, [term], cap);
    const oldestRead = numbers.at(-1) ?? 0;
    const isCut = numbers.length === cap;
    const count = isCut
      ? Math.max(cap, (size.passages * cap) / (size.lastPassage - oldestRead + 1))
      : numbers.length;
    const weight = Math.log(1 + size.passages / (count + 0.5));
    frequency.set(term, count);
    credit(numbers, weight);
    if (isCut) common.push({ term, weight, oldestRead });
  }

  // Common words can be rare together, in passages older than those read above.
  const rarest = common.sort((a, b) => b.weight - a.weight).slice(0, 3);
  if (rarest.length > 1) {
    const together = postings(
      scope,
      rarest.map(({ term }) => term),
      limit,
    );
    for (const { weight, oldestRead } of rarest)
      credit(
        together.filter((number) => number < oldestRead),
        weight,
      );
  }

  const base = firstPassageRow(scope.dataset);
  return { frequency, passages: admit(bestFirst(weights, base), limit) };
}

/** The numbers, within the dataset, of the passages that hold all these terms, from the last stored. */
function postings({ sql, dataset }: Scope, terms: readonly string[], limit: number): number[] {
  const table = keywordTable(dataset);
  const json = sql.value<string>(
    `SELECT json_group_array(rowid & 0xffffffff) FROM (
       SELECT rowid FROM ${table} WHERE ${table} MATCH ? ORDER BY rowid DESC LIMIT ?)`,
    ...[terms.map((term) => `"${term.replaceAll('"', '""')}"`).join(" AND "), limit],
  );
  return JSON.parse(json ?? "[]");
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
