import type { Span } from "./span.ts";

/** A way of finding secrets, which is only asked about the places where one of its cues occurs. */
export interface Rule {
  /** Literal text of two characters or more. */
  readonly cues: readonly string[];
  readonly ignoreCase?: boolean;
  find(text: string, cues: readonly Span[]): Span[];
}

const hashBits = 15;
const hashMask = (1 << hashBits) - 1;

/** A rolling hash of the last three characters, blind to ASCII case. */
function roll(hash: number, code: number): number {
  return ((hash << (hashBits / 3)) ^ ((code | 32) & 127)) & hashMask;
}

/**
 * Runs up to sixteen rules in one pass over a text. A table look-up per character is several times
 * faster than searching with a regular expression of many alternatives.
 */
export function combine(rules: readonly Rule[]): (text: string) => Span[] {
  const rulesByHash = new Uint16Array(hashMask + 1);
  rules.forEach((rule, index) => {
    for (const hash of rule.cues.flatMap(hashesOf))
      rulesByHash[hash] = (rulesByHash[hash] ?? 0) | (1 << index);
  });
  const patterns = rules.map(({ cues, ignoreCase }) => new RegExp(anyOf(cues), ignoreCase ? "iy" : "y"));

  return (text) => {
    const found: Span[][] = [];
    let hash = 0;
    for (let at = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      let candidates = rulesByHash[hash] ?? 0;
      for (let index = 0; candidates !== 0 && at >= 2; index++, candidates >>= 1) {
        const pattern = patterns[index];
        if (!(candidates & 1) || !pattern) continue;
        pattern.lastIndex = at - 2;
        if (!pattern.test(text)) continue;
        const cues = found[index] ?? [];
        found[index] = cues;
        cues.push({ start: at - 2, end: pattern.lastIndex });
      }
    }
    return found.flatMap((cues, index) => rules[index]?.find(text, cues) ?? []);
  };
}

/** A pattern for any of these literal texts, preferring the longest. */
export function anyOf(literals: readonly string[]): string {
  const longestFirst = literals.toSorted((a, b) => b.length - a.length);
  return `(?:${longestFirst.map((literal) => literal.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|")})`;
}

/** A cue of two characters is entered with every character that may follow it. */
function hashesOf(cue: string): number[] {
  const spellings = [cue, cue.toUpperCase(), cue.charAt(0).toUpperCase() + cue.slice(1)];
  return spellings.flatMap((spelling) => {
    const firstTwo = roll(roll(0, spelling.charCodeAt(0)), spelling.charCodeAt(1));
    if (spelling.length > 2) return [roll(firstTwo, spelling.charCodeAt(2))];
    return Array.from({ length: 128 }, (_, code) => roll(firstTwo, code));
  });
}
