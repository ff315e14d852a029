import fc from "fast-check";
import { expect, it } from "vitest";
import { aliasesIn, entityTerms, mentionsOf } from "../../src/core/names/entities.ts";
import { findNames } from "../../src/core/names/find-names.ts";
import { nameKey } from "../../src/core/names/keys.ts";
import { passagesOf } from "../../src/core/passages.ts";
import { termsOf } from "../../src/core/terms.ts";

const labels = (text) => [...new Set(findNames(text).map(({ label }) => label))].sort();

it.each([
  ["Priya owns the billing service.", ["Priya", "billing service"]],
  ["Yesterday Émile Zola's editor called.", ["Émile Zola"]],
  ["We moved from BullMQ to pg-boss, a well-known queue.", ["BullMQ", "pg-boss"]],
  ["See src/recall/find.ts and set MAX_RETRIES.", ["MAX_RETRIES", "find.ts"]],
  ["Run `ripgrep`, then call getUserById.", ["getUserById", "ripgrep"]],
  ["She joined the Bank of Sweden.", ["Bank", "Bank of Sweden", "Sweden"]],
  ["It is by J. R. Okafor, in C++.", ["C++", "J. R. Okafor"]],
  ["Use Redis. Thanks Priya!", ["Priya", "Redis"]],
])("finds the names in: %s", (text, names) => expect(labels(text)).toEqual(names));

it.each([
  "Deploys happen on Fridays. Tests failed. However, I'm sure it's fine.",
  "Refactor the parser. Caching is slow. Latency was high in March.",
  "Wow, thanks! 😀 Sounds good. Don't worry, this is NOT IMPORTANT.",
  "## Getting Started Quickly\n1. **Gather Your Tools**: take the ones you need.",
  'He said "Please come back later" and left the whole team.',
])("makes no entity of common words: %s", (text) => expect(labels(text)).toEqual([]));

it.each([
  ["pg-boss", "PgBoss"],
  ["Café Zürich's", "cafe zurich"],
  ["The Expanse", "expanse"],
])("gives %s and %s one key", (a, b) => expect(nameKey(a)).toBe(nameKey(b)));

it("pairs a name with the alias that the text declares, and with no other aside", () => {
  const text = "We pay Amazon Web Services (AWS). Ask Robert Hale, aka Bobby, or Priya (Berlin).";
  expect(aliasesIn(text).map((pair) => pair.map(({ label }) => label))).toEqual([
    ["Amazon Web Services", "AWS"],
    ["Robert Hale", "Bobby"],
  ]);
});

it("takes a document to be about its title, and a memory about the name it opens with", () => {
  const subjects = (passage) =>
    mentionsOf({ start: 0, ...passage }).flatMap(({ key, isSubject }) => (isSubject ? key : []));
  expect(subjects({ kind: "document", title: "Blue Heron (ship)", text: "Built in Oslo." })).toEqual([
    "blueheron",
  ]);
  expect(subjects({ kind: "memory", text: "Priya reports to Marek." })).toEqual(["priya"]);
});

it("links a file that was edited, and nothing that a tool printed", () => {
  expect(passagesOf("edit", { path: "/a/b/Makefile", text: "call Priya" })[0].terms.match(/§\S+/g)).toEqual([
    "§makefile",
  ]);
  expect(passagesOf("command", { command: "ls", output: "by Priya" })[0].terms).not.toContain("§");
});

it("leaves a passage's length to its words", () => {
  const text = "Priya owns the billing service.";
  expect(passagesOf("memory", { text })[0].termCount).toBe(termsOf(text).length);
});

it("finds each name where it says, and makes one index token of it, in any text", () => {
  const piece = fc.oneof(
    fc.string({ unit: "grapheme", maxLength: 6 }),
    fc.constantFrom(
      " ",
      " of ",
      "Ada",
      "The ",
      "'s",
      "J.",
      "`",
      '"',
      "a_b",
      ".ts",
      "\n",
      "the ",
      " team",
      "İ",
      "C#",
    ),
  );
  const property = fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
    const text = pieces.join("");
    for (const { label, at } of findNames(text)) expect(text.slice(at, at + label.length)).toBe(label);
    for (const term of entityTerms({ kind: "document", title: text, text, start: 0 }))
      expect(term).toMatch(/^[§¶][\p{L}\p{N}\p{M}]+$/u);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

it("stays quick on long runs of one shape", () => {
  const began = performance.now();
  for (const unit of ["A", "Aa ", "a_", "A.", "aB", "**A", '"A', "A of ", "A-"])
    findNames(unit.repeat(20_000));
  expect(performance.now() - began).toBeLessThan(3000);
});
