import { matchAt, type Span } from "./span.ts";

/** A possible secret, without its quotes. */
export interface Value extends Span {
  /** Its first characters only, so that turning down a huge one costs little. */
  readonly text: string;
  readonly quoted: boolean;
}

const judgedChars = 160;
const maxQuotedChars = 4096;

const opening = /(?:[bru@$](?=["']))?("""|'''|\\{0,15}["']|`|&quot;|[“‘«„「『])|\*\*(?=[^\s*])(?!`)/y;
const closers: Readonly<Record<string, string>> = {
  "“": "”",
  "‘": "’",
  "«": "»",
  "„": "“",
  "「": "」",
  "『": "』",
};

/** Bare values end at a space, an escaped newline, a closing quote or tag, or East Asian text. */
const bareChar = String.raw`[^\s"'\`\\<\x1b\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]|\\(?![nrt"'\\\s])|["'](?<=\w.)(?=\w\w)|<(?!\/|br)`;
const bareHead = new RegExp(`(?:${bareChar}){1,${judgedChars}}`, "y");
const bareRest = /[^\s"'`\\]*/y;

/** Reads the quoted or bare value at a position. A bare one also ends where `stop` matches. */
export function readValue(text: string, position: number, stop?: RegExp): Value | undefined {
  const from = text.startsWith("**`", position) ? position + 2 : position;
  const open = matchAt(opening, text, from);
  const start = from + (open?.[0].length ?? 0);
  if (open) {
    const quote = open[1] ?? open[0];
    const end = closingQuote(text, start, closers[quote] ?? quote);
    if (end !== undefined) return valueBetween(text, start, end, true);
  }
  const head = matchAt(bareHead, text, start)?.[0];
  if (!head) return undefined;
  const cut = stop ? head.search(stop) : -1;
  return valueBetween(
    text,
    start,
    start + withoutPunctuation(cut < 0 ? head : head.slice(0, cut)).length,
    false,
  );
}

/** The whole of a value that was judged secret by its first characters. */
export function spanOf(text: string, { start, end, quoted }: Value): Span {
  if (quoted || end - start < judgedChars - 8) return { start, end };
  return { start, end: end + (matchAt(bareRest, text, end)?.[0].length ?? 0) };
}

export function valueBetween(text: string, start: number, end: number, quoted: boolean): Value | undefined {
  if (end <= start) return undefined;
  return { start, end, quoted, text: text.slice(start, Math.min(end, start + judgedChars)) };
}

function closingQuote(text: string, start: number, quote: string): number | undefined {
  const window = text.slice(start, start + maxQuotedChars);
  const escapes = quote.startsWith("\\") ? quote.length - 1 : 0;
  for (let at = window.indexOf(quote); at >= 0; at = window.indexOf(quote, at + 1)) {
    let backslashes = 0;
    while (window[at - backslashes - 1] === "\\") backslashes++;
    // Each level of escaping doubles the backslashes that make a quote part of the value.
    if (backslashes % (2 * escapes + 2) !== 0) continue;
    if (quote === "'" && at > 0 && window[at + 1] === "'") at++;
    else return window.lastIndexOf("\n", at) < 0 ? start + at : undefined;
  }
  return undefined;
}

/** Drops the punctuation of the sentence or code around a bare value. */
function withoutPunctuation(word: string): string {
  // An ellipsis marks an example, so it stays for the judge to see.
  if (word.endsWith("...")) return word;
  let end = word.length;
  while (end > 0) {
    const last = word.charAt(end - 1);
    const opener = "([{"[")]}".indexOf(last)];
    if (opener ? word.includes(opener) : !".,;:?".includes(last)) break;
    end--;
  }
  return word.slice(0, end);
}
