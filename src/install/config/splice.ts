/** One replacement in a text. It holds what it removed, so that it can be undone. */
export interface Splice {
  at: number;
  removed: string;
  inserted: string;
}

export function replacing(text: string, start: number, end: number, inserted: string): Splice {
  return { at: start, removed: text.slice(start, end), inserted };
}

export function applySplice(text: string, { at, removed, inserted }: Splice): string {
  return text.slice(0, at) + inserted + text.slice(at + removed.length);
}

/** Ways to undo a splice, nearest first: later edits may have moved its text or repeated it. */
export function reversals(text: string, { at, removed, inserted }: Splice): Splice[] {
  const found: Splice[] = [];
  for (let i = inserted ? text.indexOf(inserted) : -1; i >= 0; i = text.indexOf(inserted, i + 1)) {
    found.push({ at: i, removed: inserted, inserted: removed });
  }
  return found.sort((a, b) => Math.abs(a.at - at) - Math.abs(b.at - at));
}

export function lineEnding(text: string): string {
  return /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";
}

export function lineStart(text: string, at: number): number {
  const before = text.slice(0, at);
  return Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")) + 1;
}

/** Where the line's break begins, or the end of the text. */
export function lineEnd(text: string, at: number): number {
  return at + text.slice(at).search(/[\r\n]|$/);
}
