// Does `context` hold the answer when the store has one, and stay silent when it has none?
import { groupBy } from "#waymark/core/collections.js";
import { type Half, holdsAnswer } from "../gate/prompts.ts";
import {
  type Call,
  conversations,
  fewFacts,
  largeHistory,
  modes,
  preferences,
  realHistory,
  scriptedSessions,
  type Trial,
} from "../gate/trials.ts";
import { type Figure, percent, type Suite } from "../suite.ts";

export const run: Suite = async ({ quick, verbose }) => {
  const halves: Half[] = quick ? ["held-out"] : ["held-out", "tuning"];
  const figures: Figure[] = [];
  for (const [mode, open] of Object.entries(modes)) {
    const measured = await open(async (call, home) => {
      const trials = await realHistory(call, home, halves);
      for (const more of quick ? [] : [fewFacts, scriptedSessions, conversations, preferences])
        trials.push(...(await more(call)));
      return measure(call, trials, mode, verbose);
    });
    figures.push(...measured);
  }
  if (quick) return figures;
  const large = await modes["by keyword"](async (call, home) =>
    measure(call, await largeHistory(call, home, halves), "by keyword", verbose),
  );
  return [...figures, ...large];
};

async function measure(call: Call, trials: Trial[], mode: string, verbose: boolean): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, group] of groupBy(trials, (trial) => trial.name)) {
    const held: boolean[] = [];
    const heldOfParaphrases: boolean[] = [];
    const spoke: boolean[] = [];
    for (const { dataset, prompts } of group) {
      for (const prompt of prompts) {
        const { text } = await call("context", { dataset, prompt: prompt.text });
        const holds = holdsAnswer(text, prompt);
        if (prompt.answers) held.push(holds);
        else spoke.push(text !== "");
        if (prompt.paraphrase) heldOfParaphrases.push(holds);
        if (verbose && (prompt.answers ? !holds : text))
          console.log(`${name}, ${mode}: ${prompt.text}\n${text || "(silence)"}\n`);
      }
    }
    const hasTargets = name.startsWith("real history");
    const add = (what: string, shares: boolean[], target?: string): void => {
      if (shares.length === 0) return;
      const label = `${name}, ${mode}: ${what}, % of ${shares.length}`;
      figures.push({ name: label, value: percent(shares), target: hasTargets ? target : undefined });
    };
    add("holds the answer", held, "at least 80");
    add("holds it for a paraphrase", heldOfParaphrases);
    add("speaks off topic", spoke, "at most 5");
  }
  return figures;
}
