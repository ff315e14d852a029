import { Tokenizer } from "@huggingface/tokenizers";
import { head } from "../core/text.ts";

/**
 * Bounds the tokeniser's time, which grows with the cube of a word's length. Prose has about four
 * characters to a token; the rest is room for indentation.
 */
const maxCharsPerToken = 16;

/** Gives a text's token ids, between an opening and a closing marker. */
export type Tokenize = (text: string) => number[];

export function createTokenize(definition: object, maxTokens: number): Tokenize {
  const tokenizer = new Tokenizer(definition, {});
  return (text) => shorten(tokenizer.encode(head(text, maxTokens * maxCharsPerToken)).ids, maxTokens);
}

/** At most `maxTokens`, with the closing marker kept. */
export function shorten(ids: number[], maxTokens: number): number[] {
  return ids.length <= maxTokens ? ids : [...ids.slice(0, maxTokens - 1), ...ids.slice(-1)];
}
