import { digest } from "./ids.ts";

/** Where a part of a document is. */
export interface DocumentPlace {
  /** The headings above it, or the key, symbol or rows that it covers. */
  heading?: string;
  page?: number;
  /** Lines of the source, from 1, where the text has the source's lines. */
  firstLine?: number;
  lastLine?: number;
}

/** A piece of a document that is searched as one passage. Joined in order, the parts are the whole text. */
export interface DocumentPart extends DocumentPlace {
  text: string;
}

/** Equal for documents that would be stored alike. */
export function documentDigest({ title, parts }: { title?: string; parts: readonly DocumentPart[] }): string {
  return digest(
    JSON.stringify([
      title,
      parts.map(({ text, heading, page, firstLine }) => [text, heading, page, firstLine]),
    ]),
  );
}
