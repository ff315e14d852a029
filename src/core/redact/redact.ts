import { commandArguments, pipedPasswords } from "./commands.ts";
import { keywords } from "./keywords.ts";
import { combine } from "./prefilter.ts";
import { privateKeys } from "./private-keys.ts";
import { marker } from "./span.ts";
import { urls } from "./urls.ts";
import { prefixedTokens, unprefixedTokens } from "./vendors.ts";

/** Raised whenever the rules improve, so that stored history is scanned again. */
export const redactionVersion: number = 5;

const findSecrets = combine([
  privateKeys,
  prefixedTokens,
  unprefixedTokens,
  urls,
  commandArguments,
  pipedPasswords,
  keywords,
]);

/** Removing one secret can uncover its neighbour. The cap keeps a crafted chain of them linear. */
const maxPasses = 8;

/** Replaces the value of each secret with `[redacted]`, keeping the words around it, and with `keepLines` its line and page breaks. */
export function redact(text: string, { keepLines = false } = {}): string {
  let current = text;
  for (let pass = 0; pass < maxPasses; pass++) {
    const next = redactOnce(current, keepLines);
    if (next === current) break;
    current = next;
  }
  return current;
}

function redactOnce(text: string, keepLines: boolean): string {
  const spans = findSecrets(text).sort((a, b) => a.start - b.start);
  if (spans.length === 0) return text;
  let result = "";
  let position = 0;
  for (const { start, end } of spans) {
    if (start >= position) result += text.slice(position, start) + marker;
    if (keepLines) result += text.slice(Math.max(start, position), end).replace(/[^\n\f]/g, "");
    position = Math.max(position, end);
  }
  return result + text.slice(position);
}
