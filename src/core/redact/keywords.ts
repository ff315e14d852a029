import { findAssigned } from "./assignments.ts";
import { findInHeader } from "./headers.ts";
import { findInLogin } from "./logins.ts";
import { foreignWords, kindOf } from "./names.ts";
import type { Rule } from "./prefilter.ts";
import { findInProse } from "./prose.ts";
import { matchAt, type Span, scan } from "./span.ts";

const stems = "pass pw psk secret token key auth cookie bearer cred _pat pin login mnemonic";
/** Cues that are part of an ordinary word: "shopping", "author", "incredible", and a test runner's `PASS:`. */
const insideWord =
  /pin[a-z]|(?<=[a-z])pin|author(?!iz)|authen|cred[^es]|pass(?:[ei][dnos]|age)|key[bw]|tokeni|(?<![\w-])PASS:/y;
const nameStart = /(?<=([\w-]{0,60}))/y;
const nameRest = /(?:[\w-]{0,60}[A-Za-z\d])?/y;

/** Finds the secrets that a nearby name or word gives away. */
export const keywords: Rule = {
  cues: [...stems.split(" "), "seed phrase", "recovery phrase", ...foreignWords],
  ignoreCase: true,
  find: findByKeyword,
};

function findByKeyword(text: string, cues: readonly Span[]): Span[] {
  let inspectedTo = 0;
  return scan(cues, (hitStart, hitEnd) => {
    if (hitEnd <= inspectedTo || matchAt(insideWord, text, hitStart)) return undefined;
    let start = hitStart - (matchAt(nameStart, text, hitStart)?.[1]?.length ?? 0);
    if (start < hitStart && text[start - 1] === "\\") start++;
    // Chinese and Japanese put no space between a word and the value that follows it.
    const end =
      hitEnd + (text.charCodeAt(hitStart) > 0x2e80 ? 0 : (matchAt(nameRest, text, hitEnd)?.[0].length ?? 0));
    inspectedTo = end;
    const name = text.slice(start, end);
    const credentials = findInHeader(text, name, end) ?? findInLogin(text, name, end);
    if (credentials) return credentials;
    const qualifier = /^key$/i.test(name)
      ? /[A-Za-z]+ $/.exec(text.slice(Math.max(0, start - 14), start))
      : null;
    const kind = kindOf((qualifier?.[0] ?? "") + name);
    if (!kind) return undefined;
    const mention = { name, kind, start, end };
    return findAssigned(text, mention) ?? findInProse(text, mention);
  });
}
