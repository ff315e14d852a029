import { z } from "zod";
import { cwd, dataset, name } from "./fields.ts";
import { associate } from "./graph.ts";
import { memoryContent, remember, retract, update } from "./memories.ts";
import { defineOperation } from "./operation.ts";
import { recall } from "./recall.ts";

/**
 * What agents are offered, through MCP and as Hermes tools: few, short, and none that deletes.
 * The model never chooses the dataset, the folder or the session; its host does.
 */
export const agentTools = {
  recall: {
    description:
      "Search the long-term memory shared by this user's agents: past sessions, decisions, commands and errors. " +
      "Use it before asking the user to repeat something. An empty result is final; do not rephrase.",
    readOnly: true,
    input: z.object({
      query: recall.input.shape.query.describe("A question, identifier, path or error text."),
      limit: z.number().int().min(1).max(20).default(6),
    }),
  },
  remember: {
    description:
      "Store a lasting fact, decision, preference or correction for future sessions. Never secrets or progress notes.",
    readOnly: false,
    input: z.object({
      ...remember.input.pick({ type: true, tags: true, supersedes: true }).shape,
      text: memoryContent.text,
    }),
  },
  update: {
    description: "Correct a stored memory. Its earlier version is kept.",
    readOnly: false,
    input: z.object(update.input.pick({ id: true, text: true, tags: true, importance: true }).shape),
  },
  associate: {
    description: "Link two memories.",
    readOnly: false,
    input: z.object(associate.input.pick({ from: true, to: true, type: true, weight: true }).shape),
  },
  retract: {
    description:
      "When the user says to forget something: hide that fact and the turns that state it. The user can undo it.",
    readOnly: false,
    input: z.object(retract.input.pick({ what: true }).shape),
  },
};

export type ToolName = keyof typeof agentTools;

export const toolNames = Object.keys(agentTools) as ToolName[];

export const tool = defineOperation({
  summary: "Run one of the agents' tools and word its reply for a model, within 4 KB.",
  access: "write",
  place: "store",
  internal: true,
  input: z.strictObject({
    dataset,
    name: z.enum(toolNames).describe("The tool."),
    arguments: z.record(z.string(), z.unknown()).describe("The arguments as the model gave them."),
    agent: name.optional().describe("The calling agent."),
    sessionId: name.optional().describe("Its id for the calling session."),
    cwd,
  }),
  output: z.object({ text: z.string() }),
});
