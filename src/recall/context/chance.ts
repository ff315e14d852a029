// The gate: a logistic model of whether a hit is worth a turn's context.
import { sum } from "../../core/collections.ts";
import type { Features } from "./evidence.ts";
import { weights } from "./weights.ts";

/** The best hit must reach this for anything to be said. */
export const chanceToSpeak = 0.6;
/** Once there is something to say, a doubtful hit costs little beside it. */
const chanceToJoin = 0.3;
/** A hit with this small a share of the best one's odds is padding. */
const minShareOfOdds = 0.003;

/** What each place further down the ranking costs a hit's odds, when notes are put in order. */
const placeDiscount = 0.8;

const odds = (chance: number): number => chance / (1 - chance + 1e-9);

/** Takes hits in their ranked order. The ranking knows their neighbours, which the gate does not. */
export function inOrderOfTelling<T extends { chance: number }>(hits: readonly T[]): T[] {
  const worth = (hit: T): number => odds(hit.chance) * placeDiscount ** hits.indexOf(hit);
  return hits.toSorted((a, b) => worth(b) - worth(a));
}

/** Whether a hit is told, given the chance of the best. */
export function passes(chance: number, best: number): boolean {
  return best >= chanceToSpeak && chance >= chanceToJoin && odds(chance) >= odds(best) * minShareOfOdds;
}

export function chanceOf(features: Features): number {
  const model: Features = features.meaning === undefined ? weights.byWords : weights.withMeaning;
  const logit = sum(
    Object.entries(model),
    ([name, weight]) => weight * (name === "bias" ? 1 : (features[name] ?? 0)),
  );
  return 1 / (1 + Math.exp(-logit));
}
