import type { Ranked } from "../rank.ts";
import type { Searcher } from "../searcher.ts";

/** The graph arm: the hits so far, with what their entities and edges lead to. */
export async function spread(
  _searcher: Searcher,
  ranked: readonly Ranked[],
  _options: { mode: "auto" | "graph"; wanted: number },
): Promise<Ranked[]> {
  return [...ranked];
}
