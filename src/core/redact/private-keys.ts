import type { Rule } from "./prefilter.ts";
import { matchAt, type Span, scan } from "./span.ts";

const restOfArmour = /(?: BLOCK)? ?-{4,5}|(?<=: )\d+/y;
/** What stands between a key's lines once it has been escaped, quoted, diffed or numbered. */
const gap = String.raw`(?:\\{1,8}[nrt]|[\s"'\`,>#*|→\\-]|\+(?=[ "'])|\d{1,6}(?=[\t→:|]| \|):?){0,80}`;
const header = String.raw`(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}`;
const nextLine = new RegExp(`(${gap})(?:${header}|((?:[A-Za-z0-9+/=]|\\\\/){1,4096}))`, "y");
const footer = new RegExp(`${gap}(?<=-{4} ?)END `, "y");
const lineBreak = String.raw`(?:[\s>]|\\{1,4}[nr]){1,12}`;
const tailOfKey = new RegExp(
  String.raw`(?<=(?:^|[\s"']|\\n)((?:[A-Za-z\d+/=]{40,80}${lineBreak}){0,200}(?:[A-Za-z\d+/=]{40,80}|(?<=[A-Za-z\d+/]{40}${lineBreak})[A-Za-z\d+/=]{1,39}))${lineBreak})`,
  "dy",
);

/** Finds the body of a private key, even when the text lacks its first or last lines. */
export const privateKeys: Rule = {
  cues: ["PRIVATE KEY", "Private-Lines: "],
  find: (text, cues) =>
    scan(cues, (start, end) => {
      const rest = matchAt(restOfArmour, text, end)?.[0];
      if (!rest) return undefined;
      const from = Math.max(0, start - 24);
      const closing = /-{4,5} ?END [A-Z\d ]*$/.exec(text.slice(from, start));
      return closing ? bodyBefore(text, from + closing.index) : bodyAfter(text, end + rest.length);
    }),
};

function bodyAfter(text: string, from: number): Span | undefined {
  let start: number | undefined;
  let end = from;
  for (let position = from; !matchAt(footer, text, position); ) {
    const [whole, space = "", line] = matchAt(nextLine, text, position) ?? [];
    if (!whole) break;
    const lineStart = position + space.length;
    position += whole.length;
    if (line === undefined) {
      if (start === undefined && position - from < 400) continue;
      break;
    }
    // A short word is prose, unless it looks like base64 or the footer follows it.
    if (line.length < 20 && !/^MI[A-Z]|.[A-Z].*[a-z]|[a-z].*[A-Z\d]|=$/.test(line)) {
      const rest = matchAt(/(?:\s|\\[nr]){1,4}=\S{4}/y, text, position)?.[0] ?? "";
      if (start === undefined || !matchAt(footer, text, position + rest.length)) break;
    }
    start ??= lineStart;
    end = position;
  }
  return start === undefined ? undefined : { start, end };
}

function bodyBefore(text: string, footerStart: number): Span | undefined {
  const range = matchAt(tailOfKey, text, footerStart)?.indices?.[1];
  return range && { start: range[0], end: range[1] };
}
