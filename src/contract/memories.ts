import { z } from "zod";
import { limits } from "../core/limits.ts";
import { count, cwd, dataset, degraded, name, time, words } from "./fields.ts";
import { defineOperation } from "./operation.ts";

export const remember = defineOperation({
  summary: "Store a fact, decision or preference.",
  access: "write",
  place: "store",
  argument: "text",
  input: z.strictObject({
    dataset,
    text: words(limits.memoryChars).describe("A statement that stands alone."),
    type: words(64)
      .optional()
      .describe("fact (the default), decision, preference, commitment, pattern or insight."),
    tags: z.array(words(128)).max(64).optional().describe("Labels to find it by."),
    at: time.optional().describe("When it became true (default: now)."),
    cwd,
    agent: name.optional().describe("The agent that stores it."),
    sessionId: name.optional().describe("That agent's id for the session in which it was learned."),
  }),
  output: z.object({ id: z.string() }),
});

export const forget = defineOperation({
  summary: "Erase a memory, a session or one turn, for good.",
  description:
    "Everything derived from it goes too, and indexing does not bring it back. The agent's own transcript is not touched.",
  access: "write",
  place: "store",
  argument: "id",
  input: z.strictObject({
    dataset,
    id: name.describe("The id from `recall`, `remember` or `sessions`."),
    dryRun: z.boolean().default(false).describe("Show what would go, and erase nothing."),
  }),
  output: z.object({
    id: z.string(),
    kind: z.enum(["memory", "session", "turn"]),
    dryRun: z.boolean(),
    removed: z.object({ sessions: count, events: count, memories: count }),
    preview: z
      .array(z.object({ id: z.string(), kind: z.string(), text: z.string() }))
      .describe("On a dry run."),
    degraded,
  }),
});
