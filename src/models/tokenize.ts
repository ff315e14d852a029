import { Tokenizer } from "@huggingface/tokenizers";
import { head } from "../core/text.ts";

/**
 * Bounds the tokeniser's time, which grows with the cube of a word's length. Prose has about four
 * characters to a token; the rest is room for indentation.
 */
const maxCharsPerToken = 16;

/** Gives a text's token ids: at most `maxTokens`, with the closing marker kept when the text is cut. */
export function createTokenize(definition: object, maxTokens: number): (text: string) => number[] {
  const tokenizer = new Tokenizer(definition, {});
  return (text) => {
    const ids: number[] = tokenizer.encode(head(text, maxTokens * maxCharsPerToken)).ids;
    return ids.length <= maxTokens ? ids : [...ids.slice(0, maxTokens - 1), ...ids.slice(-1)];
  };
}
