// One request to a model. The providers' models are called directly, not through the `ai` package, whose
// default gateway, telemetry hooks, console warnings and uncounted retries are all unwanted here.
import { codeOf } from "../../core/errors.ts";
import type { Endpoint } from "./endpoint.ts";
import { LlmFailure, statusFailure, unusableReply } from "./failure.ts";

export interface Exchange {
  system: string;
  user: string;
  maxOutputTokens: number;
  /** Without one, the request is as plain as can be, for servers that refuse more. */
  jsonSchema?: object;
}

export interface Reply {
  text: string;
  /** As the server reports them. */
  inputTokens?: number;
  outputTokens?: number;
}

const maxReplyBytes = 1 << 20;

/** Throws only `LlmFailure`. */
export async function send(
  endpoint: Endpoint,
  key: string | undefined,
  { system, user, maxOutputTokens, jsonSchema }: Exchange,
  signal: AbortSignal,
): Promise<Reply> {
  const model = await openModel(endpoint, key);
  const stop = new AbortController();
  const abort = () => stop.abort();
  const timer = setTimeout(abort, endpoint.timeoutMs);
  signal.addEventListener("abort", abort);
  if (signal.aborted) abort();
  try {
    const { content, usage } = await model.doGenerate({
      prompt: [
        { role: "system", content: system },
        { role: "user", content: [{ type: "text", text: user }] },
      ],
      maxOutputTokens,
      ...(jsonSchema && { temperature: 0, responseFormat: { type: "json", schema: jsonSchema } }),
      abortSignal: stop.signal,
    });
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    return { text, inputTokens: usage.inputTokens.total, outputTokens: usage.outputTokens.total };
  } catch (error) {
    if (!stop.signal.aborted)
      throw error instanceof LlmFailure ? error : unusableReply("did not follow its protocol");
    throw new LlmFailure("failed", "The LLM did not reply in time.", {
      hint: "Raise the llmTimeoutSeconds setting, or choose a faster model.",
      charged: true,
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}

async function openModel({ provider, url, model }: Endpoint, key: string | undefined) {
  // Left undefined, the address and the key would be taken from the environment.
  const options = { baseURL: url, apiKey: key ?? "", fetch: guardedFetch };
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(options)(model);
  if (provider === "gemini") return (await import("@ai-sdk/google")).createGoogleGenerativeAI(options)(model);
  return (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
    ...options,
    name: "waymark",
    supportsStructuredOutputs: true,
    // OpenAI's newer models refuse the older name, and many other servers know no other.
    transformRequestBody: ({ max_tokens, ...body }) => ({
      ...body,
      [new URL(url).hostname === "api.openai.com" ? "max_completion_tokens" : "max_tokens"]: max_tokens,
    }),
  })(model);
}

/** Follows no redirect, reads no error's body (servers quote the request in it), and bounds the reply. */
const guardedFetch: typeof fetch = async (url, init) => {
  try {
    const response = await fetch(url, { ...init, redirect: "manual" });
    if (!response.ok) {
      await response.body?.cancel();
      throw statusFailure(response.status, response.headers.get("retry-after"));
    }
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > maxReplyBytes) throw unusableReply("was larger than 1 MB");
      chunks.push(chunk);
    }
    return new Response(Buffer.concat(chunks));
  } catch (error) {
    if (error instanceof LlmFailure) throw error;
    const code = codeOf((error as Error).cause) ?? "no connection";
    throw new LlmFailure("unavailable", `The LLM's server cannot be reached (${code}).`, {
      hint: "Check that it is running, and the llmUrl setting.",
      retryMs: 0,
      charged: /^(ECONNRESET|UND_ERR_(SOCKET|HEADERS_TIMEOUT|BODY_TIMEOUT))$/.test(code),
    });
  }
};
