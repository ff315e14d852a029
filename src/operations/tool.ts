import type { ValidInput } from "../contract/operations.ts";
import { agentTools, type ToolName } from "../contract/tools.ts";
import { validate } from "../contract/validate.ts";
import { limits } from "../core/limits.ts";
import { fitBytes } from "../core/text.ts";
import { distinct } from "../recall/hits.ts";
import { withoutSources, withReplies } from "../recall/notes.ts";
import { parseQuery } from "../recall/query.ts";
import { framed, renderNotes } from "../recall/render.ts";
import { logTold } from "./context.ts";
import { associate } from "./graph.ts";
import { update } from "./memories.ts";
import { findPatiently } from "./recall.ts";
import { remember } from "./remember.ts";
import { retract } from "./retract.ts";
import type { Context, Handler } from "./services.ts";

/** Room for what a host puts round the reply. */
const wrappingBytes = 100;

const tools: Record<ToolName, (call: ValidInput<"tool">, context: Context) => Promise<string>> = {
  async recall(call, context) {
    const input = validate("recall", agentTools.recall.input, call.arguments);
    const query = parseQuery(input.query);
    const { ranked, degraded } = await findPatiently(context, query, {
      filter: { unknownTo: call.sessionId },
      wanted: input.limit,
      now: context.now(),
      cwd: call.cwd,
    });
    const hits = withoutSources(distinct(ranked)).slice(0, input.limit * 2);
    const notes = (await withReplies(context.dataset, hits, query, ranked)).slice(0, input.limit);
    const caveat = degraded.length > 0 ? `\n${fitBytes(degraded.join(" "), 300)}` : "";
    const { text, shown } = renderNotes(
      notes,
      query,
      limits.toolReplyBytes - wrappingBytes - Buffer.byteLength(caveat),
      { ids: true },
    );
    await logTold(context, call.sessionId, shown);
    return (text || "Nothing in memory matches.") + caveat;
  },

  async remember({ arguments: given, agent, sessionId, cwd }, context) {
    const input = validate("remember", agentTools.remember.input, given);
    const { id } = await remember({ ...input, agent, sessionId, cwd }, context);
    return `Remembered as ${id}.`;
  },

  async update(call, context) {
    const { id } = await update(validate("update", agentTools.update.input, call.arguments), context);
    return `Updated ${id}.`;
  },

  async associate(call, context) {
    const input = validate("associate", agentTools.associate.input, call.arguments);
    const { from, type, to } = await associate({ ...input, remove: false }, context);
    return `Linked: ${from} ${type} ${to}.`;
  },

  async retract(call, context) {
    const input = validate("retract", agentTools.retract.input, call.arguments);
    const { id, text } = await retract({ ...input, undo: false }, context);
    // Framed, so that the hidden words are not stored again with the reply.
    return `Hidden from recall. The user can undo it with: waymark retract ${id} --undo\n${framed(text)}`;
  },
};

export const tool: Handler<"tool"> = async (call, context) => ({
  text: await tools[call.name](call, context),
});
