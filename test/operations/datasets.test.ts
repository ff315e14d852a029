import { expect, it } from "vitest";
import { dialogue, freshMemory, recalled } from "../helpers/memory.ts";

it("lets nothing cross between datasets", async () => {
  const { memory } = await freshMemory();
  const note = await memory.remember({ text: "The vault code word is heron.", dataset: "work" });
  const chat = await memory.record({
    agent: "x",
    sessionId: "a",
    messages: dialogue("heron vault"),
    dataset: "work",
  });
  await memory.remember({ text: "Something else.", dataset: "home" });

  for (const dataset of ["home", "Work", "never-written", undefined]) {
    expect(await recalled(memory, "heron vault", { dataset })).toEqual([]);
    expect((await memory.context({ prompt: "heron vault", dataset })).text).toBe("");
    expect((await memory.sessions({ dataset })).sessions).toEqual([]);
    expect(JSON.stringify(await memory.export({ dataset }))).not.toContain("heron");
    await expect(memory.show({ id: chat.id, dataset })).rejects.toMatchObject({ code: "not_found" });
    await expect(memory.forget({ id: note.id, dataset })).rejects.toMatchObject({ code: "not_found" });
  }
  expect(await memory.status({ dataset: "work" })).toMatchObject({ memories: 1, sessions: 1 });
});

it("ranks a dataset the same whatever another holds or forgets", async () => {
  const { memory } = await freshMemory();
  const at = "2026-01-01";
  await memory.record({
    agent: "x",
    sessionId: "s",
    messages: dialogue("red kiln", "blue kiln", "red glaze"),
    dataset: "a",
  });
  await memory.improve({ dataset: "a" });
  const ask = () => memory.recall({ query: "red kiln glaze", dataset: "a", now: at });
  const before = await ask();
  await memory.record({
    agent: "x",
    sessionId: "s",
    messages: dialogue(...Array(50).fill("glaze")),
    dataset: "b",
  });
  await memory.forget({ id: (await memory.remember({ text: "red kiln", dataset: "b" })).id, dataset: "b" });
  expect(await ask()).toEqual(before);
});
