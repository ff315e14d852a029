import { z } from "zod";
import { limits } from "../core/limits.ts";
import { cwd, dataset, degraded, time, words } from "./fields.ts";
import { defineOperation } from "./operation.ts";
import { recall } from "./recall.ts";

export const ask = defineOperation({
  summary: "Answer a question from memory through the LLM, with citations.",
  description: "Without an LLM, or when it fails, it says so and gives the evidence alone.",
  access: "read",
  place: "store",
  argument: "question",
  input: z.strictObject({
    dataset,
    question: words(limits.queryChars).describe("What to answer."),
    cwd,
    now: time.optional().describe("The present, from which a time such as last week counts."),
    asOf: time.optional().describe("Answer with what was true at this time."),
  }),
  output: z.object({
    answer: z
      .string()
      .optional()
      .describe("Absent when there is no LLM, it failed, or the evidence holds none."),
    citations: z.array(z.string()).describe("The ids of the hits that the answer rests on."),
    hits: recall.output.shape.hits.describe("The evidence, with what was cited first."),
    searches: z.array(z.string()).describe("The further searches that the LLM asked for."),
    degraded,
  }),
});
