import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Caller } from "#waymark/contract/operations.js";
import { packageRoot } from "#waymark/core/package.js";
import { withWaymark } from "../harness.ts";
import { type Figure, percent, type Suite } from "../suite.ts";

interface Pair {
  outcome: string;
  earlier: string;
  later: string;
  question: string;
}

const [spring, between, summer] = ["2025-03-04T10:00:00Z", "2025-05-01T10:00:00Z", "2025-07-08T10:00:00Z"];

function readPairs(set: string): Pair[] {
  return readFileSync(join(packageRoot, "bench", "data", `supersession-${set}.txt`), "utf8")
    .split(/\r?\n/)
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) => {
      const [outcome = "", earlier = "", later = "", question = ""] = line.split(" | ");
      return { outcome, earlier, later, question };
    });
}

type Tell = (call: Caller["call"], dataset: string, text: string, at: string) => Promise<unknown>;

const ways: Record<string, Tell> = {
  sessions: (call, dataset, text, at) =>
    call("record", {
      dataset,
      agent: "hermes",
      sessionId: at,
      messages: [
        { role: "user", text, at },
        { role: "assistant", text: "Noted.", at },
      ],
    }),
  remember: (call, dataset, text, at) => call("remember", { dataset, text, at }),
};

/** Why the pair came out wrong, or nothing. */
async function fault(call: Caller["call"], dataset: string, { outcome, question }: Pair) {
  const { hits } = await call("recall", { dataset, query: question });
  const isEarlier = ({ at }: { at?: string }) => Date.parse(at ?? "") < Date.parse(between);
  const [first] = hits;
  if (!first) return "nothing recalled";
  const replaced = hits.some((hit) => isEarlier(hit) && hit.replacedBy);
  if (outcome === "replaces") {
    if (isEarlier(first)) return replaced ? "replaced, yet first" : "the earlier leads";
    const [then] = (await call("recall", { dataset, query: question, asOf: between })).hits;
    return then && isEarlier(then) ? undefined : "asOf misses the earlier";
  }
  if (replaced) return "the earlier was replaced";
  if (outcome === "distinct") return isEarlier(first) ? undefined : "both stay, but the look-alike leads";
  return hits.some(isEarlier) && !hits.every(isEarlier) ? undefined : "both stay, but one is not recalled";
}

export const run: Suite = ({ quick, verbose }) =>
  withWaymark(async (call) => {
    const figures: Figure[] = [];
    for (const set of quick ? ["check"] : ["tuning", "check"]) {
      const pairs = readPairs(set);
      for (const [way, tell] of Object.entries(ways)) {
        const right: boolean[] = [];
        for (const [index, pair] of pairs.entries()) {
          const dataset = `${set}-${way}-${index}`;
          await tell(call, dataset, pair.earlier, spring);
          await tell(call, dataset, pair.later, summer);
          await call("improve", { dataset });
          const wrong = await fault(call, dataset, pair);
          right.push(!wrong);
          if (wrong && verbose) console.log(`${way}: ${wrong}: ${Object.values(pair).join(" | ")}`);
        }
        const share = (replaces: boolean) =>
          percent(right.filter((_, index) => (pairs[index]?.outcome === "replaces") === replaces));
        figures.push(
          { name: `${set} set, ${way}: ${pairs.length} pairs right, %`, value: percent(right), target: "90" },
          { name: "  replacements", value: share(true) },
          { name: "  look-alikes", value: share(false) },
        );
      }
    }
    return figures;
  });
