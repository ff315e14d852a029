import type { IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import { WaymarkError } from "../core/errors.ts";
import { detectEncoding } from "../core/files.ts";
import { limits } from "../core/limits.ts";

const discardMs = 10_000;

/** The request's JSON, whatever its `Content-Type` says. An empty body is `{}`. */
export async function readJson(incoming: IncomingMessage): Promise<unknown> {
  const bytes = await readBytes(incoming);
  try {
    return JSON.parse(new TextDecoder(detectEncoding(bytes), { fatal: true }).decode(bytes).trim() || "{}");
  } catch (error) {
    // The parser's own message quotes the body.
    const fault = error instanceof SyntaxError ? "JSON" : "UTF-8";
    throw new WaymarkError("bad_request", `The request's body is not valid ${fault}.`, {
      hint: "Send one JSON object, in UTF-8 and uncompressed.",
    });
  }
}

/**
 * A reply that is sent at once but ends only when the rest of the request has been thrown away. Most
 * clients write a whole body before they read, and would see a closed connection instead of the refusal.
 */
export function replyWhileDiscarding(incoming: IncomingMessage, reply: Buffer): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async start(controller) {
      controller.enqueue(reply);
      const signal = AbortSignal.timeout(discardMs);
      await finished(incoming.resume(), { signal }).catch(() => incoming.destroy());
      controller.close();
    },
  });
}

async function readBytes(incoming: IncomingMessage): Promise<Buffer> {
  refusePast(Number(incoming.headers["content-length"] ?? 0));
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    refusePast(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function refusePast(size: number): void {
  if (size <= limits.bodyBytes) return;
  throw new WaymarkError("too_large", `The request's body is over ${limits.bodyBytes / 2 ** 20} MiB.`, {
    hint: "Send it in smaller parts.",
  });
}
