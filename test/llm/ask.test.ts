import { describe, expect, it } from "vitest";
import { http, memoryWithLlm, providers } from "../helpers/llm.ts";
import { filesHolding, freshMemory, reopen } from "../helpers/memory.ts";

const question = "who maintains the billing service";
const notes = ["The billing service is maintained by team Osprey.", "Osprey meets in Rotterdam."];
const idOf = ({ data }, word) => data.evidence.find(({ text }) => text.includes(word))?.id;
const answers = (request) => ({ answer: "Team Osprey.", cites: [idOf(request, "billing")] });

async function knowing(...args) {
  const opened = await memoryWithLlm(...args);
  const ids = [];
  for (const text of notes) ids.push((await opened.memory.remember({ text, at: "2026-01-05" })).id);
  return { ...opened, ids };
}

describe("ask", () => {
  it("says that there is no LLM, and gives the evidence", async () => {
    const { memory, machine } = await freshMemory();
    await memory.remember({ text: notes[0] });
    await memory.close();
    const { code, stdout, stderr } = await machine.cli(["ask", question, "--embedded"]);
    expect([code, stdout, stderr]).toEqual([
      0,
      expect.stringContaining(notes[0]),
      expect.stringMatching(/No LLM/),
    ]);
  });

  it.each(providers)("answers over %s, citing what it was shown", async (llmProvider) => {
    const { memory, ids, server } = await knowing(answers, { llmProvider });
    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    const reply = await memory.ask({ question: `${question} with ${token}` });
    expect(reply).toMatchObject({ answer: "Team Osprey.", citations: [ids[0]], searches: [] });
    expect(server.requests[0].raw).not.toContain(token);
  });

  it("searches further when one search is not enough", async () => {
    const { memory, ids } = await knowing((request, n) =>
      n > 0
        ? { answer: "Rotterdam.", cites: [idOf(request, "Rotterdam"), idOf(request, "billing")] }
        : { answer: "", searches: ["Osprey meets"] },
    );
    expect(await memory.ask({ question: "which city is billing run from" })).toMatchObject({
      answer: "Rotterdam.",
      citations: [ids[1], ids[0]],
      searches: ["Osprey meets"],
    });
  });

  it("does not search for ever", async () => {
    const { memory, server } = await knowing((_, n) => ({
      answer: "",
      searches: [..."abcde"].map((s) => s + n),
    }));
    const { answer, searches } = await memory.ask({ question });
    expect([answer, searches.length, server.requests.length]).toEqual([undefined, 4, 3]);
  });

  it.each([
    ["cites what it was not shown", { answer: "Team Heron.", cites: ["E1", "E99"] }, /not shown/],
    ["cites nothing", { answer: "Team Heron." }, /cited no evidence/],
    ["is malformed", "Team Heron", /not the JSON/],
    ["is rate-limited", http({ status: 429, headers: { "retry-after": "900" } }), /limiting/],
    ["is slow", http({ hang: true }), /in time/],
  ])("gives only the evidence when the LLM %s", async (_, reply, reason) => {
    const { memory } = await knowing(() => reply, { llmTimeoutSeconds: 1 });
    const { answer, citations, hits, degraded } = await memory.ask({ question });
    expect([answer, citations, hits[0].text]).toEqual([undefined, [], notes[0]]);
    expect(degraded.join()).toMatch(reason);
  });

  it("shows the LLM nothing from another dataset or from after asOf", async () => {
    const { memory, server } = await knowing(() => ({ answer: "", searches: ["Osprey"] }));
    await memory.ask({ question, dataset: "other" });
    await memory.ask({ question, asOf: "2025-12-01" });
    expect(server.requests.map(({ data }) => data.evidence)).toEqual([[], [], [], []]);
  });

  it("keeps to the cap across a restart, and says so everywhere", async () => {
    const costly = (request) => http({ text: answers(request), usage: [4000, 500] });
    const { memory, machine, server } = await knowing(costly, { llmDailyTokens: 5000 });
    await memory.ask({ question });
    await memory.close();
    const again = await reopen(machine);
    expect(await again.status()).toMatchObject({ llm: { tokensToday: 4500, dailyTokens: 5000 } });
    expect((await again.ask({ question })).degraded.join()).toMatch(/daily cap/);
    expect((await again.status()).degraded.join()).toMatch(/daily cap/);
    expect((await again.doctor()).checks).toContainEqual(
      expect.objectContaining({ name: "llm", status: "warning" }),
    );
    expect(server.requests).toHaveLength(1);
    expect(filesHolding(machine.waymarkHome, question)).toEqual([]);
  });
});
