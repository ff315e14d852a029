// Other ways in which a query's word may have been written, beyond what stemming covers.
import { termsOf } from "../core/terms.ts";

/** English words whose forms do not share a stem. People ask "when did I buy" of having said "I bought". */
const irregular = `become became|begin began begun|break broke broken|bring brought|build built|buy bought|catch caught|
child children|choose chose chosen|come came|draw drew drawn|drink drank drunk|drive drove driven|eat ate eaten|
fall fell fallen|feed fed|feel felt|fight fought|find found|fly flew flown|foot feet|forget forgot forgotten|
freeze froze frozen|give gave given|go went gone|grow grew grown|hang hung|hear heard|hide hid hidden|hold held|
index indices|keep kept|lead led|learn learnt|leave left|lend lent|lose lost|make made|meet met|mouse mice|pay paid|
person people|ride rode ridden|run ran|see saw seen|sell sold|send sent|sing sang sung|sit sat|sleep slept|
speak spoke spoken|spend spent|stand stood|steal stole stolen|stick stuck|swim swam|take took taken|teach taught|
throw threw thrown|tooth teeth|understand understood|wake woke woken|wear wore worn|win won|write wrote written`;

let families: Map<string, string[]> | undefined;

export function irregularForms(term: string): string[] {
  families ??= new Map(
    irregular
      .split("|")
      .map(termsOf)
      .flatMap((forms) => forms.map((form) => [form, forms.filter((other) => other !== form)] as const)),
  );
  return families.get(term) ?? [];
}

/** Shorter words are one slip away from too many others. */
const misspellable = /^[a-z]{6,20}$/;
const letters = [..."abcdefghijklmnopqrstuvwxyz"];

/** The terms of the words one slip away: a letter dropped, added, changed or swapped. The first is taken to be right. */
export function closeSpellings(word: string): string[] {
  const lower = word.toLowerCase();
  if (!misspellable.test(lower)) return [];
  const words = [...lower].flatMap((letter, index) => {
    const [before, after] = [lower.slice(0, index + 1), lower.slice(index + 1)];
    const added = letters.map((other) => before + other + after);
    if (index === 0) return added;
    const start = before.slice(0, -1);
    const swapped = start + after.slice(0, 1) + letter + after.slice(1);
    return [...added, swapped, ...["", ...letters].map((other) => start + other + after)];
  });
  return [...new Set(termsOf(words.join(" ")))];
}
