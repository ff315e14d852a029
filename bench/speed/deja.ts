// deja-vu, through its own command line and prompt hook.
import { join, resolve } from "node:path";
import { percentile } from "../suite.ts";
import type { Prompt } from "./history.ts";
import { folderMb, homeWith, inTurn, msOf, type Run, run } from "./processes.ts";

export interface Workload {
  history: string;
  questions: readonly string[];
  prompts: readonly Prompt[];
  /** The agent's id of the session to forget. */
  session: string;
}

export type DejaFigures = Awaited<ReturnType<typeof measureDeja>>;

const isolation = ["unshare", "-rn"];

export async function measureDeja(binary: string, home: string, workload: Workload) {
  const env = { HOME: homeWith(workload.history, home), PATH: process.env.PATH };
  // Where it can be, it is cut off from the network. That takes time, which is not deja-vu's.
  const idle = await inTurn(Array(9).fill("true"), (noop) => run([...isolation, noop], env)).catch(() => []);
  const isolationMs = percentile(msOf(idle), 0.5);
  let peakMb = 0;
  async function deja(args: string[], input?: string): Promise<Run> {
    const result = await run([...(idle.length ? isolation : []), resolve(binary), ...args], env, input);
    peakMb = Math.max(peakMb, result.peakMb);
    return { ...result, ms: result.ms - isolationMs };
  }

  const version = (await deja(["version"])).stdout.trim();
  const coldIndexMs = (await deja(["index"])).ms;
  const sizeMb = folderMb(join(home, ".cache", "deja"));
  const idleIndexMs = msOf(await inTurn(Array(5).fill("index"), (name) => deja([name])));
  const questionMs = msOf(await inTurn(workload.questions, (question) => deja(["search", question])));
  const hooks = await inTurn(workload.prompts, ({ prompt, cwd, sessionId }) =>
    deja(["hook-prompt"], JSON.stringify({ prompt, cwd, session_id: sessionId })),
  );
  const forgetMs = (await deja(["forget", "--session", workload.session])).ms;
  return {
    version: `${version}, ${idle.length ? `with no network (${isolationMs} ms a run deducted)` : "not isolated"}`,
    ...{ coldIndexMs, sizeMb, idleIndexMs, questionMs, forgetMs, peakMb },
    contextMs: msOf(hooks),
    spoke: hooks.map(({ stdout }) => stdout.trim() !== ""),
  };
}
