import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "#waymark/core/package.js";

export interface Prompt {
  text: string;
  /** Any of these shows that the answer was told. Absent where there should be silence. */
  answers?: string[];
  paraphrase?: boolean;
}

export type Half = "tuning" | "held-out";

/** The cells of each line of `bench/data/gate-<name>.txt`. */
export function rowsOf(name: string): [first: string, second: string][] {
  return readFileSync(join(packageRoot, "bench", "data", `gate-${name}.txt`), "utf8")
    .split(/\r?\n/)
    .filter((line) => line.trim() && !line.startsWith("#"))
    .map((line) => {
      const [first = "", second = ""] = line.split(" | ");
      return [first, second];
    });
}

/** A prompt's hash decides its half, so that nobody chooses it. */
export function promptsOf(kind: "on-topic" | "off-topic", half: Half): Prompt[] {
  return rowsOf(kind)
    .map(([text, answers]) => ({
      text: text.replace(/^~/, ""),
      answers: answers ? answers.split("; ") : undefined,
      paraphrase: text.startsWith("~"),
    }))
    .filter(
      ({ text }) => Number.parseInt(hash("sha256", text).slice(0, 2), 16) % 2 === Number(half === "held-out"),
    );
}

export function holdsAnswer(told: string, { answers = [] }: Prompt): boolean {
  // A note's date and project are no answer.
  const quoted = told.replace(/^- \[.*?\]/gm, "").toLowerCase();
  return answers.some((answer) => quoted.includes(answer.toLowerCase()));
}
