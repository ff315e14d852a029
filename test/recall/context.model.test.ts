import { expect, it } from "vitest";
import { freshMemory } from "../helpers/memory.ts";
import { ensureTestModel } from "../helpers/model.ts";

it("tells a paraphrased fact and a preference that bears on a request, and nothing else", async () => {
  const { memory } = await freshMemory({ WAYMARK_MODELS: await ensureTestModel() });
  await memory.remember({ text: "Our car is parked in the underground garage on Mill Street." });
  await memory.remember({ text: "I can't stand horror films.", type: "preference" });
  await memory.improve();
  const told = async (prompt) => (await memory.context({ prompt })).text;

  expect(await told("Where did we leave the vehicle?")).toMatch(/^(?!.*horror).*Mill Street/s);
  expect(await told("Pick a scary movie for us")).toContain("horror");
  expect(await told("How do I reverse a linked list?")).toBe("");
});
