import { isCode, isHarmless, looksChosen, looksRandom } from "./judge.ts";
import { matchAt, type Span } from "./span.ts";
import { readValue, spanOf } from "./values.ts";

const separator = String.raw`(?:\\{0,7}["'])?\]? {0,8}(?:=>|[:=,]|(?= ["']))[ \[]{0,8}(?:\\{0,7}["'\`])?`;
const authorization = new RegExp(
  `${separator}(Basic |Bearer |Token |Bot |Api-?Key |Key |Negotiate |NTLM |SSWS )? {0,8}`,
  "iy",
);
const cookieStart = new RegExp(`${separator}(?=[\\w.%-]{1,80}=[^\\s=>])`, "y");
const cookiePairs =
  /[\w.%-]{1,80}=(?:"[^\s"]{1,4096}"|[^\s;"'`\\]*)(?:; ?(?!(?:path|domain|expires|max-age|samesite)=)[\w.%-]{1,80}=[^\s;"'`\\]*){0,200}/iy;

/** The credentials after `Authorization`, `Bearer` or `Cookie`. */
export function findInHeader(text: string, name: string, end: number): Span | undefined {
  if (/cookies?$/i.test(name)) return findCookies(text, end);
  const lead = /authorization$/i.test(name)
    ? matchAt(authorization, text, end)
    : /^bearer$/i.test(name) && matchAt(/ +/y, text, end);
  if (!lead) return undefined;
  const value = readValue(text, end + lead[0].length);
  if (!value || /\s/.test(value.text) || isHarmless(value.text) || isCode(value.text)) return undefined;
  const hasScheme = lead[1] !== undefined;
  const isSecret =
    looksChosen(value.text) || looksRandom(value.text) || (hasScheme && value.text.length >= 12);
  return isSecret && value.text.length >= 6 ? spanOf(text, value) : undefined;
}

function findCookies(text: string, end: number): Span | undefined {
  const lead = matchAt(cookieStart, text, end) ?? (text[end - 7] === "-" ? matchAt(/ /y, text, end) : null);
  if (!lead) return undefined;
  const from = end + lead[0].length;
  const pairs = matchAt(cookiePairs, text, from)?.[0];
  if (!pairs) return undefined;
  const start = from + pairs.indexOf("=") + 1;
  const values = pairs.split(";").map((pair) => pair.slice(pair.indexOf("=") + 1));
  return values.every((value) => isHarmless(value.slice(0, 160)))
    ? undefined
    : { start, end: from + pairs.length };
}
