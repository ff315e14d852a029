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

/** Asks `inspect` about each cue, except those within a secret already found, so that it is read once. */
export function scan(
  cues: readonly Span[],
  inspect: (start: number, end: number) => Span | undefined,
): Span[] {
  const spans: Span[] = [];
  for (const { start, end } of cues) {
    const span = start < (spans.at(-1)?.end ?? 0) ? undefined : inspect(start, end);
    if (span) spans.push(span);
  }
  return spans;
}

/** The start of a word, also after an escaped newline, a percent escape or a terminal colour. */
export const wordStart = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\[[\d;]{1,12}m)`;

/** A set from words separated by white space. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
