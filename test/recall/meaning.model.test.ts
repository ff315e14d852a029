import { beforeAll, describe, expect, it } from "vitest";
import { dialogue, freshMemory, recalled, reopen } from "../helpers/memory.ts";
import { ensureTestModel } from "../helpers/model.ts";

const answers = {
  "Which pet lives with me?": "I adopted a golden retriever puppy from the shelter.",
  "What foods must I avoid?": "My doctor confirmed a severe peanut allergy.",
  "How do I commute?": "Every morning I cycle to the office along the canal.",
  "When may we ship software?": "Production deploys are forbidden on Fridays and weekends.",
};

let models = "";
beforeAll(async () => {
  models = await ensureTestModel();
});

async function embedded() {
  const fresh = await freshMemory({ WAYMARK_MODELS: models });
  for (const [n, text] of Object.values(answers).entries()) {
    await fresh.memory.record({ agent: "x", sessionId: `s${n}`, messages: dialogue(text, "Noted.") });
  }
  expect(await fresh.memory.improve()).toMatchObject({ pending: 0, degraded: [] });
  return fresh;
}

describe("with the real model", () => {
  it("finds an answer that shares no content word with the question, after a restart too", async () => {
    const { memory, machine } = await embedded();
    await memory.close();
    const again = await reopen(machine);
    for (const [query, text] of Object.entries(answers)) {
      const { hits, degraded } = await again.recall({ query });
      expect(hits[0]).toMatchObject({ text, why: expect.stringMatching(/^similar meaning/) });
      expect(degraded).toEqual([]);
    }
  });

  it("stays silent on an unrelated prompt", async () => {
    const { memory } = await embedded();
    for (const prompt of [
      "Prove that there are infinitely many primes",
      "Translate this poem into Welsh",
      "noted",
    ]) {
      expect((await memory.context({ prompt })).text).toBe("");
    }
  });

  it("keeps vectors inside their dataset, and forgets them with their text", async () => {
    const { memory } = await embedded();
    await memory.remember({ text: "The kettle is descaled monthly.", dataset: "other" });
    await memory.improve({ dataset: "other" });
    expect(await recalled(memory, "Which pet lives with me?", { dataset: "other" })).toEqual([]);
    const before = (await memory.status()).vectors.embedded;
    await memory.forget({ id: "s0" });
    expect((await recalled(memory, "Which pet lives with me?")).join()).not.toContain("puppy");
    expect((await memory.status()).vectors.embedded).toBeLessThanOrEqual(before - 2);
  });

  it("passes doctor's check of the model", async () => {
    const { checks } = await (await embedded()).memory.doctor();
    expect(checks).toContainEqual(expect.objectContaining({ name: "embedding model", status: "ok" }));
  });
});
