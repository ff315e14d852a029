import { closeSync, openSync, writeFileSync } from "node:fs";
import { serve } from "../../core/worker.ts";
import { bertGraph } from "./bert-graph.ts";
import { readWeights } from "./safetensors.ts";

const api = {
  build(weightsPath: string, attentionHeads: number, graphPath: string): void {
    const weights = openSync(weightsPath, "r");
    try {
      writeFileSync(graphPath, bertGraph(readWeights(weights), attentionHeads), { flag: "wx", flush: true });
    } finally {
      closeSync(weights);
    }
  },
};

export type BuildApi = typeof api;

serve(api);
