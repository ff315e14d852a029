import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { openForWriting } from "../../src/store/sqlite/open.ts";
import { currentSigns, isLoadingSigns } from "../../src/store/sqlite/signs.ts";
import { dialogue, freshMemory, recalled } from "../helpers/memory.ts";
import { scratch } from "../helpers/scratch.ts";

it("follows what is added and erased under a word that many passages hold", async () => {
  const { memory } = await freshMemory();
  const record = (sessionId, texts) =>
    memory.record({ agent: "test", sessionId, messages: dialogue(...texts) });
  const many = (word) => Array.from({ length: 300 }, (_, n) => `${word} heron ${n}`);
  const everywhere = () => recalled(memory, "heron");
  await record("old", many("grey"));
  const { id } = await record("new", many("purple"));
  expect((await everywhere()).join()).toContain("purple");

  await record("newest", ["heron"]);
  expect(await recalled(memory, "heron", { groupBy: "session" })).toContain("heron");

  await memory.forget({ id });
  expect((await everywhere()).join()).toContain("grey");
  expect((await everywhere()).join()).not.toContain("purple");
});

it("answers from the sign bits that it has, and loads the rest between queries", async () => {
  const sql = openForWriting(join(scratch().home, "store.db"));
  onTestFinished(() => void sql.db.close());
  sql.run(`WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 25000)
    INSERT INTO vectors (dataset, shelf, passage, model, text_key, signs, bytes)
    SELECT 1, 2, i, 'm', '', unhex(printf('%08x', i)), x'00' FROM n`);

  const index = currentSigns(sql, 2, "m", 4, 1);
  expect([index.size, isLoadingSigns([2])]).toEqual([10_000, true]);
  await vi.waitFor(() => expect(isLoadingSigns([2])).toBe(false));
  expect(index.nearest(Buffer.from("00006000", "hex"), 1)).toEqual([0x6000]);
});
