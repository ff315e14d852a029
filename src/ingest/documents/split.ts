import type { DocumentFormat, IncomingDocument } from "../../contract/documents.ts";
import { defined } from "../../core/collections.ts";
import type { DocumentPart } from "../../core/documents.ts";
import { head, oneLine, tail } from "../../core/text.ts";
import { formatOf } from "./formats.ts";
import { codeMarks } from "./structure/code.ts";
import { csvMarks, jsonMarks, yamlMarks } from "./structure/data.ts";
import { markdownMarks } from "./structure/markdown.ts";
import { lineMarks, type Mark, paragraphMarks } from "./structure/marks.ts";
import { pack } from "./structure/pack.ts";

export type { IncomingDocument };

const nameChars = 120;
const headingChars = 240;
/** Each page costs a part, so what follows this many is left unnumbered. */
const mostPages = 50_000;

const splitters: Record<DocumentFormat, (text: string) => DocumentPart[]> = {
  markdown: (text) => withLines(cut(text, markdownMarks)),
  text: (text) => withLines(cut(text, paragraphMarks)),
  code: (text) => withLines(cut(text, codeMarks)),
  json: (text) => withLines(cut(text, jsonMarks, keyPath)),
  yaml: (text) => withLines(cut(text, yamlMarks, keyPath)),
  csv: (text) => withLines(cut(text, csvMarks)),
  outline: (text) => cut(text, markdownMarks),
  rows: (text) =>
    withLines(cut(text, lineMarks)).map(({ text, firstLine, lastLine }) => ({
      text,
      heading: firstLine === lastLine ? `row ${firstLine}` : `rows ${firstLine}–${lastLine}`,
    })),
  pages: cutPages,
};

/** Cuts a clean document into parts along its structure, in time linear in its length. */
export function splitDocument({ source, text, format }: IncomingDocument): DocumentPart[] {
  return splitters[format ?? formatOf(source)](text);
}

function cut(text: string, marksOf: (text: string) => Iterable<Mark>, join = headingPath): DocumentPart[] {
  return pack(text, marksOf(text)).map(({ start, end, paths }) =>
    defined({ text: text.slice(start, end), heading: headingOf(paths, join) }),
  );
}

function headingPath(names: string[]): string {
  return names.join(" > ");
}

function keyPath(names: string[]): string {
  return names.map((name, index) => (index === 0 || name.startsWith("[") ? name : `.${name}`)).join("");
}

/** The path that the sections share, then each one's own name: `Setup > Linux, macOS`. */
function headingOf(paths: string[][], join: (names: string[]) => string): string | undefined {
  const longest = paths.reduce((a, b) => (b.length > a.length ? b : a));
  const parting = longest.findIndex((name, level) => paths.some((path) => (path[level] ?? name) !== name));
  const short = (name: string) => oneLine(head(name, nameChars));
  const names = (parting < 0 ? longest : longest.slice(0, parting)).map(short);
  if (parting >= 0)
    names.push([...new Set(paths.flatMap((path) => path[parting] ?? []))].map(short).join(", "));
  const heading = join(names);
  return heading.length > headingChars ? `…${tail(heading, headingChars - 1)}` : heading || undefined;
}

/** Blank lines at either end of a part are not counted as its own. */
function withLines(parts: DocumentPart[]): DocumentPart[] {
  let line = 1;
  for (const part of parts) {
    const { text } = part;
    part.firstLine = line + countOf("\n", text.slice(0, Math.max(0, text.search(/\S/))));
    part.lastLine = line + countOf("\n", text.trimEnd());
    line += countOf("\n", text);
  }
  return parts;
}

/** No part crosses a page, however short. Blank pages go with the page after them. */
function cutPages(text: string): DocumentPart[] {
  const parts: DocumentPart[] = [];
  const word = /\S/g;
  for (let start = 0, page = 1; start < text.length; page++) {
    word.lastIndex = start;
    const first = word.exec(text)?.index ?? start;
    page += countOf("\f", text.slice(start, first));
    if (page > mostPages) return parts.concat(cut(text.slice(start), paragraphMarks));
    const feed = text.indexOf("\f", first);
    word.lastIndex = feed;
    const end = feed >= 0 && word.test(text) ? feed + 1 : text.length;
    for (const part of cut(text.slice(start, end), paragraphMarks)) parts.push({ ...part, page });
    start = end;
  }
  return parts;
}

function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}
