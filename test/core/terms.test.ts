import fc from "fast-check";
import { expect, it } from "vitest";
import { termsOf, termsOfToken, tokensOf } from "../../src/core/terms.ts";
import { TokenTable } from "../../src/core/token-table.ts";

it("cuts text just where the pattern for tokens does", () => {
  const piece = fc.constantFrom(..."aB1_.'’-+# \né漢ß\u0301\0😀", "\ud800", "n't", "Ab", "a.".repeat(8));
  const property = fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (pieces) => {
    const text = pieces.join("");
    expect(termsOf(text)).toEqual(tokensOf(text).flatMap((token) => termsOfToken(token)));
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});

it("gives a long text the terms of its lines", () => {
  const line = "parseHTTPHeaders in pg-boss café c++\n";
  expect(termsOf(line.repeat(1000))).toEqual(Array(1000).fill(termsOf(line)).flat());
});

it("never takes one token for another, when hashes collide or the table fills", () => {
  const table = new TokenTable();
  const wrong = [];
  for (let number = 0; number < 140_000; number++) {
    const key = Buffer.from(String(number));
    const place = [key, 0, key.length, number >> 1];
    if (table.get(...place) !== undefined) wrong.push(number);
    table.add(...place, number);
    if (![number, undefined].includes(table.get(...place))) wrong.push(number);
  }
  expect(wrong).toEqual([]);
  expect(table.get(Buffer.from("139999"), 0, 6, 139_999 >> 1)).toBe(139_999);
});
