// Speed, size and memory on a synthetic history of 150,000 messages, beside deja-vu when it is given.
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type DejaFigures, measureDeja, type Workload } from "../speed/deja.ts";
import { historyFor, type Prompt, promptsAbout, transcriptsIn } from "../speed/history.ts";
import { type Machine, withMachine } from "../speed/machine.ts";
import { inTurn, msOf, withScratch } from "../speed/processes.ts";
import { type Figure, percent, percentile, type Suite, type SuiteOptions } from "../suite.ts";

export const run: Suite = (options) =>
  withScratch(async (scratch) => {
    const history = historyFor(options, scratch);
    const [questionCount, promptCount] = options.quick ? [3, 15] : [10, 100];
    // No prompt is put twice to one tool. deja-vu has no vectors to wait for, so it gets both halves as one.
    const all = promptsAbout(history, 2 * (questionCount + promptCount) + 3);
    const bySize = transcriptsIn(history).sort((a, b) => statSync(a).size - statSync(b).size);
    const firstPrompts = all.splice(0, 3);
    const workload: Workload = {
      history,
      questions: all.splice(0, 2 * questionCount).map(({ prompt }) => prompt),
      prompts: all,
      session: basename(bySize[bySize.length >> 1] ?? "", ".jsonl"),
    };
    const deja = options.deja ? await measureDeja(options.deja, join(scratch, "deja"), workload) : undefined;
    return withMachine(history, join(scratch, "waymark"), async (machine) => [
      ...(deja ? [{ name: "deja-vu", value: deja.version }] : []),
      ...(await measure(machine, { ...workload, firstPrompts }, options, deja)),
    ]);
  });

async function measure(
  machine: Machine,
  workload: Workload & { firstPrompts: Prompt[] },
  options: SuiteOptions,
  deja: DejaFigures | undefined,
): Promise<Figure[]> {
  async function queries(phase: string, half: 0 | 1): Promise<Figure[]> {
    const share = <T>(items: readonly T[]) =>
      items.filter((_, index) => Number(index >= items.length / 2) === half);
    const asked = await inTurn(share(workload.questions), (question) => machine.command("recall", question));
    if (asked.some(({ stdout }) => !stdout.trim())) throw new Error("A question got no answer.");
    const told = await machine.prefetch(share(workload.prompts));
    const at = (rank: number, ours: number[], theirs?: number[]): [number, number?] => [
      percentile(ours, rank),
      theirs && percentile(share(theirs), rank),
    ];
    const spoke = percent(told.map(({ spoke }) => spoke));
    return [
      faster(`${phase}: command-line question, p50 ms`, at(0.5, msOf(asked), deja?.questionMs), 5),
      faster(`${phase}: context, p50 ms`, at(0.5, msOf(told), deja?.contextMs), 4),
      faster(`${phase}: context, p95 ms`, at(0.95, msOf(told), deja?.contextMs), 4),
      {
        name: `${phase}: context spoke, %`,
        value: deja ? `${spoke}; deja-vu ${percent(share(deja.spoke))}` : spoke,
      },
    ];
  }

  const coldIndex = await machine.command("index");
  const indexedAt = performance.now();
  const filling = await queries("vectors filling in", 0);
  const { vectors, events } = await machine.call("status", {});
  const embedding = options.extrapolate
    ? await extrapolate(machine, options.quick ? 5000 : 60_000)
    : await machine.call("improve", {}).then(() => [timeToEmbed("", performance.now() - indexedAt)]);
  const after = await queries(options.extrapolate ? "vectors in, mostly synthetic" : "vectors in", 1);
  const idleIndex = await inTurn(Array(5).fill("index"), (name) => machine.command(name));
  const size = await machine.sizeMb();
  const firsts = await inTurn(workload.firstPrompts, async (prompt) => {
    await machine.stop();
    return machine.prefetch([prompt]);
  }).then((runs) => runs.flat());
  const forgetting = await machine.command("forget", workload.session, "--json");
  const { removed, degraded } = JSON.parse(forgetting.stdout);
  if (removed.sessions !== 1 || degraded.length > 0) throw new Error("The session was not fully erased.");
  await machine.stop();

  return [
    { name: "events", value: events },
    faster("cold index until searchable by keyword, ms", [coldIndex.ms, deja?.coldIndexMs], 3),
    faster("index with nothing new, p50 ms", [
      percentile(msOf(idleIndex), 0.5),
      deja && percentile(deja.idleIndexMs, 0.5),
    ]),
    ...filling,
    { name: "vectors filling in: passages still waiting at the end", value: vectors.pending },
    ...after,
    { name: "first prompt with the daemon stopped, p50 ms", value: percentile(msOf(firsts), 0.5) },
    { name: "first prompts degraded, %", value: percent(firsts.map(({ degraded }) => degraded.length > 0)) },
    faster(`forget a session of ${removed.events} events, ms`, [forgetting.ms, deja?.forgetMs], 50),
    smaller("size on disk without vectors, MB", [size.withoutVectors, deja?.sizeMb], 1.5),
    { name: "size of the vectors, MB", value: Math.round(size.vectors) },
    { name: "peak memory of the daemon, MB", value: Math.round(machine.daemonPeakMb) || "not measured" },
    smaller(
      "peak memory of the daemon plus that of a command, MB",
      [machine.daemonPeakMb + machine.commandPeakMb, deja?.peakMb],
      1,
    ),
    ...embedding,
  ];
}

/** Times a part of the embedding, makes up the other vectors, and lets the remaining background work end. */
async function extrapolate(machine: Machine, sampleMs: number): Promise<Figure[]> {
  const before = machine.embedding();
  await sleep(sampleMs);
  const { doneChars, totalChars } = machine.embedding();
  const synthetic = await machine.fillWithSyntheticVectors();
  await machine.call("improve", {});
  const estimateMs = (sampleMs * totalChars) / (doneChars - before.doneChars);
  return [
    timeToEmbed(
      `, extrapolated from ${sampleMs / 1000} s by characters`,
      synthetic ? estimateMs : Number.NaN,
    ),
    { name: "synthetic vectors", value: synthetic },
  ];
}

function timeToEmbed(how: string, ms: number): Figure {
  const value = Number.isFinite(ms) ? Math.round(ms / 1000) : "not measured";
  return { name: `time to embed everything${how}, s`, value };
}

function faster(name: string, [ours, theirs]: [number, number?], times?: number): Figure {
  if (theirs === undefined) return { name, value: rounded(ours) };
  const ratio = theirs / ours;
  return {
    name,
    value: `${rounded(ours)}; deja-vu ${rounded(theirs)}; ${ratio.toFixed(2)}× as fast`,
    target: times === undefined ? undefined : `${times}×, ${ratio >= times ? "met" : "missed"}`,
  };
}

function smaller(name: string, [ours, theirs]: [number, number?], times: number): Figure {
  if (!ours || !theirs) return { name, value: Math.round(ours) || "not measured" };
  const ratio = ours / theirs;
  return {
    name,
    value: `${Math.round(ours)}; deja-vu ${Math.round(theirs)}; ${ratio.toFixed(2)}× as much`,
    target: `at most ${times}×, ${ratio <= times ? "met" : "missed"}`,
  };
}

function rounded(ms: number): number {
  return Number(ms.toFixed(ms < 100 ? 1 : 0));
}
