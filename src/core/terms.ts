// Turns text into search terms. Both stores index these terms as they are, so ranking is the same on each.
import { stemmer } from "stemmer";
import { stopWords } from "./stop-words.ts";
import { TokenTable } from "./token-table.ts";
import { asciiTokenEnd, mayStartToken, tokensOf } from "./tokens.ts";

export { tokensOf };

/** Scripts written without spaces between words, and Korean, whose particles attach to theirs. */
const unspaced =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}";
const unspacedRuns = new RegExp(`([${unspaced}]+)`, "u");
const han = /\p{sc=Han}/u;
const hiraganaOnly = /^\p{sc=Hiragana}+$/u;
const nonAscii = /[\u0080-\uffff]/;
const caseChange =
  /(?<=[\p{Ll}\p{N}])(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;
const plainLetters: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
};

/** Longer runs are encoded data; their start still finds them. */
const maxTermChars = 48;
/** The terms of tokens already met. Most have one, which is kept bare. */
let known: TokenTable<string | readonly string[]> | undefined;
const stems = new Map<string, string>();
const stemsKept = 30_000;
const scratch = Buffer.allocUnsafeSlow(1 << 14);

/** The terms of a text, in order and with repeats. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  const bytes =
    text.length * 3 < scratch.length - 2 ? scratch : Buffer.allocUnsafe(Buffer.byteLength(text) + 2);
  const size = bytes.write(text);
  bytes[size] = bytes[size + 1] = 0;
  for (let at = 0; at < size; ) {
    if (!mayStartToken(bytes[at] as number)) {
      at++;
      continue;
    }
    const end = asciiTokenEnd(bytes, at);
    if (end > 0) addTerms(terms, bytes, at, end);
    at = end > 0 ? end : addRunTerms(terms, bytes, at);
  }
  return terms;
}

/** An identifier gives itself and its parts: `pg-boss` gives `pgboss`, `pg` and `boss`. */
export function termsOfToken(token: string): readonly string[] {
  const terms: string[] = [];
  const bytes = Buffer.from(token);
  addTerms(terms, bytes, 0, bytes.length);
  return terms;
}

/** Leaves the text up to the next space or control character, which no token holds, to `tokensOf`. Returns its end. */
function addRunTerms(terms: string[], bytes: Buffer, start: number): number {
  let end = start;
  while ((bytes[end] as number) > 0x20) end++;
  for (const token of tokensOf(bytes.toString("utf8", start, end)))
    for (const term of termsOfToken(token)) terms.push(term);
  return end;
}

function addTerms(terms: string[], bytes: Buffer, start: number, end: number): void {
  let hash = 0;
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + (bytes[at] as number)) | 0;
  known ??= new TokenTable();
  let found = known.get(bytes, start, end, hash);
  if (found === undefined) {
    const analysed = analyse(bytes.toString("utf8", start, end));
    found = analysed.length === 1 ? (analysed[0] as string) : analysed;
    if (end - start <= maxTermChars) known.add(bytes, start, end, hash, found);
  }
  if (typeof found === "string") terms.push(found);
  else for (let index = 0; index < found.length; index++) terms.push(found[index] as string);
}

function analyse(token: string): string[] {
  if (!nonAscii.test(token)) return wordTerms(token);
  return token
    .normalize("NFKC")
    .split(unspacedRuns)
    .flatMap((run, index) => (index % 2 ? characterPairs(run) : wordTerms(withoutAccents(run))));
}

function wordTerms(token: string): string[] {
  const parts = /^[A-Za-z][a-z]*$/.test(token) ? [token.toLowerCase()] : partsOf(token);
  const terms: string[] = [];
  for (const word of parts.length > 1 ? [parts.join(""), ...parts] : parts) {
    if (stopWords.has(word)) continue;
    const cut =
      word.length > maxTermChars
        ? [...word.slice(0, maxTermChars * 2)].slice(0, maxTermChars).join("")
        : word;
    terms.push(/^[a-z]+$/.test(cut) ? stem(cut) : cut);
  }
  return terms;
}

function partsOf(token: string): string[] {
  if (/n['’]t$/i.test(token)) return [];
  const plain = token
    .replace(/['’](s|re|ve|ll|d|m)$/i, "")
    .replace(/^([a-z])\+\+$/i, "$1pp")
    .replace(/^([a-z])#$/i, "$1sharp");
  const parts: string[] = [];
  // `match` and `replace` are several times faster than `split`, which builds a new expression at each call.
  for (const run of plain.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []) {
    for (const part of run.length > maxTermChars ? [run] : run.replace(caseChange, " ").split(" "))
      parts.push(part.toLowerCase().replace(/[ßæœøłđıς]/g, (letter) => plainLetters[letter] ?? letter));
  }
  return parts;
}

/** Identifiers are many, and the words that they are made of few. */
function stem(word: string): string {
  let stemmed = stems.get(word);
  if (stemmed !== undefined) return stemmed;
  if (stems.size >= stemsKept) stems.clear();
  stemmed = stemmer(word);
  stems.set(word, stemmed);
  return stemmed;
}

function withoutAccents(text: string): string {
  return text.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
}

/** Overlapping pairs find words without a dictionary. A Chinese character can be a word alone, so it counts too. */
function characterPairs(run: string): string[] {
  const characters = [...run];
  if (characters.length === 1) return hiraganaOnly.test(run) ? [] : characters;
  return characters.flatMap((character, index) => {
    const next = characters[index + 1];
    return [...(next ? [character + next] : []), ...(han.test(character) ? [character] : [])];
  });
}

/** A single Chinese character or a pair of Japanese syllables: searchable, but most often grammar. */
export function isFragment(term: string): boolean {
  return (term.length === 1 && han.test(term)) || hiraganaOnly.test(term);
}

export function isUnspaced(token: string): boolean {
  return unspacedRuns.test(token);
}
