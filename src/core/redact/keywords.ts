import { findAssigned } from "./assignments.ts";
import { findInHeader } from "./headers.ts";
import { foreignWords, kindOf } from "./names.ts";
import { findInProse } from "./prose.ts";
import { matchAt, type Span, scan } from "./span.ts";

const keyword = new RegExp(
  `pass|pwd?|psk|secret|token|key|auth(?!or[^i])|cookie|bearer|cred|_pat\\b|\\bpin\\b|${foreignWords}`,
  "gi",
);
const nameStart = /(?<=([\w-]{0,60}))/y;
const nameRest = /(?:[\w-]{0,60}[A-Za-z\d])?/y;

/** Finds the secrets that a nearby name or word gives away. */
export function findByKeyword(text: string): Span[] {
  let inspectedTo = 0;
  return scan(text, keyword, (hitStart, hitEnd) => {
    if (hitEnd <= inspectedTo) return undefined;
    let start = hitStart - (matchAt(nameStart, text, hitStart)?.[1]?.length ?? 0);
    if (start < hitStart && text[start - 1] === "\\") start++;
    // Chinese and Japanese put no space between a word and the value that follows it.
    const end =
      hitEnd + (text.charCodeAt(hitStart) > 0x2e80 ? 0 : (matchAt(nameRest, text, hitEnd)?.[0].length ?? 0));
    inspectedTo = end;
    const name = text.slice(start, end);
    const inHeader = findInHeader(text, name, end);
    if (inHeader) return inHeader;
    const qualifier = /^key$/i.test(name)
      ? /[A-Za-z]+ $/.exec(text.slice(Math.max(0, start - 14), start))
      : null;
    const kind = kindOf((qualifier?.[0] ?? "") + name);
    if (!kind) return undefined;
    const mention = { name, kind, start, end };
    return findAssigned(text, mention) ?? findInProse(text, mention);
  });
}
