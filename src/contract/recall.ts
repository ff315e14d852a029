import { z } from "zod";
import { limits } from "../core/limits.ts";
import { cwd, dataset, degraded, name, time, words } from "./fields.ts";
import { defineOperation } from "./operation.ts";

const hit = z.object({
  id: z.string().describe("The memory or turn; `show` and `forget` take it."),
  kind: z.enum(["history", "memory", "document"]),
  text: z.string(),
  score: z.number(),
  why: z.string(),
  at: time.optional(),
  agent: z.string().optional(),
  sessionId: z.string().optional(),
  session: z.string().optional().describe("Waymark's id of the session."),
  project: z.string().optional(),
  role: z.string().optional().describe("For history, the kind of event."),
  type: z.string().optional().describe("For a memory, its type."),
  tags: z.array(z.string()).optional(),
  source: z.string().optional(),
});

export type Hit = z.output<typeof hit>;

const now = time.optional().describe("The present, for judging what is recent.");

export const recall = defineOperation({
  summary: "Search history and memories.",
  description: "Takes a question, an identifier, a path or error text. Nothing in it is query syntax.",
  access: "read",
  place: "store",
  argument: "query",
  input: z.strictObject({
    dataset,
    query: words(limits.queryChars).describe("What to look for."),
    limit: z.number().int().min(1).max(1000).default(10).describe("The most hits to return."),
    cwd,
    now,
    asOf: time.optional().describe("Leave out whatever was said after this time."),
    groupBy: z.enum(["session", "document"]).optional().describe("Return only the best hit of each."),
  }),
  output: z.object({ hits: z.array(hit), degraded }),
});

export const context = defineOperation({
  summary: "Print what an agent would be told before a prompt.",
  description: "At most 1.5 KB, and empty when nothing is relevant.",
  access: "read",
  place: "store",
  argument: "prompt",
  input: z.strictObject({
    dataset,
    prompt: z.string().max(limits.queryChars).describe("What the user has just said."),
    cwd,
    sessionId: name.optional().describe("The asking session, which is not told what it already knows."),
    now,
  }),
  output: z.object({ text: z.string(), degraded }),
});
