import { expect, it } from "vitest";
import { dialogue, freshMemory, recalled } from "../helpers/memory.ts";
import { leave, owner, question, stores } from "./two-steps.ts";

async function library(pages) {
  const { memory } = await freshMemory();
  const documents = Object.entries(pages).map(([title, text]) => ({ source: title, title, text }));
  await memory.ingest({ documents });
  const titles = async (query, mode?) =>
    (await memory.recall({ query, mode })).hits.map(({ title }) => title);
  return { memory, titles };
}

it.each(Object.keys(stores))("takes a second step over %s, and says through what", async (kind) => {
  const { memory } = await freshMemory();
  await stores[kind](memory);
  const { hits } = await memory.recall({ query: question });
  expect([...new Set(hits.map(({ text }) => text))]).toEqual([owner, leave]);
  expect(hits.find(({ text }) => text === leave).why).toMatch(/graph: .*billing.* → Priya/);
  expect(await recalled(memory, question, { mode: "hybrid" })).not.toContain(leave);
});

it("does not reach what is retracted, filtered out or in another dataset", async () => {
  const { memory } = await freshMemory();
  await memory.remember({ text: owner, tags: ["work"] });
  await memory.remember({ text: "Priya has a parrot.", dataset: "other" });
  const { id } = await memory.remember({ text: leave });
  expect(await recalled(memory, question)).toEqual([owner, leave]);
  expect(await recalled(memory, question, { tags: ["work"] })).toEqual([owner]);
  await memory.retract({ what: id });
  expect(await recalled(memory, question)).toEqual([owner]);
});

it("takes no step from a memory to the turn that states it", async () => {
  const { memory } = await freshMemory();
  const messages = dialogue("We decided to move the nightly invoices to Postgres.");
  await memory.record({ agent: "x", sessionId: "s", messages });
  await memory.improve();
  const { hits } = await memory.recall({ query: "nightly invoices" });
  expect(hits.map(({ why }) => why)).toEqual(Array(2).fill("keywords: nightly, invoices"));
});

it("follows a memory's typed edge", async () => {
  const { memory } = await freshMemory();
  const outage = await memory.remember({ text: "The checkout outage lasted an hour." });
  const cause = await memory.remember({ text: "A certificate expired unnoticed." });
  await memory.associate({ from: cause.id, to: outage.id, type: "leads_to" });
  const { hits } = await memory.recall({ query: "checkout outage" });
  expect(hits.map(({ id }) => id)).toEqual([outage.id, cause.id]);
  expect(hits[1].why).toContain("→ leads_to");
});

it("reaches the page about a name before one that only mentions it, from a lower-case question", async () => {
  const { titles } = await library({
    "Blue Heron (ship)": "A ferry designed by Ines Moraes.",
    Regatta: "The cup was handed over by Ines Moraes.",
    "Ines Moraes": "A naval architect from Recife.",
  });
  expect(await titles("where is the maker of blue heron from")).toEqual([
    "Blue Heron (ship)",
    "Ines Moraes",
    "Regatta",
  ]);
});

it("prefers the neighbour that holds the rest of the question", async () => {
  const { titles } = await library({
    Ledgerline: "It keeps its accounts in Quillbase.",
    Backups: "We copy Quillbase nightly.",
    Licences: "We pay for Quillbase yearly.",
    Travel: "We pay for trains.",
  });
  const found = await titles("when do we pay for what ledgerline keeps accounts in");
  expect(found.slice(0, 2)).toEqual(["Ledgerline", "Licences"]);
});

it("brings nothing through a hub", async () => {
  const crowd = Array.from({ length: 150 }, (_, n) => [`Note ${n}`, `Item ${n} was shipped to Acme.`]);
  const { titles } = await library({
    Invoice: "The overdue invoice went to Acme.",
    ...Object.fromEntries(crowd),
  });
  expect(await titles("overdue invoice")).toEqual(["Invoice"]);
});

it("goes further in graph mode", async () => {
  const { titles } = await library({
    "Blue Heron": "A ferry designed by Ines Moraes.",
    "Ines Moraes": "She trained under Tomas Lind.",
    "Tomas Lind": "He taught at Harbour College.",
    "Harbour College": "It stands in Malmö.",
  });
  expect(await titles("blue heron")).toEqual(["Blue Heron", "Ines Moraes"]);
  expect(await titles("blue heron", "graph")).toContain("Harbour College");
});
