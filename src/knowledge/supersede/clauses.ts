import { looksPast, qualifiers, stem, verbs, words } from "./lexicon.ts";
import type { Token } from "./tokens.ts";

export interface Clause {
  subject: Token[];
  /** Auxiliaries, negation and adverbs between the subject and the verb. */
  helpers: Token[];
  /** Absent when "be" is the only verb. */
  verb?: Token;
  rest: Token[];
}

const reasons = words("because since although though which whereas");
const joints = words("but so");

export const isContent = ({ tag }: Token): boolean => tag === "word" || tag === "name" || tag === "number";
export const classOf = (token: Token | undefined) =>
  token?.tag === "word" ? verbs.get(stem(token.word)) : undefined;
const isHelper = (token: Token | undefined) => ["be", "auxiliary", "not"].includes(token?.tag ?? "");
const isPronoun = (token: Token | undefined) => /^(?:i|we|he|she|they|it)$/.test(token?.word ?? "");

/** Where the verb or its first auxiliary stands, or -1. */
function verbAt(tokens: readonly Token[]): number {
  const start = tokens.findIndex(({ tag }) => tag !== "filler" && tag !== "pause");
  const [first, second] = [tokens[start], tokens[start + 1]];
  if (!first) return -1;
  if (isPronoun(first) && first.tag !== "name") return start + 1;
  if ((first.tag === "not" || first.word === "do") && !tokens.some(({ tag }) => tag === "be")) return start;
  const helpers = tokens.flatMap((token, index) => (isHelper(token) && token.tag !== "not" ? [index] : []));
  const relative = tokens.findIndex(({ word, tag }) => tag !== "name" && /^(?:where|that|who)$/.test(word));
  // In "the town where I was born is X", the first verb belongs to the subject.
  const helper = (relative > start && relative < (helpers[0] ?? 0) ? helpers.at(-1) : helpers[0]) ?? -1;
  const inflected = (token: Token) => looksPast(token.word) || /[^s]s$/.test(token.word);
  const opensWithVerb =
    classOf(first) &&
    (looksPast(first.word) ||
      (helper < 0 && !/[^s]s$/.test(first.word) && !(second && classOf(second) && inflected(second))));
  if (opensWithVerb && (helper < 0 || (second?.tag !== "preposition" && helper > start + 3))) return start;
  const candidates = tokens.flatMap((token, index) => {
    const before = tokens[index - 1];
    const follows =
      before && (isContent(before) || ["filler", "not"].includes(before.tag)) && before.word !== "new";
    const open = index > start && token.tag === "word" && follows && (helper < 0 || index < helper - 3);
    return open ? [{ token, index, next: tokens[index + 1] }] : [];
  });
  const pronoun = tokens.findIndex((token) => isPronoun(token) && token.tag !== "name");
  if (pronoun > 0 && first.tag === "preposition") return pronoun + 1;
  if (helper > 0 && !tokens.slice(0, helper).some(({ tag }, index) => index > start && tag === "indefinite"))
    return helper;
  // A verb has something after it: in "reviews the payroll run now", "run" is a noun.
  const bareAtEnd = (token: Token, index: number) =>
    !inflected(token) && tokens.slice(index + 1).every(({ tag }) => tag === "filler");
  const known = candidates.filter(
    ({ token, index, next }) => classOf(token) && next && !bareAtEnd(token, index),
  );
  const found =
    known.find(({ next }) => !classOf(next)) ??
    known[0] ??
    candidates.find(({ token, next }) => inflected(token) && next && next.tag !== "word") ??
    candidates.find(({ next }) => next && next.tag !== "word");
  return found?.index ?? helper;
}

function parse(tokens: Token[]): Clause {
  let start = verbAt(tokens);
  // In "db host: pg-01", the word before the colon is a label.
  if (start < 0 || (start > 0 && tokens[start]?.tag === "word" && tokens[start + 1]?.word === ":")) {
    const value = tokens.findIndex(
      (token, index) =>
        index > 0 && (token.word === ":" || (token.tag === "number" && index === tokens.length - 1)),
    );
    const cut = Math.max(value, 0);
    return { subject: tokens.slice(0, cut), helpers: [], rest: tokens.slice(cut) };
  }
  while (["not", "filler"].includes(tokens[start - 1]?.tag ?? "")) start--;
  let end = start;
  while (isHelper(tokens[end]) || tokens[end]?.tag === "filler") end++;
  const [subject, helpers, next] = [tokens.slice(0, start), tokens.slice(start, end), tokens[end]];
  const last = helpers.findLast(({ tag }) => tag === "be" || tag === "auxiliary");
  const participle =
    next && (looksPast(next.word) || /ing$|^(?:set|born|cut|put|run|read|quit|become)$/.test(next.word));
  const needsParticiple = last?.tag === "be" || /^ha/.test(last?.word ?? "");
  const standsAlone = last?.tag === "be" && end === tokens.length - 1 && !classOf(next);
  if (next?.tag === "word" && (!needsParticiple || participle) && !standsAlone) {
    return { subject, helpers, verb: next, rest: tokens.slice(end + 1) };
  }
  const verb: Token | undefined = last && /^ha/.test(last.word) ? { word: "have", tag: "word" } : undefined;
  return { subject, helpers, verb, rest: tokens.slice(end) };
}

/** Whether what follows a comma or an "and" is a clause of its own, rather than more of a list or a name. */
function opensClause(tokens: readonly Token[]): boolean {
  const [first, second] = tokens.filter(({ tag }) => tag !== "filler" && tag !== "and");
  if (!first || !second || first.word === "instead") return false;
  if (isPronoun(first) || isHelper(first) || classOf(first)) return true;
  const verb = tokens.slice(0, 7).findIndex((token) => isHelper(token) || classOf(token));
  return (
    verb > 0 &&
    verb < tokens.length - 1 &&
    !tokens.slice(0, verb).some(({ tag, word }) => tag === "preposition" && word !== "of")
  );
}

/** The main clauses of a statement, without the reasons given for them. */
export function clausesOf(tokens: readonly Token[]): Clause[] {
  const parts: Token[][] = [];
  let part: Token[] = [];
  let inReason = false;
  for (const [index, token] of tokens.entries()) {
    const inName =
      token.word === "-" && tokens[index - 1]?.tag === "name" && tokens[index + 1]?.tag === "name";
    const weak = inName || token.word === "," || token.word === ":" || token.tag === "and";
    const reason = token.tag === "word" && reasons.has(token.word);
    const strong =
      reason || (token.tag === "pause" && !weak) || (token.tag !== "name" && joints.has(token.word));
    const preamble = () =>
      token.tag === "pause" &&
      !part.some(({ tag, word }) => tag === "name" || tag === "preposition" || qualifiers.has(stem(word)));
    const splits =
      weak &&
      !inName &&
      (inReason || (opensClause(tokens.slice(index + 1)) && (verbAt(part) >= 0 || preamble())));
    if (strong || splits) {
      if (!inReason) parts.push(part);
      part = [];
      inReason = reason;
    } else part.push(token);
  }
  if (!inReason) parts.push(part);
  return parts.filter((found) => found.some(isContent)).map(parse);
}
