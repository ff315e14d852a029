import { expect, it } from "vitest";
import { renderEntities, renderEntity } from "../../src/cli/render/entities.ts";
import { dialogue, freshMemory } from "../helpers/memory.ts";

async function filled() {
  const { memory } = await freshMemory();
  const owner = await memory.remember({ text: "Priya owns the billing service." });
  await memory.remember({ text: "Priya prefers Amazon Web Services (AWS) for hosting." });
  await memory.record({
    agent: "x",
    sessionId: "s",
    messages: dialogue("Did Priya read deploy.sh?", "Is that for AWS or for Zanzibar?"),
  });
  const names = async (input = {}) => (await memory.entities(input)).entities.map(({ name }) => name);
  return { memory, owner, names };
}

it("lists entities, the most named first, with their kinds", async () => {
  const { memory, names } = await filled();
  const { entities } = await memory.entities({});
  expect(entities[0]).toEqual({ name: "Priya", kind: "person", aliases: [], count: 3 });
  expect(entities).toContainEqual({ name: "deploy.sh", kind: "file", aliases: [], count: 1 });
  expect(entities).toContainEqual({ name: "billing service", kind: "service", aliases: [], count: 1 });
  expect(await names({ name: "ZANZ" })).toEqual(["Zanzibar"]);
  expect(await names({ name: '%"*' })).toEqual([]);
  expect(renderEntities({ entities }, (_, text) => text)).toMatch(/3 +person +Priya/);
});

it("shows an entity's memories before its turns, and its neighbours", async () => {
  const { memory } = await filled();
  const priya = await memory.entity({ name: "priya" });
  expect(priya.hits.map(({ kind }) => kind)).toEqual(["memory", "memory", "history"]);
  expect(priya.neighbours).toContainEqual({ name: "billing service", shared: 1 });
  expect(renderEntity(priya, (_, text) => text)).toContain("Priya · person · 3 passages");
});

it("gathers what is said under an alias", async () => {
  const { memory } = await filled();
  const found = await memory.entity({ name: "amazon web services" });
  expect(found).toMatchObject({ name: "Amazon Web Services", aliases: ["AWS"], count: 2 });
});

it("hides an entity that rests on a retracted fact and the turn that states it", async () => {
  const { memory, owner, names } = await filled();
  await memory.record({ agent: "x", sessionId: "t", messages: dialogue("Priya owns the billing service.") });
  await memory.retract({ what: owner.id });
  expect(await names()).not.toContain("billing service");
  await expect(memory.entity({ name: "billing service" })).rejects.toMatchObject({ code: "not_found" });
  expect(JSON.stringify(await memory.entity({ name: "Priya" }))).not.toContain("billing");
});

it("drops the entities of a forgotten session, and keeps datasets apart", async () => {
  const { memory, names } = await filled();
  expect(await names()).toContain("Zanzibar");
  await memory.forget({ id: (await memory.sessions({})).sessions[0].id });
  expect(await names()).not.toContain("Zanzibar");
  expect((await memory.entity({ name: "Priya" })).count).toBe(2);
  expect(await names({ dataset: "other" })).toEqual([]);
  await memory.remember({ dataset: "other", text: "Marek is in Oslo." });
  expect(await names({ dataset: "other" })).toEqual(["Marek", "Oslo"]);
});
