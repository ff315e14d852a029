// What leads out of the best hits, and how much of their score each link can carry.
import { isMemoryId, type MemoryId } from "../../core/ids.ts";
import type { Mention } from "../../core/names/entities.ts";
import { mentionMark, subjectMark } from "../../core/names/keys.ts";
import type { Edge } from "../../core/records.ts";
import { currencyTypes } from "../../store/knowledge.ts";
import type { Dataset } from "../../store/store.ts";
import type { Node } from "./local-graph.ts";
import type { Question } from "./question.ts";

export interface Link {
  /** From 0 to 1. */
  strength: number;
  /** The entity or the edge's type. */
  label: string;
}

/** An entity in this many passages is a hub. Only the passages about it are reached through it. */
const hubPassages = 100;
/** A shared mention carries this much, and half as much for an entity in `halvingPassages` more than two. */
const mentionStrength = 0.7;
const halvingPassages = 10;
const entitiesPerSeed = 16;
const edgesPerStep = 24;

/** `wanted` are keys of entities whose own passages should be fetched, whatever the seeds name. */
export async function linksFrom(
  dataset: Dataset,
  question: Question,
  seeds: readonly Node[],
  wanted: readonly string[],
) {
  // Whatever else names one of the question's own entities is a direct hit already.
  const isLead = ({ key }: Mention): boolean => !question.spanOf(key);
  const leads = new Map(seeds.map((seed) => [seed, seed.mentions.filter(isLead).slice(0, entitiesPerSeed)]));
  const keys = [...new Set([...leads.values()].flat().map(({ key }) => key))];
  const own = wanted.map((key) => subjectMark + key);
  const terms = [...own, ...keys.flatMap((key) => [mentionMark + key, subjectMark + key])];
  const [counts, edges] = await Promise.all([
    terms.length > 0 ? dataset.termCounts({ terms, most: hubPassages }) : undefined,
    edgesOf(dataset, seeds),
  ]);
  const count = (term: string): number => counts?.get(term) ?? 0;
  const shared = keys
    .filter((key) => count(mentionMark + key) > 1)
    .flatMap((key) => [mentionMark + key, subjectMark + key]);

  function byEntity(lead: Mention, target: Node): number {
    const mention = target.mentions.find(({ key }) => key === lead.key);
    if (!mention) return 0;
    const [naming, about] = [count(mentionMark + lead.key), count(subjectMark + lead.key)];
    const asMention =
      naming < hubPassages ? mentionStrength / (1 + Math.max(0, naming - 2) / halvingPassages) : 0;
    // Two documents with one title are parts of a whole or namesakes: neither is the next step.
    const isNamesake = lead.isSubject && target.direct.candidate.kind === "document";
    if (!mention.isSubject || isNamesake || about >= hubPassages) return asMention;
    return Math.max(asMention, 1 / Math.sqrt(Math.max(1, about)) / (1 + naming / hubPassages));
  }

  return {
    /** What to ask the store for. */
    terms: [...own, ...shared].filter((term) => count(term) > 0 && count(term) < hubPassages),
    memories: [...new Set(edges.flatMap(({ from, to }) => [from, to]))],

    between(seed: Node, target: Node): Link | undefined {
      const [here, there] = [seed.direct.candidate, target.direct.candidate];
      // A memory and the turn that states it are one fact.
      if (here.event === there.id || there.event === here.id) return undefined;
      const ends: string[] = [here.id, there.id];
      const links = [
        ...(leads.get(seed) ?? []).map((lead) => ({ strength: byEntity(lead, target), label: lead.label })),
        ...edges
          .filter(({ from, to }) => ends.includes(from) && ends.includes(to))
          .map(({ weight, type }) => ({ strength: weight, label: type })),
      ];
      return links.filter(({ strength }) => strength > 0).sort((a, b) => b.strength - a.strength)[0];
    },
  };
}

/** The edges that bear on what is current are left to the stage that settles it. */
async function edgesOf(dataset: Dataset, seeds: readonly Node[]): Promise<Edge[]> {
  const ids = seeds.map(({ direct }) => direct.candidate.id).filter((id): id is MemoryId => isMemoryId(id));
  if (ids.length === 0) return [];
  const { edges } = await dataset.neighbourhood({ ids, depth: 1, limit: edgesPerStep });
  return edges.filter(({ type }) => !currencyTypes.includes(type));
}
