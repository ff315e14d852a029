// Turns text into search terms. Both stores index these terms as they are, so ranking is the same on each.
import { stemmer } from "stemmer";
import { stopWords } from "./stop-words.ts";

/** Scripts written without spaces between words, and Korean, whose particles attach to theirs. */
const unspaced =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}";
const unspacedRuns = new RegExp(`([${unspaced}]+)`, "u");
const han = /\p{sc=Han}/u;
const hiraganaOnly = /^\p{sc=Hiragana}+$/u;
/** A word, or an identifier whose parts are joined by dots, dashes, underscores or apostrophes. */
const tokens = /[\p{L}\p{N}\p{M}]+(?:(?:[.'’-]|_+)[\p{L}\p{N}\p{M}]+){0,15}(?:\+\+|#)?/gu;
const asciiTokens = /[A-Za-z0-9]+(?:(?:[.'-]|_+)[A-Za-z0-9]+){0,15}(?:\+\+|#)?/g;
const nonAscii = /[\u0080-\uffff]/;
const caseChange = /(?<=[\p{Ll}\p{N}])(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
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
const cacheEntries = 100_000;
const cache = new Map<string, readonly string[]>();

/** The terms of a text, in order and with repeats. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const token of tokensOf(text)) for (const term of termsOfToken(token)) terms.push(term);
  return terms;
}

/** Words and identifiers as they were written. */
export function tokensOf(text: string): string[] {
  return text.match(nonAscii.test(text) ? tokens : asciiTokens) ?? [];
}

/** An identifier gives itself and its parts: `pg-boss` gives `pgboss`, `pg` and `boss`. */
export function termsOfToken(token: string): readonly string[] {
  let terms = cache.get(token);
  if (terms) return terms;
  terms = analyse(token);
  if (token.length > maxTermChars) return terms;
  if (cache.size >= cacheEntries) cache.clear();
  // A matched substring keeps its whole source text alive; a copy does not.
  cache.set(Buffer.from(token).toString(), terms);
  return terms;
}

function analyse(token: string): string[] {
  if (!nonAscii.test(token)) return wordTerms(token);
  return token
    .normalize("NFKC")
    .split(unspacedRuns)
    .flatMap((run, index) => (index % 2 ? characterPairs(run) : wordTerms(withoutAccents(run))));
}

function wordTerms(token: string): string[] {
  if (/n['’]t$/i.test(token)) return [];
  const parts = token
    .replace(/['’](s|re|ve|ll|d|m)$/i, "")
    .replace(/^([a-z])\+\+$/i, "$1pp")
    .replace(/^([a-z])#$/i, "$1sharp")
    .split(/[^\p{L}\p{N}\p{M}]+/u)
    .flatMap((part) => (part.length > maxTermChars ? [part] : part.split(caseChange)))
    .filter(Boolean)
    .map((part) => part.toLowerCase().replace(/[ßæœøłđıς]/g, (letter) => plainLetters[letter] ?? letter));
  const words = parts.length > 1 ? [parts.join(""), ...parts] : parts;
  return words
    .filter((word) => !stopWords.has(word))
    .map((word) => [...word.slice(0, maxTermChars * 2)].slice(0, maxTermChars).join(""))
    .map((word) => (/^[a-z]+$/.test(word) ? stemmer(word) : word));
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
