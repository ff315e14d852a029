import { linesOf, type Mark, mostMarks, paragraphMarks } from "./marks.ts";

/** Keys below this depth are not named. */
const maxDepth = 8;
const maxNesting = 10_000;

/** Keys, and items that are objects or arrays. Comments and JSON Lines pass; unmatched brackets make it plain text. */
export function jsonMarks(text: string): Iterable<Mark> {
  const marks: Mark[] = [];
  const open: { closer: string; items: number }[] = [];
  /** Where the current member began: after the last comma or bracket, or on the line after that. */
  let memberAt = 0;
  let key: [start: number, end: number] | undefined;
  for (let at = 0; at < text.length; at++) {
    if (marks.length > mostMarks) return marks;
    if (open.length > maxNesting) return paragraphMarks(text);
    const character = text[at];
    if (character === '"') {
      const start = at + 1;
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
      if (at >= text.length) return paragraphMarks(text);
      key = [start, at];
    } else if (character === ":") {
      if (key && open.length <= maxDepth)
        marks.push({ at: memberAt, depth: open.length, name: text.slice(...key) });
      key = undefined;
    } else if (character === "{" || character === "[") {
      const parent = open.at(-1);
      if (!parent) marks.push({ at, depth: 0 });
      else if (parent.closer === "]" && open.length <= maxDepth)
        marks.push({ at: memberAt, depth: open.length, name: `[${parent.items}]` });
      open.push({ closer: character === "{" ? "}" : "]", items: 0 });
      memberAt = at + 1;
    } else if (character === "}" || character === "]") {
      if (open.pop()?.closer !== character) return paragraphMarks(text);
    } else if (character === ",") {
      const parent = open.at(-1);
      if (parent) parent.items++;
      memberAt = at + 1;
    } else if (character === "\n") {
      if (memberAt === at) memberAt++;
    } else if (character === "/" && text[at + 1] === "/") {
      const end = text.indexOf("\n", at);
      at = end < 0 ? text.length : end;
    }
  }
  return open.length ? paragraphMarks(text) : marks;
}

/** Keys and list items, by their indentation. Text with no key at all is plain text. */
export function yamlMarks(text: string): Iterable<Mark> {
  const marks: Mark[] = [];
  const open: { column: number; item?: number }[] = [];
  /** Lines set in further than this are inside a block of text. */
  let scalarColumn = Infinity;
  let commentAt: number | undefined;

  function enter(at: number, column: number, key?: string): void {
    let sibling: (typeof open)[number] | undefined;
    while ((open.at(-1)?.column ?? -1) >= column) sibling = open.pop();
    const item = key === undefined ? (sibling?.item ?? -1) + 1 : undefined;
    open.push({ column, item });
    if (open.length <= maxDepth) marks.push({ at, depth: open.length, name: key ?? `[${item}]` });
  }

  for (const { at, line } of linesOf(text)) {
    if (marks.length > mostMarks) break;
    const indent = line.search(/\S/);
    if (indent < 0 || indent > scalarColumn) continue;
    if (line[indent] === "#") {
      commentAt ??= at;
      continue;
    }
    if (marks.length && /^---( |$)/.test(line)) {
      open.length = 0;
      marks.push({ at, depth: 0 });
    }
    const [, dash = "", quoted, bare] =
      /^(-(?: +|$))?(?:(?:["']([^"']*)["']|([^\s"'[{#-][^:]*(?::\S[^:]*)?)):(?: |$))?/.exec(
        line.slice(indent),
      ) ?? [];
    const key = quoted ?? bare;
    // A list may be level with its key, so its items count as set in by half a column.
    if (dash) enter(commentAt ?? at, indent + 0.5);
    if (key !== undefined) enter(commentAt ?? at, indent + dash.length, key);
    const opensScalar = /[:-] [|>][-+\d]{0,2}( #.*)?$/.test(line);
    scalarColumn = opensScalar ? indent + (key === undefined ? 0 : dash.length) : Infinity;
    commentAt = undefined;
  }
  return marks.length ? marks : paragraphMarks(text);
}

/** Rows of CSV as it was saved, all under the line that names their columns. */
export function* csvMarks(text: string): Iterable<Mark> {
  for (const { line } of linesOf(text)) {
    if (!line || /^sep=.$/i.test(line)) continue;
    yield { at: 0, depth: 1, name: line };
    break;
  }
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '"') quoted = !quoted;
    else if (text[at] === "\n" && !quoted) yield { at: at + 1, depth: 2 };
  }
}
