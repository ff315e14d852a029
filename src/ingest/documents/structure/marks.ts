// Each format's structure is found by one pass that builds no syntax tree: it runs on the daemon's main thread,
// on text that redaction may have made invalid.

/** The start of a section, which runs to the next mark that is no deeper. Marks come in the order of the text. */
export interface Mark {
  at: number;
  depth: number;
  name?: string;
}

/** Text past this many marks is cut as if it had no structure, which bounds time and memory. */
export const mostMarks = 500_000;

export interface Line {
  at: number;
  /** The start of the line, which is enough to tell its kind and bounds the work of any pattern. */
  line: string;
}

const lineChars = 300;

export function* linesOf(text: string, from = 0): Iterable<Line> {
  for (let at = from; at < text.length; ) {
    const newline = text.indexOf("\n", at);
    const end = newline < 0 ? text.length : newline;
    yield { at, line: text.slice(at, Math.min(end, at + lineChars)).trimEnd() };
    at = end + 1;
  }
}

export function* paragraphMarks(text: string): Iterable<Mark> {
  let afterBlank = false;
  for (const { at, line } of linesOf(text)) {
    if (line && afterBlank) yield { at, depth: 1 };
    afterBlank = !line;
  }
}

export function* lineMarks(text: string): Iterable<Mark> {
  for (const { at, line } of linesOf(text)) if (line) yield { at, depth: 1 };
}
