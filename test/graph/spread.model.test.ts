import { expect, it } from "vitest";
import { freshMemory, recalled } from "../helpers/memory.ts";
import { ensureTestModel } from "../helpers/model.ts";
import { leave, owner, question, stores } from "./two-steps.ts";

it.each(Object.keys(stores))("takes a second step over %s with the real model", async (kind) => {
  const { memory } = await freshMemory({ WAYMARK_MODELS: await ensureTestModel() });
  await stores[kind](memory);
  expect(await memory.improve()).toMatchObject({ pending: 0, degraded: [] });
  expect([...new Set(await recalled(memory, question))].slice(0, 2)).toEqual([owner, leave]);
});
