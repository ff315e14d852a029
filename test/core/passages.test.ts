import fc from "fast-check";
import { expect, it } from "vitest";
import { passagesOf } from "../../src/core/passages.ts";
import { termsOf } from "../../src/core/terms.ts";
import { parseTime } from "../../src/core/time.ts";

const piece = fc.oneof(
  fc.string({ unit: "grapheme", maxLength: 40 }),
  fc.constantFrom(" ", "\n", "\n\n", ". ", "😀".repeat(500)),
);

it("cuts any text into bounded passages that lose nothing but white space", () => {
  const property = fc.property(fc.array(piece, { maxLength: 200, size: "max" }), (pieces) => {
    const text = pieces.join("");
    const spans = passagesOf("user", { text }).map(({ start, end }) => text.slice(start, end));
    expect(spans.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    expect(spans.filter((span) => span.length > 1000 || !span.isWellFormed())).toEqual([]);
  });
  fc.assert(property, { seed: 11, numRuns: 60 });
});

it.each([
  ["getUserById", "get_user_by_id"],
  ["Café Zürich", "cafe ZURICH"],
  ["Straße", "strasse"],
  ["ｆｕｌｌ width", "full widths"],
  ["the user's deploys", "user deploy"],
])("gives %s the terms of %s", (a, b) => expect(termsOf(a)).toEqual(termsOf(b)));

it("keeps C, C++ and C# apart", () => expect(new Set(termsOf("C C++ C#")).size).toBe(3));

it.each([
  ["2026-03-01", "2026-03-01T00:00:00.000Z"],
  ["2026-03-01T10:00", "2026-03-01T10:00:00.000Z"],
  ["2026-03-01 10:00:00.123456+02:00", "2026-03-01T08:00:00.123Z"],
  ["2026-03-01T10:00:00-0530", "2026-03-01T15:30:00.000Z"],
])("reads the time %s", (text, iso) => expect(new Date(parseTime(text)).toISOString()).toBe(iso));

it.each(["yesterday", "2026-02-30", "2026-03-01T25:00", "1"])("refuses the time %s", (text) =>
  expect(parseTime(text)).toBeUndefined(),
);
