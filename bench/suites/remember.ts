// How long until a memory is on disk and found, over HTTP, with the real model at work behind it.
import { withDaemon } from "../daemon.ts";
import { readDataset } from "../harness.ts";
import { percentile, type Suite } from "../suite.ts";

export const run: Suite = ({ quick }) =>
  withDaemon(async ({ call }) => {
    const lines = readDataset("fact-consolidation/facts-32k.txt").trim().split("\n").slice(1);
    const facts = lines.map((line) => line.replace(/^\d+\. /, ""));
    const timed = facts.splice(0, quick ? 20 : 200);
    await call("remember", { memories: facts.slice(0, quick ? 100 : 1000).map((text) => ({ text })) });
    await call("improve", {});

    const [stored, found]: [number[], number[]] = [[], []];
    for (const text of timed) {
      const start = performance.now();
      const { id } = await call("remember", { text });
      stored.push(performance.now() - start);
      const { hits } = await call("recall", { query: text });
      if (!hits.some((hit) => hit.id === id))
        throw new Error("A memory was not found right after it was stored.");
      found.push(performance.now() - start);
    }
    return [
      { name: "on disk, p50 ms", value: percentile(stored, 0.5) },
      { name: "on disk and recalled, p50 ms", value: percentile(found, 0.5), target: "100" },
      { name: "on disk and recalled, p95 ms", value: percentile(found, 0.95), target: "100" },
    ];
  });
