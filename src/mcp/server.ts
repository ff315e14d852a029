import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  type CallToolRequest,
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Caller } from "../contract/operations.ts";
import { agentTools, type ToolName, toolNames } from "../contract/tools.ts";
import { toWaymarkError, WaymarkError } from "../core/errors.ts";
import { limits } from "../core/limits.ts";
import { version } from "../core/package.ts";
import { fitBytes, head } from "../core/text.ts";

export interface McpOptions {
  /** Called at the first tool call, so that listing tools starts nothing, and again after it has failed. */
  open(): Promise<Caller>;
  dataset?: string;
  cwd?: string;
}

export interface ToolServer {
  server: Server;
  /** Lets the calls in hand finish, and then closes the caller. */
  finish(): Promise<void>;
}

/** The SDK's low-level server, because the `tool` operation checks the arguments, as it does for Hermes. */
export function createToolServer({ open, dataset, cwd }: McpOptions): ToolServer {
  const server = new Server({ name: "waymark", version }, { capabilities: { tools: {} } });
  const running = new Set<Promise<unknown>>();
  let opening: Promise<Caller> | undefined;

  function caller(): Promise<Caller> {
    opening ??= open().catch((error) => {
      opening = undefined;
      throw error;
    });
    return opening;
  }

  async function callTool(params: CallToolRequest["params"]): Promise<CallToolResult> {
    try {
      const agent = head(server.getClientVersion()?.name.trim() || "mcp", limits.nameChars);
      const input = { dataset, cwd, agent, name: toolNamed(params.name), arguments: params.arguments ?? {} };
      const { text } = await (await caller()).call("tool", input);
      return { content: [{ type: "text", text }] };
    } catch (error) {
      const { message, hint } = toWaymarkError(error);
      const text = fitBytes(`${message} ${hint}`, limits.toolReplyBytes);
      return { isError: true, content: [{ type: "text", text }] };
    }
  }

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: toolNames.map(describeTool) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const call = callTool(params).finally(() => running.delete(call));
    running.add(call);
    return call;
  });

  return {
    server,
    async finish() {
      await Promise.all(running);
      await (await opening)?.close();
    },
  };
}

function describeTool(name: ToolName): Tool {
  const { description, readOnly, input } = agentTools[name];
  // Some clients' validators refuse a schema that names a draft they lack.
  const { $schema: _draft, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
  return {
    name,
    description,
    inputSchema: inputSchema as Tool["inputSchema"],
    annotations: { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false },
  };
}

function toolNamed(name: string): ToolName {
  const known = toolNames.find((tool) => tool === name);
  if (known) return known;
  throw new WaymarkError("unknown_operation", "There is no such tool.", {
    hint: `The tools are: ${toolNames.join(", ")}.`,
  });
}
