/** Where a secret lies in a text, in UTF-16 units. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export const marker = "[redacted]";

/** Runs a sticky pattern at a position, or a global one from there on. */
export function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

/**
 * Asks `inspect` about each place where a cheap global `trigger` matches. The search resumes after
 * what was found, so a long secret is read once however many triggers it holds.
 */
export function scan(
  text: string,
  trigger: RegExp,
  inspect: (start: number, end: number) => Span | undefined,
): Span[] {
  const spans: Span[] = [];
  for (let hit = matchAt(trigger, text, 0); hit; ) {
    const end = hit.index + hit[0].length;
    const span = inspect(hit.index, end);
    if (span) spans.push(span);
    hit = matchAt(trigger, text, Math.max(end, span?.end ?? 0));
  }
  return spans;
}

/** The start of a word, also after an escaped newline, a percent escape or a terminal colour. */
export const wordStart = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\[[\d;]{1,12}m)`;

/** A set from words separated by white space. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
