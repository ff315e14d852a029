// The speed history, and ten copies of each of its sessions. All vectors of history are synthetic.
import { join } from "node:path";
import { historyFor, multiplied, type Prompt, promptsAbout } from "../speed/history.ts";
import { type Machine, withMachine } from "../speed/machine.ts";
import { msOf, withScratch } from "../speed/processes.ts";
import { type Figure, percentile, type Suite } from "../suite.ts";

export const run: Suite = (options) =>
  withScratch(async (scratch) => {
    const history = historyFor(options, scratch);
    const prompts = promptsAbout(history, options.quick ? 20 : 100);
    const measureOn = (folder: string, name: string) =>
      withMachine(folder, join(scratch, name), (machine) => measure(machine, prompts));
    const one = await measureOn(history, "one");
    const ten = await measureOn(multiplied(history, 10, join(scratch, "copies")), "ten");
    const growth = (name: string, key: keyof typeof one, target?: string): Figure => ({
      name,
      value: `${one[key]} to ${ten[key]}; ${(ten[key] / one[key]).toFixed(2)}×`,
      target,
    });
    return [
      growth("events, with each session copied ten times", "events"),
      growth("synthetic vectors", "vectors"),
      growth("cold index, s", "indexS", "about 10×"),
      growth("peak memory of the daemon plus that of a command, MB", "peakMb", "under 1000"),
      growth("first prompt with the daemon stopped, ms", "firstMs"),
      growth("context while memories are extracted, p50 ms", "p50Ms", "at most 2×"),
      growth("context while memories are extracted, p95 ms", "p95Ms", "at most 2×"),
    ];
  });

/** Extraction would take minutes to catch up at ten times the size, so at both sizes prompts run beside it. */
async function measure(machine: Machine, prompts: Prompt[]) {
  const { ms } = await machine.command("index");
  const vectors = await machine.fillWithSyntheticVectors();
  const [firstMs = 0, ...later] = msOf(await machine.prefetch(prompts));
  const { events } = await machine.call("status", {});
  await machine.stop();
  return {
    events,
    vectors,
    indexS: Number((ms / 1000).toFixed(1)),
    peakMb: Math.round(machine.daemonPeakMb + machine.commandPeakMb),
    firstMs: Math.round(firstMs),
    p50Ms: percentile(later, 0.5),
    p95Ms: percentile(later, 0.95),
  };
}
