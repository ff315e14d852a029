// The few passages that one search has reached, with the scores that the walk has given them.
import { type Mention, mentionsOf } from "../../core/names/entities.ts";
import { bestFirst, keyOf, type Ranked } from "../rank.ts";

export class Node {
  /** As the question alone scored it. */
  readonly direct: Ranked;
  score: number;
  path?: string[];
  /** The question's terms that it holds, or that the path to it held. */
  covered: ReadonlySet<string>;
  followed = false;
  #mentions?: Mention[];

  constructor(direct: Ranked, score: number) {
    this.direct = direct;
    this.score = score;
    this.covered = new Set(direct.keywords.words.map(({ term }) => term));
  }

  get mentions(): Mention[] {
    this.#mentions ??= mentionsOf(this.direct.candidate);
    return this.#mentions;
  }

  /** The start of a path that goes on from here. */
  get trail(): string[] {
    const { candidate, keywords } = this.direct;
    const words = keywords.words.filter(({ filler }) => !filler).slice(0, 3);
    return this.path ?? [candidate.title ?? (words.map(({ label }) => label).join(" ") || "a better hit")];
  }

  lift(score: number, path: string[], covered: Iterable<string> = []): void {
    if (score <= this.score) return;
    this.score = score;
    this.path = path;
    this.covered = new Set([...this.covered, ...covered]);
  }
}

export class LocalGraph {
  readonly #nodes = new Map<string, Node>();
  readonly #brought = new Set<Node>();

  constructor(ranked: readonly Ranked[]) {
    for (const hit of ranked) this.#nodes.set(keyOf(hit.candidate), new Node(hit, hit.score));
  }

  /** What is new here counts for nothing until the walk lifts it. */
  add(hits: readonly Ranked[]): Node[] {
    return bestFirst(hits).map((hit) => {
      const key = keyOf(hit.candidate);
      const known = this.#nodes.get(key);
      if (known) return known;
      const node = new Node(hit, 0);
      this.#brought.add(node);
      this.#nodes.set(key, node);
      return node;
    });
  }

  best(): Node[] {
    return [...this.#nodes.values()].sort((a, b) => b.score - a.score);
  }

  ranked(): Ranked[] {
    return this.best()
      .filter((node) => node.path || !this.#brought.has(node))
      .map(({ direct, score, path }) => (path ? { ...direct, score, path } : direct));
  }
}
