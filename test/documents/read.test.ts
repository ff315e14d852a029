import { truncateSync } from "node:fs";
import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, it, onTestFinished } from "vitest";
import { readCsv } from "../../src/ingest/documents/read/csv.ts";
import { readDocument } from "../../src/ingest/documents/read/read-file.ts";
import { DocumentReader } from "../../src/ingest/documents/read/reader.ts";
import { scratch } from "../helpers/scratch.ts";
import { docx, pdf, word, zip } from "./fixtures.ts";

async function read(name, content) {
  const { source, ...document } = await readDocument(scratch().write(name, content));
  return document;
}

const savings = {
  "a byte order mark": (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  CR: (text) => text.replaceAll("\n", "\r"),
  "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "UTF-16 with no mark": (text) => Buffer.from(text, "utf16le"),
  "big-endian UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "Windows-1252": (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1"),
};

const samples = {
  md: "# Café\n\nIt costs 3 €.\n\n## Hours\n",
  txt: "Café\n\nIt costs 3 €.\n",
  py: 'def price():\n    return "Café 3 €"\n',
  json: '{\n  "Café": "3 €"\n}\n',
  yaml: "Café:\n  price: 3 €\n",
  csv: "item,price\nCafé,3 €\n",
  html: '<!doctype html>\n<meta charset="utf-8">\n<title>Menu</title>\n<h1>Café</h1>\n<p>3 €</p>\n',
};

it.each(Object.entries(samples))("reads .%s alike however it was saved", async (extension, text) => {
  const clean = await read(`a.${extension}`, text);
  expect(clean.text).toMatch(/Café[\s\S]*3 €/);
  for (const [how, save] of Object.entries(savings)) {
    expect(await read(`A.${extension.toUpperCase()}`, save(text)), how).toEqual(clean);
  }
});

it("knows a file with no extension by its content", async () => {
  const files = { md: samples.md, txt: samples.txt, json: samples.json, html: samples.html };
  const packed = { pdf: pdf([["Words"]]), docx: docx(word.paragraph("Words")) };
  for (const [extension, content] of Object.entries({ ...files, ...packed })) {
    expect(await read("notes", content)).toEqual(await read(`notes.${extension}`, content));
  }
});

it("keeps the accents of UTF-8 that has a damaged byte", async () => {
  const { text } = await read("a.txt", Buffer.concat([Buffer.from("Café crème "), Buffer.of(0xff)]));
  expect(text).toContain("Café crème");
});

it("takes a Markdown title from front matter, or else from the first heading", async () => {
  expect((await read("a.md", '---\ntitle: "Run: book"\n---\n# Other\n')).title).toBe("Run: book");
  expect((await read("a.md", "# The `run` [book](x)\n")).title).toBe("The run book");
});

it("makes escaped letters in JSON searchable, and leaves it valid", async () => {
  const json = String.raw`{"a": "caf\u00e9 \ud83d\ude00 \\u00e9 \u0022"}`;
  const { text } = await read("a.json", json);
  expect(text).toContain("café 😀");
  expect(JSON.parse(text)).toEqual(JSON.parse(json));
});

