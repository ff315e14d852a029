import fc from "fast-check";
import { expect, it } from "vitest";
import { bestFirst } from "../../src/store/tally.ts";

it("yields every credited passage, by falling sum and then from the last stored", () => {
  const credit = fc.record({
    numbers: fc
      .uniqueArray(fc.integer({ min: 1, max: 300 }), { maxLength: 200, size: "max" })
      .map((numbers) => Int32Array.from(numbers).sort().reverse()),
    weight: fc.integer({ min: 1, max: 9 }),
  });
  const property = fc.property(fc.array(credit), fc.integer({ min: 1, max: 50 }), (credits, likely) => {
    const sums = new Map();
    for (const { numbers, weight } of credits)
      for (const n of numbers) sums.set(n, (sums.get(n) ?? 0) + weight);
    const expected = [...sums].sort((a, b) => b[1] - a[1] || b[0] - a[0]).map(([number]) => 1000 + number);
    expect([...bestFirst(credits, 1000, likely)]).toEqual(expected);
  });
  fc.assert(property, { seed: 8 });
});
