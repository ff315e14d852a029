import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { splitDocument } from "../../src/ingest/documents/split.ts";
import { prose } from "./fixtures.ts";

const formats = ["markdown", "text", "code", "json", "yaml", "csv", "rows", "pages", "outline"];
const split = (source, text, format?) => splitDocument({ source, text, format });
const headings = (source, text) => split(source, text).map((part) => part.heading);
const holding = (parts, words) => parts.find((part) => part.text.includes(words));

describe("Markdown", () => {
  it("names each part by the headings above it", () => {
    const text = `# Guide\n\n## Install\n\n### Linux\n\n${prose("apt", 700)}\n\n### macOS\n\n${prose("brew", 700)}\n\nUse\n---\n\n${prose("flags", 600)}\n`;
    expect(split("C:\\Notes\\GUIDE.MD", text)).toMatchObject([
      { heading: "Guide > Install > Linux", firstLine: 1, lastLine: 7 },
      { heading: "Guide > Install > macOS", firstLine: 9, lastLine: 11 },
      { heading: "Guide > Use", firstLine: 13, lastLine: 16 },
    ]);
  });

  it("keeps fences and tables whole, and finds no heading in a fence or in front matter", () => {
    const fence = `\`\`\`sh\n${"# a comment\n\nmake all\n".repeat(30)}\`\`\`\n`;
    const table = "| a cell | another |\n".repeat(35);
    const parts = split("a.md", `---\ntitle: x\n---\n# Build\n\n${prose("it", 600)}\n\n${fence}\n${table}`);
    expect(holding(parts, fence)).toBeDefined();
    expect(holding(parts, table)).toBeDefined();
    expect(new Set(parts.map((part) => part.heading))).toEqual(new Set(["Build"]));
  });

  it("merges small sections and names them all", () => {
    const text = `# FAQ\n\n## Long\n\n${prose("it", 950)}\n\n## One\n\n${prose("one", 99)}\n\n## Two\n\nNo.\n`;
    expect(headings("a.md", text)).toEqual(["FAQ > Long", "FAQ > One, Two"]);
  });

  it("leaves no heading alone above a long paragraph", () => {
    const parts = split("a.md", `# A\n\n${prose("a", 500)}\n\n# B\n\n${prose("b", 3000)}`);
    expect(parts[1].text).toMatch(/^# B\n\nThis says/);
  });
});

it.each([
  ["a.ts", "/** Doc. */\nexport async function NAME(a) {", "}"],
  ["a.ts", "export const NAME = () => {", "};"],
  ["a.py", "@cached\ndef NAME(a):", ""],
  ["a.go", "// Doc.\nfunc (s *Server) NAME() error {", "}"],
  ["a.rs", "#[inline]\npub(crate) fn NAME() {", "}"],
  ["a.c", "static const char *NAME(int a)\n{", "}"],
  ["a.sh", "NAME() {", "}"],
  ["a.rb", "class NAME", "end"],
  ["a.sql", "CREATE TABLE IF NOT EXISTS NAME (", ");"],
])("cuts %s at declarations, with their comments: %j", (source, opening, closing) => {
  const declare = (name) =>
    `${opening.replace("NAME", name)}\n${"    step(one, two)\n\n".repeat(30)}${closing}\n\n`;
  expect(split(source, declare("first") + declare("second"))).toMatchObject([
    { heading: "first", text: declare("first") },
    { heading: "second", text: declare("second") },
  ]);
});

describe("JSON and YAML", () => {
  const notes = (topic) => ({ name: topic, notes: `${prose(topic, 300)}\nkey: no\n${prose(topic, 300)}` });
  const value = { services: { web: notes("web"), workers: [notes("mail"), notes("billing")] } };
  const paths = ["services.web", "services.workers[0]", "services.workers[1]"];

  it("are cut by key path", () => {
    expect(headings("a.json", JSON.stringify(value))).toEqual(paths);
    expect(headings("a.json", `// it's "so\n${JSON.stringify(value, null, 2)}`)).toEqual(paths);
    expect(headings("a.yaml", stringify(value))).toEqual(paths);
    expect(headings("a.yml", stringify(value, { indentSeq: false }))).toEqual(paths);
  });

  it("keep each record of JSON Lines whole", () => {
    const lines = ["a", "b", "c"].map((topic) => `${JSON.stringify(notes(topic))}\n`);
    expect(split("a.jsonl", lines.join("")).map((part) => part.text)).toEqual(lines);
  });

  it("are plain text when malformed", () => {
    const cutShort = JSON.stringify(value, null, 2).slice(0, -9);
    expect(split("a.json", cutShort)).toEqual(split("a.txt", cutShort));
    expect(split("a.yaml", prose("it", 3000))).toEqual(split("a.txt", prose("it", 3000)));
  });
});

it("cuts tables between rows, and names the rows or the columns", () => {
  const row = `name: Ada | notes: ${"x".repeat(80)}\n`;
  expect(split("a", row.repeat(11), "rows")).toEqual([
    { text: row.repeat(10), heading: "rows 1–10" },
    { text: row, heading: "row 11" },
  ]);
  const parts = split("a.csv", `name,notes\n${`Ada,"${"one\ntwo ".repeat(30)}"\n`.repeat(20)}`);
  expect(parts.length).toBeGreaterThan(4);
  for (const part of parts)
    expect(part).toMatchObject({ heading: "name,notes", text: expect.stringMatching(/"\n$/) });
});

it("names the page, counting blank ones", () => {
  expect(split("https://example.com/a.PDF?v=2", "\fTwo\f\n\fFour\f\f")).toEqual([
    { text: "\fTwo\f", page: 2 },
    { text: "\n\fFour\f\f", page: 4 },
  ]);
});

it("loses nothing past its limits on sections and pages", () => {
  const sections = "# a\n".repeat(501_000);
  const pages = "a\f".repeat(60_000);
  for (const [source, text] of Object.entries({ "a.md": sections, "a.pdf": pages })) {
    const parts = split(source, text);
    expect(parts.map((part) => part.text).join("") === text).toBe(true);
    expect(parts.at(-1)).not.toHaveProperty(source === "a.md" ? "heading" : "page");
  }
});

describe.each(formats)("any text as %s", (format) => {
  const pieces = [
    "\n",
    "\n\n",
    "\f",
    " ",
    "  ",
    "# ",
    "## H\n",
    "```\n",
    "---\n",
    "{",
    "}",
    "[",
    "]",
    ",",
    '"',
    '"k":',
    "\\",
  ];
  const more = [
    "k: ",
    "- ",
    "k: |\n",
    "// c\n",
    "def f():\n",
    "😀",
    "😀".repeat(600),
    prose("it", 200),
    "x".repeat(990),
  ];
  const texts = fc.oneof(
    fc.array(fc.constantFrom(...pieces, ...more), { size: "large" }).map((all) => all.join("")),
    fc.array(fc.jsonValue(), { size: "medium" }).map((value) => JSON.stringify(value, null, 1)),
    fc.array(fc.jsonValue(), { size: "medium" }).map((value) => stringify(value).toWellFormed()),
  );

  it("is covered exactly by small parts that know their place", () => {
    const property = fc.property(texts, (text) => {
      const parts = split("a", text, format);
      expect(parts.map((part) => part.text).join("")).toBe(text);
      if (text && text.length <= 1000 && format !== "pages") expect(parts).toHaveLength(1);
      let at = 0;
      for (const part of parts) {
        expect(part.text.length > 0 && part.text.length <= 1100 && part.text.isWellFormed()).toBe(true);
        const before = text.slice(0, at + part.text.search(/\S/));
        at += part.text.length;
        if (!part.text.trim()) continue;
        if (format === "pages") expect(part.page).toBe(before.split("\f").length);
        else if (format !== "rows" && format !== "outline") {
          expect(part.firstLine).toBe(before.split("\n").length);
          expect(part.lastLine).toBe(text.slice(0, at).trimEnd().split("\n").length);
        }
      }
    });
    fc.assert(property, { seed: 7, numRuns: 120 });
  });

  it("is cut in linear time", () => {
    for (const unit of ["x", " ", "\n", "\f", "[", "[],", "# a\n", "`", "- ", "a b ", '"', "a: b\n"]) {
      const started = performance.now();
      split("a", `[${unit.repeat(300_000 / unit.length)}]`, format);
      expect(performance.now() - started, unit).toBeLessThan(2000);
    }
  });
});
