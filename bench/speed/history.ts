// The synthetic Claude Code history that speed is measured on, and questions about it.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { datasetsDir } from "../harness.ts";
import type { SuiteOptions } from "../suite.ts";

export interface Prompt {
  prompt: string;
  cwd: string;
  sessionId: string;
}

const openings = ["What did we conclude about", "Can you remind me why", "How did we handle the case where"];
const promptsPerSession = 5;

/** The `.claude` folder to read: the one that was named, or a new one under `scratch`. */
export function historyFor({ history, quick }: SuiteOptions, scratch: string): string {
  if (history === undefined) {
    const script = join(datasetsDir, "..", "tools", "make-history.py");
    execFileSync("python3", [script, scratch, "--sessions", quick ? "40" : "1500"]);
    return join(scratch, ".claude");
  }
  const folder = basename(history) === ".claude" ? resolve(history) : resolve(history, ".claude");
  if (existsSync(join(folder, "projects"))) return folder;
  throw new Error(
    `${history} holds no .claude/projects. Give --history a folder that make-history.py wrote.`,
  );
}

export function transcriptsIn(history: string): string[] {
  return readdirSync(history, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".jsonl"))
    .sort()
    .map((path) => join(history, path));
}

/** Each transcript so many times over. A transcript's name is its session's id, so every copy is a new session. */
export function multiplied(history: string, times: number, into: string): string {
  for (const file of transcriptsIn(history)) {
    const folder = join(into, relative(history, dirname(file)));
    mkdirSync(folder, { recursive: true });
    for (let copy = 0; copy < times; copy++) copyFileSync(file, join(folder, `${randomUUID()}.jsonl`));
  }
  return into;
}

/** Distinct questions, each round up to twelve words that a user once said, asked in that user's project. */
export function promptsAbout(history: string, count: number): Prompt[] {
  const files = transcriptsIn(history);
  const said = new Map<string, string>();
  const perFile = Math.ceil(count / files.length) * 2;
  // A prime stride spreads the files over the projects.
  for (let step = 0; step < files.length && said.size < count; step++) {
    const turns = readFileSync(files[(step * 7919) % files.length] as string, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(({ message }) => typeof message?.content === "string");
    for (const { message, cwd } of turns.slice(0, perFile))
      said.set((message.content.match(/[A-Za-z]\w*/g) ?? []).slice(0, 12).join(" "), cwd);
  }
  return [...said].slice(0, count).map(([words, cwd], index) => ({
    prompt: `${openings[index % openings.length]} ${words}?`,
    cwd,
    sessionId: `asking-${Math.floor(index / promptsPerSession)}`,
  }));
}
