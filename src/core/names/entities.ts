// Which entities a passage names, and which of them it is about.
import { uniqueBy } from "../collections.ts";
import type { PassageKind } from "../records.ts";
import { isCommon } from "./common-words.ts";
import { findNames, type Name } from "./find-names.ts";
import { mentionMark, nameKey, subjectMark } from "./keys.ts";

export interface Mention extends Omit<Name, "at"> {
  isSubject: boolean;
}

export interface Nameable {
  kind: PassageKind;
  text: string;
  /** Where the text starts in its record. */
  start: number;
  title?: string;
  heading?: string;
}

/** A pasted listing names hundreds of things and is about none. */
const maxMentions = 48;
const maxTitleWords = 12;
const aliasCue =
  /^,? \(?(?:aka|a\.k\.a\.?|(?:also|better|commonly|formerly) (?:known as|called)|short for) (?:the )?["“`]?$/;

/** Each entity once, subjects first. What a tool printed names nothing, but the file that it touched counts. */
export function mentionsOf(passage: Nameable): Mention[] {
  const { kind, text, start, heading } = passage;
  const isFile = kind === "read" || kind === "edit";
  if (kind === "command" || (isFile && start > 0)) return [];
  const found = isFile ? fileOf(text) : findNames(text);
  const subjects = subjectsOf(passage, found);
  if (subjects.length > 0) {
    for (const [name, alias] of aliasesIn(text, found))
      if (subjects.some(({ key }) => key === name.key)) subjects.push(alias);
  }
  const inHeading = heading ? findNames(heading).filter(({ shape }) => shape !== "words") : [];
  return uniqueBy(subjects.concat(found, inHeading), ({ key }) => key)
    .slice(0, maxMentions)
    .map((name) => ({
      key: name.key,
      label: name.label,
      shape: name.shape,
      isSubject: subjects.includes(name),
    }));
}

/** The search terms that link a passage to its entities. */
export function entityTerms(passage: Nameable): string[] {
  const terms: string[] = [];
  for (const { key, isSubject } of mentionsOf(passage)) {
    terms.push(mentionMark + key);
    if (isSubject) terms.push(subjectMark + key);
  }
  return terms;
}

/** Pairs that the text says are one: "X, aka Y", and "Amazon Web Services (AWS)" either way round. */
export function aliasesIn(text: string, names: readonly Name[] = findNames(text)): [Name, Name][] {
  const ordered = uniqueBy(
    names.toSorted((a, b) => a.at - b.at || b.label.length - a.label.length),
    ({ at }) => at,
  );
  return ordered.flatMap((name, index): [Name, Name][] => {
    const end = name.at + name.label.length;
    const next = ordered.slice(index + 1, index + 4).find(({ at }) => at >= end);
    if (!next || next.key === name.key) return [];
    const between = text.slice(end, next.at).replace(/^["”`]/, "");
    const isShort = between === " (" && (abbreviates(next, name) || abbreviates(name, next));
    return isShort || aliasCue.test(between) ? [[name, next]] : [];
  });
}

/** A title whole, without its parenthetical, and up to its first comma: `Ada, Countess of Lovelace (poet)`. */
export function titleNames(title: string): Name[] {
  const plain = title.replace(/\s\([^()]*\)$/, "");
  const labels = [plain, plain.split(", ")[0] ?? plain].filter((label) => {
    const words = label.split(" ").length;
    return words <= maxTitleWords && (words > 1 || !isCommon(label.toLowerCase()));
  });
  const names = labels.map((label): Name => ({ key: nameKey(label), label, at: -1, shape: "words" }));
  return uniqueBy(names, ({ key }) => key).filter(({ key }) => key.length > 1);
}

function subjectsOf({ kind, text, title, heading }: Nameable, found: readonly Name[]): Name[] {
  const opening = found.find(({ at }) => at === 0 || (at === 4 && /^(?:The|Our) /.test(text)));
  if (kind === "memory") return opening ? [opening] : [];
  if (kind !== "document") return [];
  const names = title ? titleNames(title) : [];
  // A text often opens with a fuller form of its title.
  if (opening && title?.split(" ").some((word) => word.length > 3 && opening.label.includes(word)))
    names.push(opening);
  // Most headings are not names: one is if the text below uses it as one.
  const section = heading ? nameKey(heading.split(" > ").at(-1) ?? "") : "";
  return [...names, ...found.filter(({ key }) => key === section)];
}

function fileOf(text: string): Name[] {
  const label = text.split("\n", 1)[0]?.split(/[\\/]/).at(-1) ?? "";
  const key = nameKey(label);
  return key.length > 1 ? [{ key, label, at: text.indexOf(label), shape: "file" }] : [];
}

/** Its letters come in order in the longer name, from the first. */
function abbreviates(short: Name, long: Name): boolean {
  if (short.key.length >= long.key.length || short.key[0] !== long.key[0]) return false;
  let from = 0;
  return [...short.key].every((character) => {
    from = long.key.indexOf(character, from) + 1;
    return from > 0;
  });
}
