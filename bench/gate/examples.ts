// Turns what `context --explain` says of the tuning prompts into examples to fit the gate to.
import { groupBy } from "#waymark/core/collections.js";
import { type Example, fit } from "./logistic.ts";
import { holdsAnswer, type Prompt } from "./prompts.ts";
import {
  conversations,
  fewFacts,
  largeHistory,
  modes,
  nearMisses,
  realHistory,
  scriptedSessions,
  type Trial,
} from "./trials.ts";

interface Seen {
  trial: string;
  prompt: Prompt;
  hits: { features: Record<string, number>; holds: boolean }[];
}

/** What each kind of store counts for, whatever its number of prompts. */
const importance: Record<string, number> = {
  "real history, tuning": 3,
  "large history, tuning": 1.5,
  "few facts": 1.5,
  "scripted sessions": 1.5,
};
/** The sets' prompts are short and people's are often long, with words that say nothing of the subject. */
const wrappings = [
  [
    "I'm back at my desk after lunch and have about an hour.",
    "Keep it short, and don't change any files yet.",
  ],
  [
    "Before the meeting I need to sort one more thing out.",
    "Check the details carefully instead of guessing.",
  ],
  [
    "Switching tasks for a moment, since a colleague is waiting on this.",
    "List the steps, then run the tests.",
  ],
];

export async function gather(mode: keyof typeof modes): Promise<Seen[]> {
  const seen = await seenIn(mode, async (call, home) => {
    const real = await realHistory(call, home, ["tuning"]);
    return [
      ...real.map((trial) => ({ ...trial, prompts: [...trial.prompts, ...nearMisses()] })),
      ...(await fewFacts(call)),
      ...(await scriptedSessions(call)),
      ...(await conversations(call)),
    ];
  });
  if (mode === "with the model") return seen;
  return [...seen, ...(await seenIn(mode, (call, home) => largeHistory(call, home, ["tuning"])))];
}

type Setup = (...given: Parameters<Parameters<(typeof modes)["by keyword"]>[0]>) => Promise<Trial[]>;

export function seenIn(mode: keyof typeof modes, setUp: Setup): Promise<Seen[]> {
  return modes[mode](async (call, home) => {
    const seen: Seen[] = [];
    for (const { name, dataset, prompts } of await setUp(call, home)) {
      for (const prompt of [...prompts, ...prompts.flatMap(wrapped)]) {
        const { explanation } = await call("context", { dataset, prompt: prompt.text, explain: true });
        const hits = (explanation?.candidates ?? [])
          .filter(({ verdict }) => !["says too little", "since replaced"].includes(verdict))
          .map(({ features, text }) => ({ features, holds: holdsAnswer(text, prompt) }));
        seen.push({ trial: name, prompt, hits });
      }
    }
    return seen;
  });
}

function wrapped(prompt: Prompt, index: number): Prompt[] {
  const [before, after] = wrappings[index % (wrappings.length * 4)] ?? [];
  return before ? [{ ...prompt, text: `${before} ${prompt.text} ${after}` }] : [];
}

export function weightsFor(seen: readonly Seen[], hasMeaning: boolean): Record<string, number> {
  const counts = (hit: Seen["hits"][number]): boolean => "meaning" in hit.features === hasMeaning;
  const names = Object.keys(seen.flatMap(({ hits }) => hits).find(counts)?.features ?? {});
  const groups = groupBy(seen, ({ trial, prompt }) => `${trial} ${Boolean(prompt.answers)}`);
  const examples = [...groups.values()].flatMap((group) =>
    group.flatMap(({ trial, prompt, hits }, index): Example[] => {
      const shouldSpeak = prompt.answers !== undefined;
      const kept = hits.filter((hit) => counts(hit) && (hit.holds || !shouldSpeak));
      const weight = (importance[trial] ?? 0.7) / group.length;
      const example = (weight: number, changed = {}): Example => ({
        ...{ shouldSpeak, weight },
        hits: kept.map(({ features }) => [
          1,
          ...names.map((name) => ({ ...features, ...changed })[name] ?? 0),
        ]),
      });
      // People word prompts in more ways than these sets do, so each also counts a little with another wording.
      return kept.length > 0 ? [example(weight), example(weight / 4, { phrasing: (index % 3) - 1 })] : [];
    }),
  );
  const weights = fit(examples, names.length + 1);
  return Object.fromEntries(
    ["bias", ...names].map((name, index) => [name, Number(weights[index]?.toFixed(2))]),
  );
}
