import { createHash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Caller } from "#waymark/contract/operations.js";
import { packageRoot } from "#waymark/core/package.js";
import { termsOf } from "#waymark/core/terms.js";
import { datasetsDir, readDataset, withWaymark } from "../harness.ts";
import { type Figure, percent, type Suite, type SuiteOptions } from "../suite.ts";

type Call = Caller["call"];

interface Dialogue {
  preference: string;
  conversation: Record<string, { user: string }>;
}

const sampleSize = 100;

function linesOf(file: string): string[] {
  const lines = readFileSync(join(packageRoot, "bench", "data", file), "utf8").split(/\r?\n/);
  return lines.filter((line) => line && !line.startsWith("#"));
}

async function memoriesIn(call: Call, dataset: string): Promise<string[]> {
  await call("improve", { dataset });
  const texts: string[] = [];
  let after: string | undefined;
  do {
    const page = await call("export", { dataset, after });
    for (const { record, text } of page.records) if (record === "memory") texts.push(String(text));
    after = page.next;
  } while (after);
  return texts;
}

/** Each conversation gets its own dataset, so that one person's memories do not replace another's. */
async function memoriesFrom(call: Call, dataset: string, turns: string[]): Promise<string[]> {
  const messages = turns.map((text) => ({ role: "user" as const, text }));
  await call("record", { dataset, agent: "bench", sessionId: dataset, messages });
  return memoriesIn(call, dataset);
}

/** Added dates are left out, since they follow the time zone. */
function hashOf(text: string): string {
  const words = text.replace(/ \((?:around )?\d{4}[\d-]*\)/g, "");
  return createHash("sha256").update(words).digest("hex").slice(0, 16);
}

async function realHistory(call: Call, home: string, { verbose }: SuiteOptions): Promise<Figure[]> {
  cpSync(join(datasetsDir, "real-history"), home, { recursive: true });
  await call("index", {});
  const memories = await memoriesIn(call, "shared");
  const labels = new Map(linesOf("extraction-labels.txt").map((line) => [line.slice(0, 16), line.slice(17)]));
  // The order of their hashes is a fixed shuffle.
  const drawn = memories
    .map((text) => ({ text, hash: hashOf(text) }))
    .toSorted((a, b) => a.hash.localeCompare(b.hash))
    .slice(0, sampleSize);
  if (verbose) for (const { text, hash } of drawn) console.log(hash, labels.get(hash) ?? "unlabelled", text);
  return [
    { name: "real-history: memories", value: memories.length },
    {
      name: "real-history: drawn and unlabelled",
      value: drawn.filter(({ hash }) => !labels.has(hash)).length,
    },
    {
      name: "real-history: worth keeping, model-labelled (%)",
      value: percent(drawn.map(({ hash }) => labels.get(hash) === "keep")),
      target: "80",
    },
  ];
}

const wordsOfTaste = new Set(
  termsOf(
    "prefer preference like dislike love hate enjoy avoid aversion strong strongly find usually interested",
  ),
);

/** Whether one memory has two of the words that say what the preference is about, or its only one. */
function states(memories: string[], preference: string): boolean {
  const wanted = [...new Set(termsOf(preference))].filter((term) => !wordsOfTaste.has(term));
  const needed = Math.max(1, Math.min(2, wanted.length));
  return memories
    .map(termsOf)
    .some((terms) => wanted.filter((term) => terms.includes(term)).length >= needed);
}

async function prefEval(call: Call, { quick, verbose }: SuiteOptions): Promise<Figure[]> {
  const all: Dialogue[] = JSON.parse(readDataset("prefeval/dev.json.gz"));
  const dialogues = all.filter((_, n) => !quick || n % 20 === 0);
  const results = [];
  for (const [n, { preference, conversation }] of dialogues.entries()) {
    const turns = Object.values(conversation).map(({ user }) => user);
    const memories = await memoriesFrom(call, `prefeval-${n}`, turns);
    const another = dialogues[(n + (dialogues.length >> 1)) % dialogues.length]?.preference ?? "";
    const found = states(memories, preference);
    if (verbose && !found) console.log("missed:", preference, memories);
    results.push({ found, inTurns: states(turns, preference), byChance: states(memories, another) });
  }
  return [
    { name: "PrefEval: preference found (%)", value: percent(results.map(({ found }) => found)) },
    { name: "PrefEval: same test on whole turns (%)", value: percent(results.map(({ inTurns }) => inTurns)) },
    {
      name: "PrefEval: same test, wrong preference (%)",
      value: percent(results.map(({ byChance }) => byChance)),
    },
  ];
}

async function writtenTurns(call: Call, { verbose }: SuiteOptions): Promise<Figure[]> {
  const kept: boolean[] = [];
  const leftOut: boolean[] = [];
  for (const [n, line] of linesOf("extraction-turns.txt").entries()) {
    const memories = await memoriesFrom(call, `turn-${n}`, [line.slice(2).replaceAll("\\n", "\n")]);
    const wanted = line.startsWith("+");
    const right = wanted === memories.length > 0;
    if (verbose && !right) console.log("wrong:", line);
    (wanted ? kept : leftOut).push(right);
  }
  return [
    { name: "written turns: rightly kept (%)", value: percent(kept) },
    { name: "written turns: rightly left out (%)", value: percent(leftOut) },
  ];
}

export const run: Suite = (options) =>
  withWaymark(async (call, home) => [
    ...(await realHistory(call, home, options)),
    ...(await prefEval(call, options)),
    ...(await writtenTurns(call, options)),
  ]);
