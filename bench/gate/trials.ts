// The stores that the gate is tried on, each with prompts that it can answer and prompts that it cannot.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Caller } from "#waymark/contract/operations.js";
import { openRuntime } from "#waymark/runtime/runtime.js";
import { datasetsDir, readDataset, withWaymark } from "../harness.ts";
import { type Half, type Prompt, promptsOf, rowsOf } from "./prompts.ts";

export type Call = Caller["call"];

export interface Trial {
  /** Trials of one name are counted together. */
  name: string;
  dataset?: string;
  prompts: Prompt[];
}

export const modes = { "with the model": withWaymark, "by keyword": withoutModel };

async function withoutModel<T>(measure: (call: Call, home: string) => Promise<T>): Promise<T> {
  const home = mkdtempSync(join(tmpdir(), "waymark-bench-"));
  // An address that refuses at once, so that no model arrives.
  const env = { HOME: home, WAYMARK_MODELS: join(home, "models"), HF_ENDPOINT: "http://127.0.0.1:1" };
  const runtime = await openRuntime({ host: { home, env, platform: process.platform } });
  try {
    return await measure(runtime.call, home);
  } finally {
    await runtime.close();
    rmSync(home, { recursive: true, force: true });
  }
}

const unanswered = (prompts: readonly Prompt[]): Prompt[] => prompts.map(({ text }) => ({ text }));
const everyNth = <T>(items: readonly T[], n: number, from = 0): T[] =>
  items.filter((_, i) => i % n === from % n);
export const nearMisses = (): Prompt[] => rowsOf("near-misses").map(([text]) => ({ text }));

export async function realHistory(call: Call, home: string, halves: readonly Half[]): Promise<Trial[]> {
  cpSync(join(datasetsDir, "real-history"), home, { recursive: true });
  await call("index", {});
  await call("improve", {});
  return halves.map((half) => ({
    name: `real history, ${half}`,
    prompts: [...promptsOf("on-topic", half), ...promptsOf("off-topic", half)],
  }));
}

/** The real history among 40,000 synthetic messages, in which almost every word occurs. Too many to embed. */
export async function largeHistory(call: Call, home: string, halves: readonly Half[]): Promise<Trial[]> {
  execFileSync("python3", [join(datasetsDir, "..", "tools", "make-history.py"), home, "--sessions", "400"]);
  cpSync(join(datasetsDir, "real-history"), home, { recursive: true });
  await call("index", {});
  return halves.map((half) => ({
    name: `large history, ${half}`,
    prompts: [
      ...promptsOf("on-topic", half),
      // The synthetic messages are made of Go's and Python's documentation.
      ...[...promptsOf("off-topic", half), ...(half === "tuning" ? nearMisses() : [])].filter(
        ({ text }) => !/\b(Go|Python)\b/.test(text),
      ),
    ],
  }));
}

/** Stores of three to ten facts, half of them remembered and half said in passing. */
export async function fewFacts(call: Call): Promise<Trial[]> {
  const facts = rowsOf("facts").map(([fact, text]) => ({ fact, text, answers: [fact.slice(0, -1)] }));
  const others = [...promptsOf("off-topic", "tuning"), ...nearMisses()];
  const trials: Trial[] = [];
  let start = 0;
  for (const [number, size] of [3, 10, 4, 8, 5, 10, 6, 6].entries()) {
    const dataset = `facts ${number}`;
    const own = facts.slice(start, start + size);
    start += size;
    for (const [index, { fact: text }] of own.entries()) {
      const messages = [{ role: "user" as const, text }];
      if (index % 2) await call("record", { dataset, agent: "bench", sessionId: String(index), messages });
      else await call("remember", { dataset, text });
    }
    await call("improve", { dataset });
    const foreign = unanswered(facts.filter((fact) => !own.includes(fact)));
    trials.push({
      name: "few facts",
      dataset,
      prompts: [...own, ...foreign, ...everyNth(others, 2, number)],
    });
  }
  return trials;
}

