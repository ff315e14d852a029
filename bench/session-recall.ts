import { type Figure, percent } from "./suite.ts";

/** Session-level hit@1 and hit@5, from the rank of each question's first gold session (-1 for none). */
export function hitRates(label: string, ranks: readonly number[], targets?: [string, string]): Figure[] {
  return [1, 5].map((k, index) => ({
    name: `${label}hit@${k}`,
    value: percent(ranks.map((rank) => rank >= 0 && rank < k)),
    target: targets?.[index],
  }));
}
