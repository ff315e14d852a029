import type { Explanation } from "../../contract/recall.ts";
import { fitBytes, oneLine } from "../../core/text.ts";
import type { Note } from "../render.ts";
import { chanceToSpeak } from "./chance.ts";
import type { Choice } from "./choose.ts";
import { subjectOf } from "./moment.ts";

const rounded = (value: number): number => Number(value.toFixed(3));

/** `fresh` are the chosen notes that the session does not know yet, and `shown` those of them that fitted. */
export function explain(choice: Choice, fresh: readonly Note[], shown: readonly Note[]): Explanation {
  const { moment, query, reason, notes, weighed } = choice;
  const isOpen = weighed.some(({ chance, barred }) => !barred && chance >= chanceToSpeak);
  const candidates = weighed.map(({ hit: { candidate, score }, features, chance, barred }) => {
    const { id, kind, text, part } = candidate;
    const isIn = (list: readonly Note[]): boolean =>
      list.some((note) => note.candidate.id === id && note.candidate.part === part);
    const verdicts: [boolean, string | undefined][] = [
      [isIn(shown), "told"],
      [isIn(fresh), "no room"],
      [isIn(notes), "already known"],
      [barred !== undefined, barred],
      [isOpen && chance >= chanceToSpeak, "others say it better"],
    ];
    return {
      ...{ id, kind, text: fitBytes(oneLine(text), 1000), score: rounded(score), chance: rounded(chance) },
      features: Object.fromEntries(Object.entries(features).map(([name, value]) => [name, rounded(value)])),
      verdict: verdicts.find(([holds]) => holds)?.[1] ?? "too weak",
    };
  });
  const known = notes.length > 0 && fresh.length === 0 ? " The session knows all of it already." : "";
  return { moment, subject: subjectOf(query).map(({ label }) => label), reason: reason + known, candidates };
}
