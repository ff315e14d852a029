import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { judge } from "../../src/knowledge/supersede/judge.ts";
import { dialogue, freshMemory, recalled } from "../helpers/memory.ts";

/** The verdict on two statements, which must not depend on which of them is the new memory. */
function verdict(earlier, later, { first = {}, second = {}, similarity = undefined } = {}) {
  const [a, b] = [
    { id: "a", text: earlier, at: 1, ...first },
    { id: "b", text: later, at: 2, ...second },
  ];
  const type = judge(a, [{ ...b, similarity }])[0]?.type;
  expect(judge(b, [{ ...a, similarity }])[0]?.type).toBe(type);
  return type;
}

describe("a newer statement", () => {
  it.each([
    ["The API listens on port 8080.", "The API listens on port 9443."],
    ["We picked BullMQ for the job queue.", "Migrated background jobs over to pg-boss."],
    ["I live in Berlin.", "I've just moved to Lisbon."],
    ["I live in Berlin.", "I moved to Lisbon last week (around 2025-07-01)."],
    ["The user lives in Berlin.", "The user moved to Lisbon."],
    ["I drive a Golf.", "Sold the Golf and got a Tesla."],
    ["Priya owns the billing service.", "Marco has taken over the billing service."],
    ["The capital of Ruritania is Strelsau.", "The capital of Ruritania is Zenda."],
    ["I love spicy food.", "I can’t stand spicy food anymore."],
    ["We moved from npm to pnpm.", "We went back to npm."],
    ["I have two cats.", "I have 3 cats."],
    ["Standup is at 9:30 every morning.", "Standup got pushed to 10:15."],
    ["The cluster has three nodes.", "We scaled the cluster to five nodes."],
    ["I see my physio on Wednesdays.", "I see my physio on Fridays now."],
    ["The cache TTL is 300 seconds.", "The cache TTL is now 90 seconds (reported by the assistant)."],
    ["Kiln colour: red", "Kiln colour: blue"],
    ["Node 18 is our runtime.", "Node 22 is our runtime."],
    ["Ingrid approves our expenses.", "Expenses are approved by Mateo now."],
    ["I rent a studio in Peckham.", "We've moved to Walthamstow."],
    ["I take 20 mg of omeprazole before breakfast.", "My doctor doubled my omeprazole to 40 mg."],
    ["Yusuf maintains the deploy scripts.", "Carla took over the deploy scripts when Yusuf left."],
    ["I prefer trains for trips to Paris.", "I prefer flights for trips to Paris now."],
    ["The service requires Python 3.9.", "The service requires Python 3.12 now."],
    ["db host: pg-01.internal", "db host: pg-07.internal"],
  ])("replaces %j when it is %j", (earlier, later) => {
    expect(verdict(earlier, later)).toBe("replaces");
  });

  it.each([
    ["Production listens on port 443.", "Staging now listens on port 8443."],
    ["I live in Berlin.", "My sister moved to Lisbon."],
    ["I work at Siemens.", "Jonas started a new job at Stripe."],
    ["Daniel lives in Lyon.", "Danielle lives in Nantes."],
    ["Unit tests run with Jest.", "Browser tests now run with Playwright."],
    ["The API listens on port 8080.", "The API has 12 endpoints now."],
    ["I use Flask 2.3 and SQLite 3.39.", "I use Flask 2.3 and Redis 7."],
    ["I'm allergic to peanuts.", "I'm allergic to shellfish."],
    ["We deploy to AWS.", "We also deploy to Azure."],
    ["I visited Rome.", "I visited Kyoto."],
    ["My flight to Rome is on 3 October.", "My flight from Rome is on 10 October."],
    ["red kiln", "blue kiln"],
    ["the red kiln in Leeds", "the blue kiln in Leeds"],
    ["I live in Berlin.", "I'm moving to Lisbon next summer."],
    ["I live in Berlin.", "I used to live in Munich."],
    ["The log level is info.", "Temporarily set the log level to debug."],
    ["I take 20 mg of omeprazole.", "The vet raised our dog's omeprazole to 10 mg."],
    ["I donate to Oxfam every month.", "I donate to Shelter every month."],
    ["I weigh 84 kg.", "The cat weighs 6 kg now."],
    ["The Pro plan costs $29 a month.", "The Pro plan costs $290 a year."],
    ["Our office is on Baker Street.", "Our client relocated their office to Kings Cross."],
  ])("leaves %j alone when it is %j", (earlier, later) => {
    expect(verdict(earlier, later)).toBeUndefined();
    expect(verdict(earlier, later, { similarity: 0.95 })).toBeUndefined();
  });

  it.each([
    ["We use npm.", "We use pnpm."],
    ["I live in Berlin and work at Siemens.", "I moved to Lisbon."],
    ["I have used Zotero.", "I have never used Zotero."],
  ])("only conflicts with %j when it is %j", (earlier, later) => {
    expect(verdict(earlier, later)).toBe("conflicts");
  });

  it.each([
    "note # about topic @",
    "Ticket # is assigned to @",
    "Note #: the kiln belongs to @",
    "memory number #",
    "Shelf # is my job",
    "The user likes item #",
    "Run # took # seconds",
  ])("leaves every other entry of the series %j alone", (form) => {
    const entries = Array.from({ length: 100 }, (_, n) => ({
      id: String(n),
      at: n,
      similarity: 0.95,
      text: form.replaceAll("#", String(n)).replace("@", ["Ana", "Bo", "Cy"][n % 3]),
    }));
    expect(entries.flatMap((entry) => judge(entry, entries))).toEqual([]);
  });

  it("restates only what has the same names, numbers and polarity", () => {
    const alike = { similarity: 0.99 };
    expect(verdict("Our database is Postgres.", "We use PostgreSQL as the database.")).toBe("restates");
    expect(verdict("The review is on 4 May.", "The review is on May 4th.")).toBe("restates");
    expect(verdict("The review is on 4 May.", "The review is on 5 May.", alike)).toBe("replaces");
    expect(verdict("I eat fish.", "I don't eat fish.", alike)).toBe("replaces");
    expect(verdict("Ann reports to Bo.", "Bo reports to Ann.", alike)).toBeUndefined();
    expect(verdict("The dog chases the cat.", "The cat chases the dog.", alike)).not.toBe("restates");
  });

  it("reaches into another project only with a personal fact", () => {
    const apart = { first: { project: "shop" }, second: { project: "blog" } };
    expect(verdict("We use Jest for tests.", "We switched to Vitest for tests.", apart)).toBeUndefined();
    expect(verdict("I use npm in this repo.", "I switched to pnpm.", apart)).toBeUndefined();
    expect(verdict("I live in Berlin.", "I moved to Lisbon.", apart)).toBe("replaces");
  });

  it.each([
    ["The API is written in Go.", "The API is now deployed on Fly."],
    ["The wedding is on 6 June.", "The wedding rehearsal moved to 4 June."],
    ["We order from Brakes.", "We order from Bidfood."],
  ])("is shown beside %j when it is %j, which may or may not succeed it", (earlier, later) => {
    expect(verdict(earlier, later)).toBe("conflicts");
  });

  it("is judged alike from either side, whatever the text", () => {
    const word = fc.constantFrom(
      ..."I we the not moved from to is was now Redis 8080 port for and , . ( 's instead of has stopped using 東京".split(
        " ",
      ),
    );
    const text = fc.oneof(
      fc.array(word, { maxLength: 12 }).map((words) => words.join(" ")),
      fc.string({ unit: "binary" }),
    );
    fc.assert(
      fc.property(text, text, fc.integer({ min: 1, max: 2 }), (a, b, at) => {
        verdict(a, b, { second: { at } });
      }),
      { seed: 3, numRuns: 1000 },
    );
  });
});

describe("turns recorded at one time", () => {
  it("follow the order of the conversation", async () => {
    const { memory } = await freshMemory();
    const messages = dialogue("I live in Berlin.", "Noted.", "I live in Lisbon.");
    await memory.record({ agent: "hermes", sessionId: "one", messages });
    await memory.improve({});
    expect((await recalled(memory, "where do I live"))[0]).toContain("Lisbon");
  });
});
