import { termsOf } from "../../core/terms.ts";

/** Words that any request to a coding agent might hold. A small store cannot tell from its own counts that they are common. */
const words = `add app bug build call change check class clean code command comment create data delete difference
  error fail fast faster file fix function implement issue line list log method move name number open output print
  problem program read remove result return review run script set simple small start stop test text type update user
  value version write wrong`;

let terms: ReadonlySet<string> | undefined;

export function isCommonplace(term: string): boolean {
  terms ??= new Set(termsOf(words));
  return terms.has(term);
}
