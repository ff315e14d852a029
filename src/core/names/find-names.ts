// Finds names by their shape alone. It runs on every passage that is indexed, so it has no grammar.
import { isCommon, isNeverName } from "./common-words.ts";
import { nameKey } from "./keys.ts";

export interface Name {
  key: string;
  /** As it was written. */
  label: string;
  /** Where it starts in the text. */
  at: number;
  shape: "words" | "identifier" | "file" | "described";
}

const upper = "A-ZÀ-ÖØ-ÞĀ-ɏΆ-ΫЀ-Я";
const letter = "A-Za-z0-9À-ÖØ-öø-ɏ\\u0300-\\u036fΆ-ώЀ-ӿḀ-ỿ";
const word = `(?:[A-Z]\\.(?= ?[A-Z])|[${upper}][${letter}]{0,40}(?:[-'’_&][${letter}]{1,40}){0,6}(?:\\+\\+|#)?)`;
const connective =
  "(?:of the|of|the|de la|de|del|della|der|den|di|da|do|dos|du|van|von|la|le|al|bin|ibn|mac|&)";
/** Headings and the labels of list items have capitals for show, so they match first and are passed over. */
const display = "(?:^#{1,6} .*|\\*\\*[^*\\n]{1,80}(?::\\*\\*|\\*\\*(?=:|$)))";
const capitalised = new RegExp(
  `${display}|${word}(?:(?: (?:${connective} ){0,2}|(?<=\\.))${word}){0,7}`,
  "gm",
);
/** A capital inside an identifier or a path starts no name. */
const joinedBefore = new RegExp(`[${letter}_./\\\\-]`);
const joinedAfter = new RegExp(`[${letter}_]|[./\\\\][a-z]`, "y");
const connectives = new RegExp(` (?:${connective} )+`);

/** Starts at the joint, since trying every word of the text costs several times as much. */
const joint = /[A-Z\d](?<=[a-z].)|[._-](?<=\w.)[A-Za-z]/g;
const identifierChar = /[\w.-]/;
const fileName =
  /\w\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|c|cc|cpp|h|hpp|cs|php|sh|sql|md|txt|json|jsonl|ya?ml|toml|ini|conf|env|lock|xml|html|css|scss|vue|csv|pdf|docx|xlsx|tf|proto|mod|ipynb)$/i;
const codeShape =
  /^[A-Za-z](?:.*[a-z][A-Z][a-z]|[a-z][A-Z]|.*_[A-Za-z]|[a-z-]*\d{1,2}[a-z]{0,4}$|[\w-]+\.[a-z]{2,})/;
/** `pg-boss` and `auth-api`, but not `well-known`, `re-run` or `check-in`. */
const toolShape =
  /^[b-df-hj-np-tv-xz]{2,4}-[a-z]{2}|[a-z]{2}-(?:[b-df-hj-np-tv-xz]{2,4}|api|cli|ui|service|server|worker)$/;

