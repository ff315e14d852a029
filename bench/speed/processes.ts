import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export interface Run {
  ms: number;
  stdout: string;
  /** As last sampled, so a process that ends within one period shows less than it used. */
  peakMb: number;
}

const samplePeriodMs = 20;

export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "waymark-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A new home that holds only a link to the history. */
export function homeWith(history: string, home: string): string {
  mkdirSync(home);
  symlinkSync(history, join(home, ".claude"), "junction");
  return home;
}

/** Times a whole process, which gets only these variables and must succeed. */
export async function run(command: string[], env: NodeJS.ProcessEnv, input = ""): Promise<Run> {
  const [program = "", ...args] = command;
  const start = performance.now();
  const child = spawn(program, args, { env, cwd: env.HOME });
  child.stdin.on("error", () => {}).end(input);
  let peakMb = 0;
  const sampler = setInterval(() => {
    peakMb = Math.max(peakMb, peakMbOf(child.pid));
  }, samplePeriodMs);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]).finally(() => clearInterval(sampler));
  if (code !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}${stdout}`);
  return { ms: performance.now() - start, stdout, peakMb };
}

/** The most that a running process has had resident. Only Linux tells; elsewhere it is 0. */
export function peakMbOf(pid: number | undefined): number {
  try {
    const kibibytes = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return (Number(kibibytes ?? 0) * 1024) / 1e6;
  } catch {
    return 0;
  }
}

export function folderMb(folder: string): number {
  const sizes = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((path) => statSync(join(folder, path)))
    .map((stats) => (stats.isFile() ? stats.size : 0));
  return sizes.reduce((total, size) => total + size, 0) / 1e6;
}

/** One at a time, so that no measurement shares the machine with another. */
export async function inTurn<Item, Result>(
  items: readonly Item[],
  measure: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await measure(item));
  return results;
}

export function msOf(runs: readonly { ms: number }[]): number[] {
  return runs.map(({ ms }) => ms);
}
