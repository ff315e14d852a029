import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ownSentences } from "../../src/knowledge/extract/prose.ts";
import { supportFor } from "../../src/knowledge/refine/support.ts";

const support = (turn, quote, statement, before?) =>
  supportFor(statement, quote, { sentences: ownSentences(turn), before });

describe("a claim of the LLM", () => {
  it.each([
    ["Odd day.  Tabs over  spaces for me.", "tabs over spaces for me.", "I want tabs over spaces."],
    ["It listens on 9443.", "It listens on 9443", "Billing listens on 9443.", "Which port for billing?"],
    ["Wir wohnen jetzt in Köln.", "wohnen jetzt in Köln", "Wir wohnen jetzt in Köln."],
    ["I don’t eat pork.", "I don't eat pork", "I do not eat pork."],
  ])("is supported by %j", (turn, quote, statement, before) => {
    const { start, end } = support(turn, quote, statement, before);
    expect(turn.slice(start, end).length).toBeGreaterThanOrEqual(quote.length - 1);
  });

  it.each([
    ["an invented quotation", "We host on Fly.", "We host on Heroku", "We host on Heroku."],
    ["a quotation about something else", "We host on Fly.", "We host on Fly", "I love mushrooms."],
    [
      "another name",
      "Our billing cluster lives in Oslo.",
      "cluster lives in Oslo",
      "Our billing cluster lives in Paris.",
    ],
    [
      "another number",
      "Staging web port: 80. Prod is on 443.",
      "Staging web port",
      "The staging web port is 443.",
    ],
    ["a dropped denial", "We don't cache in Redis.", "cache in Redis", "We cache in Redis."],
    ["an added denial", "We cache in Redis.", "cache in Redis", "We never cache in Redis."],
    ["a reversed choice", "I prefer tabs over spaces.", "tabs over spaces", "I prefer spaces over tabs."],
    ["a reversed move", "We moved from Jira to Linear.", "Jira to Linear", "We moved from Linear to Jira."],
    ["a question", "We cache in Redis?", "We cache in Redis", "We cache in Redis."],
    ["a guess", "Maybe we cache in Redis.", "we cache in Redis", "We cache in Redis."],
    ["pasted text", "See:\n```\nI prefer dark mode\n```", "I prefer dark mode", "I prefer dark mode."],
    [
      "the assistant's words",
      "Sounds plausible.",
      "plausible",
      "I prefer dark mode.",
      "You prefer dark mode.",
    ],
  ])("is rejected for %s", (_, turn, quote, statement, before) => {
    expect(support(turn, quote, statement, before)).toBeUndefined();
  });

  it("cites a span inside the turn, whatever it quotes", () => {
    fc.assert(
      fc.property(fc.string(), fc.string(), (noise, quote) => {
        const turn = `We cache in Redis ${noise}`;
        const span = support(turn, `cache in Redis ${quote}`, "We cache in Redis.");
        expect(span?.end ?? 0).toBeLessThanOrEqual(turn.length);
      }),
      { seed: 1 },
    );
  });
});