const quoted = /`([^`\n]{2,60})`|["“]([A-Z][^"“”\n.,:;!?]{2,60})[.,]?["”]/g;
const described =
  / (service|team|project|repo|cluster|pipeline|database)\b(?<=\b(?:[Tt]he|[Oo]ur) ([a-z]{3,20}) \1)/g;
const vague = /^(?:new|old|whole|entire|current|first|last|next|right)$/;

const sentenceStart = /(?<=(?:^|[.!?:\n|…\udc00-\udfff])[\s"'“‘([*_#>•/–—-]{0,16})/y;
const plainWord = /^.[^ A-Z\d+#'’]*$/;
/** What follows a name that opens a sentence: a singular verb, or a pause. An order or a plural has neither. */
const afterSubject =
  /(?:,| \(| and [A-Z]| (?:will|can|had|did|said|told|took|left|went|got|made|wrote|ran|runs|built|met|led|chose|became|won't|can't|now|also|just|still|never|always|only|is|was|has|[a-z]{2,}(?:ed|[^sui]s))(?:n't)?\b)/y;

const maxIdentifierChars = 60;
const maxQuotedWords = 8;

/** The names in a text, with repeats. */
export function findNames(text: string): Name[] {
  const names: Name[] = [];
  const add: Add = (label, at, shape) => {
    const key = nameKey(label);
    if (!isNeverName(key) && !/^\d+$/.test(key)) names.push({ key, label, at, shape });
  };
  for (const run of text.matchAll(capitalised)) addRun(text, run[0], run.index, add);
  addIdentifiers(text, add);
  for (const { 1: code, 2: title, index } of text.matchAll(quoted)) {
    if (title?.includes(" ") && isTitle(title)) add(title, index + 1, "words");
    if (code && /^[A-Za-z][\w-]*$/.test(code) && !isCommon(code.toLowerCase()))
      add(code, index + 1, "identifier");
  }
  for (const { 1: noun, 2: first = "", index } of text.matchAll(described)) {
    if (!isNeverName(first) && !vague.test(first)) add(`${first} ${noun}`, index - first.length, "described");
  }
  return names;
}

type Add = (label: string, at: number, shape: Name["shape"]) => void;

function addRun(text: string, run: string, start: number, add: Add): void {
  const end = start + run.length;
  if (run[0] === run[0]?.toLowerCase() || joinedBefore.test(text.charAt(start - 1))) return;
  if (matchesAt(joinedAfter, text, end)) return;
  const opens = matchesAt(sentenceStart, text, start);
  // Most capitals only open a sentence.
  if (opens && plainWord.test(run) && !matchesAt(afterSubject, text, end)) return;

  const words = run.split(" ");
  const count = words.length;
  if (opens && isOrdinary(words[0]) && !(count > 1 && words[0] === "New")) words.shift();
  while (words.length > 0 && (isNeverName(bare(words[0])) || /^[a-z&]/.test(words[0] ?? ""))) words.shift();
  const at = end - words.join(" ").length;
  if (/^I['’]/.test(words.at(-1) ?? "")) words.pop();
  const label = words.join(" ").replace(/['’](?:s|d|ll)$/, "");
  if (!label) return;

  if (words.length === 1) {
    const isShown =
      opens || count > 1 || label === label.toUpperCase() || /["“]/.test(text.charAt(start - 1));
    if (isShown && isOrdinary(label)) return;
  } else if (label === label.toUpperCase() && words.some(isOrdinary)) return;
  add(label, at, "words");
  if (words.length === 1) return;

  // "Bank of Sweden" and "Priya's Mac" name Sweden and Priya too.
  const pieces = label.split(connectives).flatMap((piece) => piece.split(/['’]s /));
  if (pieces.length === 1) return;
  for (const piece of pieces)
    if (piece.includes(" ") || !isOrdinary(piece)) add(piece, at + label.indexOf(piece), "words");
}

function addIdentifiers(text: string, add: Add): void {
  joint.lastIndex = 0;
  for (let found = joint.exec(text); found; found = joint.exec(text)) {
    let [start, end] = [found.index, joint.lastIndex];
    while (identifierChar.test(text.charAt(start - 1))) start--;
    while (identifierChar.test(text.charAt(end))) end++;
    joint.lastIndex = end;
    if (end - start > maxIdentifierChars) continue;
    const label = text.slice(start, end).replace(/[.-]+$/, "");
    if (fileName.test(label)) add(label, start, "file");
    else if (codeShape.test(label) || toolShape.test(label)) add(label, start, "identifier");
  }
}

/** Quoted words are a name if the first and the last have capitals; otherwise they are speech. */
function isTitle(text: string): boolean {
  const words = text.split(" ");
  return words.length <= maxQuotedWords && /^[A-Z\d]/.test(words.at(-1) ?? "");
}

function bare(word = ""): string {
  return word.toLowerCase().replace(/['’](?:s|m|d|re|ve|ll)$/, "");
}

function isOrdinary(word = ""): boolean {
  return /n['’]t$/.test(word) || isCommon(bare(word));
}

function matchesAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at;
  return sticky.test(text);
}
