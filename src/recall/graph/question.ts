// What the question tells the walk: which entities it names, and what it still wants to know.
import { sum } from "../../core/collections.ts";
import { letters } from "../../core/names/keys.ts";
import { termsOf, tokensOf } from "../../core/terms.ts";
import type { Corpus } from "../../store/search.ts";
import type { Query, QueryWord } from "../query.ts";

export class Question {
  readonly #letters: string;
  /** Where in `#letters` a word starts or ends. */
  readonly #edges = new Set([0]);
  readonly #rarity: Map<string, number>;
  /** The rarity of words that pick out a single passage. */
  readonly #unique: number;

  constructor({ text, words }: Query, { passages, frequency }: Corpus) {
    let joined = "";
    for (const token of tokensOf(text)) {
      joined += letters(token);
      this.#edges.add(joined.length);
    }
    this.#letters = joined;
    const rarity = (count: number): number => Math.log(1 + passages / Math.max(1, count));
    this.#unique = rarity(1);
    this.#rarity = new Map(
      words.filter(({ filler }) => !filler).map(({ term }) => [term, rarity(frequency.get(term) ?? 0)]),
    );
  }

  /** Where it names this entity, in any letter case. */
  spanOf(key: string): [start: number, end: number] | undefined {
    for (let at = this.#letters.indexOf(key); at >= 0; at = this.#letters.indexOf(key, at + 1))
      if (this.#edges.has(at) && this.#edges.has(at + key.length)) return [at, at + key.length];
    return undefined;
  }

  /** From 0 to 1, how unlikely it is that the question has this name's words by chance. */
  certainty(label: string): number {
    return Math.min(1, sum(new Set(termsOf(label)), (term) => this.#rarity.get(term) ?? 0) / this.#unique);
  }

  /** The share of the question's subject that is in `words`, of what is not in `known`. */
  gain(words: readonly QueryWord[], known: ReadonlySet<string>): number {
    const open = sum(this.#rarity, ([term, rarity]) => (known.has(term) ? 0 : rarity));
    const found = sum(words, ({ term }) => (known.has(term) ? 0 : (this.#rarity.get(term) ?? 0)));
    return open > 0 ? found / open : 0;
  }
}
