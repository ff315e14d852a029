import type { DocumentPart } from "../../core/documents.ts";

export interface IncomingDocument {
  source: string;
  title?: string;
  text: string;
}

/** Cuts a clean document into parts along its structure. */
export function splitDocument({ text }: IncomingDocument): DocumentPart[] {
  return [{ text }];
}
