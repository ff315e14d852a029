import fc from "fast-check";
import { expect, it } from "vitest";
import { cosine, fromBytes, toBytes } from "../../src/store/quantise.ts";
import { SignIndex } from "../../src/store/sign-index.ts";

const bits = fc.uint8Array({ minLength: 8, maxLength: 8 });
const hamming = (a, b) =>
  [...a].reduce((n, byte, i) => n + (byte ^ b[i]).toString(2).replaceAll("0", "").length, 0);

it("finds exactly the nearest by Hamming distance", () => {
  const property = fc.property(
    fc.array(bits, { maxLength: 60 }),
    bits,
    fc.integer({ min: 1, max: 70 }),
    (all, query, count) => {
      const index = new SignIndex(8);
      for (const [key, signs] of all.entries()) index.add([key], signs);
      const distances = (vectors) => vectors.map((signs) => hamming(signs, query)).sort((a, b) => a - b);
      expect(distances(index.nearest(query, count).map((key) => all[key]))).toEqual(
        distances(all).slice(0, count),
      );
    },
  );
  fc.assert(property, { seed: 3 });
});

it("keeps a vector's direction in a byte per dimension", () => {
  const raw = Array.from({ length: 384 }, (_, i) => Math.sin(i * i));
  const unit = Float32Array.from(raw, (value) => value / Math.hypot(...raw));
  expect(cosine(unit, toBytes(unit))).toBeGreaterThan(0.9999);
  expect(toBytes(fromBytes(toBytes(unit)))).toEqual(toBytes(unit));
});
