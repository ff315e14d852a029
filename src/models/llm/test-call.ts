import { z } from "zod";
import type { Llm } from "./llm.ts";

/** Proves that the address, the key and the model work, and that it can reply in JSON. It sends nothing stored. */
export async function testCall(llm: Llm): Promise<void> {
  await llm.complete({
    instructions: 'This is a test of the connection. Reply with {"ok": true}.',
    data: { test: true },
    schema: z.object({ ok: z.boolean() }),
    // A reasoning model thinks first.
    maxOutputTokens: 1000,
  });
}
