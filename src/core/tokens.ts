// Where tokens start and end. Every passage that is indexed or ranked is cut up, so ASCII has a faster way.

/** A word, or an identifier whose parts are joined by dots, dashes, underscores or apostrophes. */
const tokens = /[\p{L}\p{N}\p{M}]+(?:(?:[.'’-]|_+)[\p{L}\p{N}\p{M}]+){0,15}(?:\+\+|#)?/gu;
const maxJoints = 15;

const [other, alphanumeric, joint, underscore, beyondAscii] = [0, 1, 2, 3, 4];
const byteKinds = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (byte >= 0x80) return beyondAscii;
  if (character === "_") return underscore;
  return /[A-Za-z0-9]/.test(character) ? alphanumeric : /[.'-]/.test(character) ? joint : other;
});

/** Words and identifiers as they were written. */
export function tokensOf(text: string): string[] {
  return text.match(tokens) ?? [];
}

export function mayStartToken(byte: number): boolean {
  return byte >= 0x80 || byteKinds[byte] === alphanumeric;
}

/** Where `tokens` would end its match, or -1 if that depends on more than ASCII. Two zeros must follow the text. */
export function asciiTokenEnd(bytes: Uint8Array, start: number): number {
  let at = start;
  for (let joints = 0; ; joints++) {
    let kind = byteKinds[bytes[at] as number];
    while (kind === alphanumeric) kind = byteKinds[bytes[++at] as number];
    let next = kind === joint ? at + 1 : at;
    if (kind === underscore) while (byteKinds[bytes[next] as number] === underscore) next++;
    kind = byteKinds[bytes[next] as number];
    if (kind === beyondAscii) return -1;
    if (kind !== alphanumeric || joints === maxJoints) break;
    at = next;
  }
  if (bytes[at] === 0x23) return at + 1;
  return bytes[at] === 0x2b && bytes[at + 1] === 0x2b ? at + 2 : at;
}
