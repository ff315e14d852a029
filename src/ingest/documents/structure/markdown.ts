import { linesOf, type Mark } from "./marks.ts";

const blockDepth = 7;
/** Only plain paragraphs can be underlined into headings. */
const otherBlock = /^( {4}|\t| *([>|<]|[-*+] |\d+[.)] |[-*_]{3,}$))/;

/** The YAML block that opens a page, with its fences, or nothing. */
export function frontMatter(text: string): string {
  return (
    /^---[ \t]*\n(?=[\w#"'])[\s\S]*?\n(?:---|\.\.\.)[ \t]*(?:\n|$)/.exec(text.slice(0, 20_000))?.[0] ?? ""
  );
}

/** Headings, and below them blocks: a fence or a table has no mark inside it. */
export function* markdownMarks(text: string): Iterable<Mark> {
  let fence: string | undefined;
  /** Held back until its next line shows whether it is a heading. */
  let opening: { at: number; line: string } | undefined;
  let inBlock = false;
  for (const { at, line } of linesOf(text, frontMatter(text).length)) {
    if (fence) {
      if (line.trimStart().startsWith(fence) && /^\s*(`+|~+)$/.test(line)) fence = undefined;
      continue;
    }
    if (opening) {
      const underlined = /^ {0,3}(=+|-+)$/.test(line) && !otherBlock.test(opening.line);
      yield underlined
        ? { at: opening.at, depth: line.endsWith("=") ? 1 : 2, name: plainHeading(opening.line) }
        : { at: opening.at, depth: blockDepth };
      opening = undefined;
      if (underlined) {
        inBlock = false;
        continue;
      }
    }
    const hashes = /^ {0,3}(#{1,6})(?:[ \t]|$)/.exec(line)?.[1];
    fence = /^\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    if (hashes) yield { at, depth: hashes.length, name: plainHeading(line.replace(/^ *#+|\s#+$/g, "")) };
    else if (fence) yield { at, depth: blockDepth };
    else if (line && !inBlock) opening = { at, line };
    inBlock = Boolean(line) && !hashes && !fence;
  }
  if (opening) yield { at: opening.at, depth: blockDepth };
}

function plainHeading(heading: string): string {
  return heading.replace(/!?\[([^[\]]*)\]\([^()]*\)|\*\*|`/g, "$1").trim();
}
