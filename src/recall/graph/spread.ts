// The graph arm. Score flows from the best hits along shared entities and memories' edges, fading at each step.
// A passage keeps its best path and not the sum of all, which would favour whatever is well connected.
import { uniqueBy } from "../../core/collections.ts";
import { titleNames } from "../../core/names/entities.ts";
import { findNames } from "../../core/names/find-names.ts";
import type { Ranked } from "../rank.ts";
import type { Searcher } from "../searcher.ts";
import { type Link, linksFrom } from "./links.ts";
import { LocalGraph, type Node } from "./local-graph.ts";
import { Question } from "./question.ts";

/**
 * Each step follows the `seeds` best hits that score `floor` of the first. It looks among `breadth` passages
 * fetched for it, and as many that are ranked already.
 */
const reaches = {
  auto: { steps: 2, seeds: 3, floor: 0.75, breadth: 24 },
  graph: { steps: 3, seeds: 6, floor: 0.3, breadth: 80 },
};
/** What a link carries to a passage that adds none of the question's words. One that adds all gets twice that. */
const unguidedShare = 0.7;
/** Each further neighbour of a seed gets less, so that every seed's best comes before any seed's crowd. */
const crowdingShare = 0.85;
/** Nothing is lifted past what led to it, so the best direct hit stays first. */
const ceilingShare = 0.98;
const maxQuestionNames = 8;

/** The hits so far, with what their entities and edges lead to. */
export async function spread(
  searcher: Searcher,
  ranked: readonly Ranked[],
  mode: "auto" | "graph",
): Promise<Ranked[]> {
  const top = ranked[0]?.score;
  if (!top) return [...ranked];
  const reach = reaches[mode];
  const question = new Question(searcher.query, searcher.corpus);
  const graph = new LocalGraph(ranked);
  const titled = liftNamed(graph, question, top);
  let unseen = findNames(searcher.query.text)
    .map(({ key }) => key)
    .filter((key) => !titled.includes(key))
    .slice(0, maxQuestionNames);

  for (let step = 0; step < reach.steps; step++) {
    const best = graph.best().slice(0, reach.breadth);
    const seeds = best
      .slice(0, reach.seeds)
      .filter((node) => !node.followed && node.score >= top * reach.floor);
    for (const seed of seeds) seed.followed = true;
    const { terms, memories, between } = await linksFrom(searcher.dataset, question, seeds, unseen);
    if (terms.length + memories.length === 0) break;

    const more = await searcher.more({ terms, memories, keywordLimit: reach.breadth });
    const targets = [...new Set([...best, ...graph.add(more.ranked)])];
    if (unseen.length > 0) liftNamed(graph, question, top);
    unseen = [];
    for (const seed of seeds) {
      const neighbours = targets.flatMap((node) => {
        const link = node !== seed && between(seed, node);
        return link ? [{ node, link }] : [];
      });
      flow(seed, neighbours, question, top);
    }
  }
  return graph.ranked();
}

/** Lifts the best passage of each document whose title the question names, and gives those titles' keys. */
function liftNamed(graph: LocalGraph, question: Question, top: number): string[] {
  const named = uniqueBy(graph.best(), ({ direct }) => direct.candidate.title).flatMap((node) =>
    titleNames(node.direct.candidate.title ?? "").flatMap((name) => {
      const span = question.spanOf(name.key);
      return span ? [{ node, name, start: span[0], end: span[1] }] : [];
    }),
  );
  // A question about "New York Harbour" does not name "York".
  const whole = named.filter(
    ({ start, end }) =>
      !named.some(
        (other) => other.start <= start && other.end >= end && other.end - other.start > end - start,
      ),
  );
  for (const { node, name } of uniqueBy(whole, ({ start }) => start)) {
    const { score } = node.direct;
    const lifted = score + (top * ceilingShare - score) * question.certainty(name.label);
    node.lift(Math.min(lifted, top * ceilingShare), [name.label]);
  }
  return whole.map(({ name }) => name.key);
}

function flow(seed: Node, neighbours: { node: Node; link: Link }[], question: Question, top: number): void {
  const guided = neighbours
    .map(({ node, link }) => {
      const gain = question.gain(node.direct.keywords.words, seed.covered);
      return { node, link, share: link.strength * unguidedShare * (1 + gain) };
    })
    .sort((a, b) => b.share - a.share || b.node.direct.score - a.node.direct.score);
  guided.forEach(({ node, link, share }, place) => {
    const carried = seed.score * Math.min(1, share) * crowdingShare ** place;
    // The link and the passage's own match are separate evidence, and add up as chances do.
    const score = carried + node.direct.score * (1 - carried / top);
    node.lift(Math.min(score, seed.score * ceilingShare), [...seed.trail, link.label], seed.covered);
  });
}
