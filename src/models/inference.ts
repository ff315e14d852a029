import type { OnnxModel } from "./onnx-model.ts";
import { shorten } from "./tokenize.ts";

/** Leaves most of a pair to the passage. */
const maxQueryTokens = 48;

/** The mean of the tokens' vectors, at unit length. Their sum points the same way. */
export async function embed(model: OnnxModel, text: string): Promise<Float32Array> {
  const ids = model.tokenize(text);
  const tokenVectors = await model.run(ids);
  const dimensions = tokenVectors.length / ids.length;
  const sum = new Float32Array(dimensions);
  for (let start = 0; start < tokenVectors.length; start += dimensions) {
    for (let i = 0; i < dimensions; i++) sum[i] = (sum[i] ?? 0) + (tokenVectors[start + i] ?? 0);
  }
  const length = Math.hypot(...sum);
  return sum.map((value) => value / length);
}

/** A cross-encoder's logit for each passage, or nothing once the time `giveUpAt` has passed. */
export async function score(
  model: OnnxModel,
  query: string,
  passages: readonly string[],
  giveUpAt = Number.POSITIVE_INFINITY,
): Promise<number[] | undefined> {
  const asked = shorten(model.tokenize(query), maxQueryTokens);
  const logits: number[] = [];
  for (const passage of passages) {
    if (Date.now() > giveUpAt) return undefined;
    // A pair has one opening marker.
    const pair = shorten([...asked, ...model.tokenize(passage).slice(1)], model.maxTokens);
    logits.push(...(await model.run(pair, asked.length)));
  }
  return logits;
}