/** Each agent's scripted session alone in a store, and then all of them together. */
export async function scriptedSessions(call: Call): Promise<Trial[]> {
  const folder = join(datasetsDir, "..", "transcripts");
  const sessions = readdirSync(folder)
    .map((agent) => join(folder, agent, "expected.json"))
    .filter(existsSync)
    .flatMap((file): ScriptedSession[] => JSON.parse(readFileSync(file, "utf8")).sessions);
  // The fact ends each session's first prompt.
  const prompts = sessions.map(({ question, userPrompts }) => ({
    text: question,
    answers: [userPrompts[0].slice(-20, -1)],
  }));
  const trials: Trial[] = [];
  for (const [number, { id: sessionId, cwd, userPrompts, assistantTexts }] of sessions.entries()) {
    const messages = [
      { role: "user" as const, text: userPrompts[0] },
      ...assistantTexts.map((text) => ({ role: "assistant" as const, text })),
    ];
    if (userPrompts[1]) messages.splice(-1, 0, { role: "user", text: userPrompts[1] });
    const dataset = `session ${number}`;
    for (const each of [dataset, "sessions"])
      await call("record", { dataset: each, agent: "bench", sessionId, cwd, messages });
    await call("improve", { dataset });
    const asked = prompts.map((prompt, index) => (index === number ? prompt : { text: prompt.text }));
    trials.push({ name: "scripted sessions", dataset, prompts: asked });
  }
  await call("improve", { dataset: "sessions" });
  const asked = [...prompts, ...promptsOf("off-topic", "tuning"), ...nearMisses()];
  return [...trials, { name: "scripted sessions", dataset: "sessions", prompts: asked }];
}

interface ScriptedSession {
  id: string;
  cwd: string;
  userPrompts: [string, string?];
  assistantTexts: string[];
  question: string;
}

interface Conversation {
  conversation: Record<string, { speaker: string; text: string; dia_id: string }[]>;
  qa: { question: string; evidence: string[]; category: number }[];
}

/** LoCoMo's questions of fact, against their own conversation and against another's. */
export async function conversations(call: Call): Promise<Trial[]> {
  const samples = (JSON.parse(readDataset("locomo/dev.json")) as Conversation[]).slice(0, 2);
  const questions = samples.map(({ conversation, qa }) => {
    const turns = Object.values(conversation).flat();
    const facts = qa.filter(({ category }) => category === 4);
    return facts.map(({ question, evidence }) => ({
      text: question,
      answers: turns.filter((turn) => evidence.includes(turn.dia_id)).map(({ text }) => text.slice(0, 40)),
    }));
  });
  const trials: Trial[] = [];
  for (const [number, { conversation }] of samples.entries()) {
    const dataset = `conversation ${number}`;
    for (let session = 1; conversation[`session_${session}`]; session++) {
      const messages = (conversation[`session_${session}`] ?? []).map(({ speaker, text }, index) => ({
        role: index % 2 ? ("assistant" as const) : ("user" as const),
        text: `${speaker}: ${text}`,
      }));
      await call("record", { dataset, agent: "locomo", sessionId: `D${session}`, messages });
    }
    await call("improve", { dataset });
    const foreign = unanswered([...(questions[1 - number] ?? []), ...promptsOf("on-topic", "tuning")]);
    const prompts = [...(questions[number] ?? []), ...foreign, ...nearMisses()];
    trials.push({ name: "LoCoMo", dataset, prompts: everyNth(prompts, 2, number) });
  }
  return trials;
}

/** PrefEval: stores of one preference on each of several topics, asked a request that depends on one. */
export async function preferences(call: Call): Promise<Trial[]> {
  const all: { topic: string; preference: string; question: string }[] = JSON.parse(
    readDataset("prefeval/dev.json.gz"),
  );
  const others = [...promptsOf("on-topic", "tuning"), ...nearMisses()];
  const trials: Trial[] = [];
  for (let number = 0; number < 10; number++) {
    const dataset = `preferences ${number}`;
    const own = everyNth(all, 50, number * 5);
    for (const { preference: text } of own) await call("remember", { dataset, text, type: "preference" });
    await call("improve", { dataset });
    const prompts = own.map(({ preference, question }) => ({
      text: question,
      answers: [preference.slice(0, 60)],
    }));
    trials.push({
      name: "PrefEval",
      dataset,
      prompts: [...prompts, ...unanswered(everyNth(others, 5, number))],
    });
  }
  return trials;
}
