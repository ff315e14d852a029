import { compile, type FormatCallback } from "html-to-text";
import { oneLine } from "../../../core/text.ts";
import { readLimits, unreadable } from "./limits.ts";

/** Control characters cannot be taken for a page's words. */
const tooDeep = "\x01\x02";
const cellEnd = "\x03";

function block(breaks: number, finish: (text: string) => string): FormatCallback {
  return (element, walk, builder) => {
    builder.openBlock({ leadingLineBreaks: breaks, isPre: element.name === "pre" });
    walk(element.children, builder);
    builder.closeBlock({ trailingLineBreaks: breaks, blockTransform: finish });
  };
}

/** A row of short cells is one line. Long ones are a page laid out with a table, and keep their own lines. */
function row(text: string): string {
  const cells = text.split(cellEnd).slice(0, -1);
  if (!cells.length || cells.some((cell) => cell.length > 1000)) return text.replaceAll(cellEnd, "\n\n");
  return `| ${cells.map(oneLine).join(" | ")} |`;
}

const levels = [1, 2, 3, 4, 5, 6];
const common = {
  wordwrap: false,
  limits: { maxInputLength: Infinity, maxDepth: readLimits.htmlDepth, ellipsis: tooDeep },
} as const;

const toMarkdown = compile({
  ...common,
  // The whole page: browsers also show what comes after `</body>`.
  baseElements: { selectors: [] },
  formatters: {
    ...Object.fromEntries(
      levels.map((level) => [
        `h${level}`,
        block(2, (text) => text && `${"#".repeat(level)} ${oneLine(text)}`),
      ]),
    ),
    fence: block(2, (text) => `\`\`\`\`\n${text.trimEnd()}\n\`\`\`\``),
    row: block(1, row),
    rows: block(2, (text) => text.replaceAll("|\n\n|", "|\n|")),
    cell(element, walk, builder) {
      walk(element.children, builder);
      builder.addLiteral(cellEnd);
    },
    alt: (element, _, builder) => builder.addInline(element.attribs?.alt ? ` ${element.attribs.alt} ` : ""),
  },
  selectors: [
    ...["title", "script", "style", "template", "svg"].map((selector) => ({ selector, format: "skip" })),
    ...levels.map((level) => ({ selector: `h${level}`, format: `h${level}` })),
    ...["dt", "dd", "caption", "figcaption", "summary", "details", "address", "option"].map((selector) => ({
      selector,
      format: "block",
      options: { leadingLineBreaks: 1, trailingLineBreaks: 1 },
    })),
    { selector: "a", format: "inline" },
    { selector: "img", format: "alt" },
    { selector: "hr", format: "block" },
    { selector: "pre", format: "fence" },
    { selector: "ul", options: { itemPrefix: "- " } },
    { selector: "table", format: "rows" },
    { selector: "tr", format: "row" },
    { selector: "td", format: "cell" },
    { selector: "th", format: "cell" },
  ],
});

const toTitle = compile({
  ...common,
  baseElements: { selectors: ["title"], returnDomByDefault: false },
  limits: { ...common.limits, maxBaseElements: 1 },
});

/** The parser's time grows with the square of the depth, so the worst pages are refused by a rough count first. */
function isFarTooDeep(html: string): boolean {
  let depth = 0;
  for (const [, closing] of html.matchAll(
    /<(\/?)(?:div|span|section|table|[uo]l|blockquote|font|[abi]|em|strong)[\s>]/gi,
  )) {
    depth += closing ? -1 : 1;
    if (depth > readLimits.htmlDepth * 20) return true;
  }
  return false;
}

/** A page as Markdown, with its headings, lists and tables. */
export function readHtml(html: string): { title?: string; text: string } {
  const text = isFarTooDeep(html) ? tooDeep : toMarkdown(html);
  if (text.includes(tooDeep)) throw unreadable(`it is nested more than ${readLimits.htmlDepth} deep`);
  // A `title` in the body belongs to a drawing.
  const title = toTitle(html.slice(0, 500_000).split(/<body|<svg/i, 1)[0] ?? "");
  return { title, text: text.replaceAll(cellEnd, " ").replaceAll("\u00a0", " ").trim() };
}