describe("CSV", () => {
  const text = "city: Oslo | rate: 1,5 | note: wet, cold\ncity: Lima | rate: 2,5";

  it.each([
    'city,rate,note\nOslo,"1,5","wet,\ncold"\nLima,"2,5",\n',
    "city;rate;note\n;;\nOslo;1,5;wet, cold\n\nLima;2,5;\n",
    "\ncity\trate\tnote\nOslo\t1,5\twet, cold\nLima\t2,5\n",
    "sep=|\ncity|rate|note\nOslo|1,5|wet, cold\nLima|2,5|",
    'city, rate, note\nOslo, "1,5", "wet, cold"\nLima, "2,5",\n',
  ])("gives each value its column's name: %j", (saved) => {
    expect(readCsv(saved).text).toBe(text);
  });

  it("takes lines above the header for a title", () => {
    const saved = "Rates, by city;;\n\ncity;rate;note\nOslo;1,5;wet, cold\nLima;2,5;\n";
    expect(readCsv(saved)).toEqual({ title: "Rates, by city", text });
  });

  it("loses nothing of a table with no header, one column or extra cells", () => {
    expect(readCsv("1,2\n3,4\n").text).toBe("1 | 2\n3 | 4");
    expect(readCsv("Oslo\nLima\n").text).toBe("Oslo\nLima");
    expect(readCsv("a,b\n1,2,3\n4,5\n").text).toBe("a: 1 | b: 2 | 3\na: 4 | b: 5");
  });

  it("reads the same rows under any separator", () => {
    const cell = fc.stringMatching(/^[a-z][a-z,;|"\t\n ]{0,8}[a-z]$/);
    const rows = fc.array(fc.tuple(cell, cell, cell), { minLength: 1 });
    const property = fc.property(rows, fc.constantFrom(",", ";", "\t", "|"), (data, delimiter) => {
      const saved = Papa.unparse([["a", "b", "c"], ...data], { delimiter, newline: "\n" });
      const lines = data.map(([a, b, c]) => `a: ${a} | b: ${b} | c: ${c}`.replace(/\s+/g, " "));
      expect(readCsv(saved).text).toBe(lines.join("\n"));
    });
    fc.assert(property, { seed: 7, numRuns: 1000 });
  });
});

describe("HTML", () => {
  it("keeps the title, headings, lists, tables and code, and no script or style", async () => {
    const html = `<html><head><title>Q &amp; A</title><style>p{color:red}</style></head><body><script>track()</script>
      <h1>Intro</h1><p>See <a href="/x">the guide</a>.</p><h2>Ports</h2><ul><li>One</li></ul>
      <table><tr><th>Name<th>Port<tr><td><p>web</p><td>80</table><pre># not a heading\n  set in</pre></body></html>`;
    expect(await read("a.htm", html)).toEqual({
      title: "Q & A",
      format: "outline",
      text: "# Intro\n\nSee the guide.\n\n## Ports\n\n- One\n\n| Name | Port |\n| web | 80 |\n\n````\n# not a heading\n  set in\n````",
    });
  });

  it("follows a declared charset", async () => {
    const html = Buffer.from('<meta charset="windows-1251"><p>\xcc\xe8\xf0</p>', "latin1");
    expect((await read("a.html", html)).text).toBe("Мир");
  });
});

it("keeps a PDF's pages and paragraphs apart", async () => {
  expect(await read("a.pdf", pdf([["One\nline more", "Café"], [], ["Three"]], { title: "Lease" }))).toEqual({
    title: "Lease",
    format: "pages",
    text: "One\nline more\n\nCafé\n\f\n\fThree",
  });
});

it("keeps a DOCX file's headings, lists and tables", async () => {
  const file = docx(
    word.heading(1, "Plan"),
    word.bullet("Pack"),
    word.heading(2, "Cost"),
    word.table(["a", "b"], ["1", "2"]),
  );
  expect((await read("a.docx", file)).text).toBe("# Plan\n\n- Pack\n\n## Cost\n\n| a | b |\n| 1 | 2 |");
});

it.each([
  ["scan.pdf", () => pdf([[], []]), /no text.*OCR/],
  ["locked.pdf", () => pdf([["Words"]], { encrypted: true }), /encrypted/],
  ["broken.pdf", () => "%PDF-1.4 and no more", /not a valid PDF/],
  ["long.pdf", () => pdf(Array(10_001).fill([])), /more than 10000 pages/],
  ["locked.docx", () => Buffer.from("d0cf11e0a1b11ae1", "hex"), /encrypted/],
  ["broken.docx", () => docx(word.paragraph("Words")).subarray(0, 99), /not a valid DOCX/],
  [
    "huge.docx",
    () => zip({ "word/document.xml": Buffer.alloc(101 * 2 ** 20) }),
    /unzips to more than 100 MB/,
  ],
  ["deep.html", () => `${"<div>".repeat(300_000)}Words`, /nested more than/],
  ["open.csv", () => 'a,b\n1,"2\n3,4\n', /quote in row 2/],
  ["program.txt", () => Buffer.from("7f454c460201010000000000000000000300", "hex"), /not text/],
  ["empty.md", () => " \n", /no text/],
])("says why %s cannot be read", async (name, content, reason) => {
  await expect(read(name, content())).rejects.toThrow(reason);
});

it("refuses a file that is too large", async () => {
  const path = scratch().write("a.log", "line\n".repeat(9000));
  truncateSync(path, 25 * 2 ** 20);
  await expect(readDocument(path)).rejects.toThrow("larger than 24 MB");
});

it("gives up on a file that takes too long, and reads the next", async () => {
  const reader = new DocumentReader();
  onTestFinished(() => reader.close());
  const path = scratch().write("a.pdf", pdf([["Words"]]));
  await expect(reader.read(path, 1)).rejects.toThrow("took more than");
  expect((await reader.read(path)).text).toBe("Words");
});
