// An entity has no record of its own: it is a key that passages carry among their search terms.
import { head } from "../text.ts";

/** No word's term can hold these, and the keyword index takes them as letters. */
export const mentionMark = "§";
export const subjectMark = "¶";

const maxKeyChars = 64;
const plain = /^[A-Za-z0-9]{1,64}$/;
const nonAscii = /[\u0080-\uffff]/;

/** What a name's spellings share: `pg-boss` and `PgBoss`, `The Café's` and `cafe`. */
export function nameKey(name: string): string {
  if (plain.test(name)) return name.toLowerCase();
  return head(letters(name.replace(/^the\s+/i, "")), maxKeyChars);
}

/** Lower-case letters and digits alone, without accents or possessives. */
export function letters(text: string): string {
  const lower = text
    .toLowerCase()
    .replace(/['’]s\b/g, "")
    .replace(/(?<=[a-z])(?:\+\+|#)/g, (sign) => (sign === "#" ? "sharp" : "pp"));
  return nonAscii.test(lower)
    ? lower
        .normalize("NFKD")
        .toLowerCase()
        .replace(/[\u0300-\u036f]|[^\p{L}\p{N}\p{M}]/gu, "")
    : lower.replace(/[^a-z0-9]/g, "");
}
