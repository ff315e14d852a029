// Texts that name an entry of a collection, or merely a thing, and so give no value that another could replace.
import { classOf, clausesOf, isContent } from "./clauses.ts";
import { kinds } from "./kinds.ts";
import { attributes, looksPast, stem, words } from "./lexicon.ts";
import type { Token } from "./tokens.ts";

const isProperty = ({ word }: Token) => (attributes.get(stem(word)) ?? "number") !== "number";

/** Nouns for the members of a series, which a number names wherever it stands. */
const entries =
  words(`note item entry fact memory record ticket issue task bug case order invoice message run test
  sample example topic chapter question`);

const versioned = words("runtime version release compiler interpreter toolchain sdk framework baseline");

/** "Node 22 is our runtime" gives the number as a value, where "Shelf 22 is my job" picks out a shelf. */
function givesVersion(tokens: readonly Token[], at: number): boolean {
  const [verb, opening, ...described] = tokens.slice(at + 1).filter(({ tag }) => tag !== "filler");
  if (verb?.tag !== "be" || !/^(?:definite|self|team)$/.test(opening?.tag ?? "")) return false;
  return kinds.has(tokens[at - 1]?.word ?? "") || described.some(({ word }) => versioned.has(word));
}

/** What picks out one of a series: the 12 of "Ticket 12 is assigned to Ana". */
export function serialOf(tokens: readonly Token[]): string | undefined {
  const numbered = tokens.find(({ measure }, index) => {
    const noun = tokens
      .slice(Math.max(index - 2, 0), index)
      .findLast(({ word }) => word !== "number" && word !== ":");
    const counts =
      tokens[index + 1]?.tag === "word" &&
      noun !== undefined &&
      classOf(noun) !== undefined &&
      noun !== tokens[0];
    return measure === "count" && entries.has(noun?.word ?? "") && !counts;
  });
  if (numbered) return numbered.word;
  const at = tokens.findIndex(
    ({ measure, word }) => measure === "count" || /^(?:#|\p{L}+[-_#])\d+$/u.test(word),
  );
  const label = tokens.slice(0, Math.max(at, 0));
  const isVerb = (token: Token, index: number) =>
    token.tag === "word" &&
    (looksPast(token.word) ||
      (index > 0 && /[^s]s$/.test(token.word)) ||
      /^(?:link|change)$/.test(classOf(token) ?? "") ||
      (index > 0 && classOf(token)));
  const names = label.every(
    (token, index) =>
      token.tag === "definite" || (isContent(token) && !isVerb(token, index) && !isProperty(token)),
  );
  const serial = tokens[at];
  if (givesVersion(tokens, at)) return undefined;
  return serial && names && (label.length > 0 || serial.tag === "name") ? serial.word : undefined;
}

/** Whether it says something, as "the kiln is red" and "kiln: red" do and "red kiln" does not. */
export function isClaim(tokens: readonly Token[]): boolean {
  if (tokens.some(({ tag }) => tag === "be")) return true;
  return clausesOf(tokens).some(
    ({ subject, helpers, verb, rest }) =>
      helpers.length > 0 ||
      (verb &&
        (classOf(verb) ||
          looksPast(verb.word) ||
          subject.some((token) => !isContent(token) || /s$/.test(token.word)) ||
          /s$/.test(verb.word))) ||
      (subject.length > 0 &&
        (rest[0]?.word === ":" || [...subject, ...(verb ? [verb] : [])].some(isProperty))) ||
      [...subject, ...rest].some(({ word }) => /^(?:now|instead|nolonger)$/.test(word)),
  );
}
