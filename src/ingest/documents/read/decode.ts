import { isUtf8 } from "node:buffer";
import { detectEncoding } from "../../../core/files.ts";

/** Bytes 0x80 to 0x9f. Some releases of Node decode Windows-1252 as Latin-1, which has controls there. */
const windows1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const sampleBytes = 8192;

/** Whether the start of a file is that of something other than text. */
export function isBinary(bytes: Buffer): boolean {
  const sample = decode(bytes.subarray(0, sampleBytes));
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are the evidence
  const controls = sample.match(/[\x00-\x06\x0e-\x19\x1c-\x1f\ue000-\uefff]/g)?.length ?? 0;
  return controls > Math.max(1, sample.length / (sample.includes("\0") ? 500 : 20));
}

/** Text with Unix line ends. A byte order mark decides, then valid UTF-8, then the charset that the file declares. */
export function decode(bytes: Buffer, declared?: string): string {
  return characters(bytes, declared)
    .replace(/^\ufeff+/, "")
    .replace(/\r+\n?/g, (ends) => (ends.endsWith("\n") ? "\n" : "\n".repeat(ends.length)));
}

function characters(bytes: Buffer, declared: string | undefined): string {
  const encoding = detectEncoding(bytes);
  if (encoding !== "utf-8" || isUtf8(bytes)) return new TextDecoder(encoding).decode(bytes);
  const legacy = legacyDecoder(declared);
  if (legacy) return legacy.decode(bytes);
  // A few damaged bytes in UTF-8 must not spoil every other accent in the file.
  const lenient = bytes.toString("utf8");
  const damaged = lenient.length - lenient.replaceAll("\ufffd", "").length;
  if (lenient.replace(/[\0-\x7f\ufffd]+/g, "").length >= damaged) return lenient;
  return bytes.toString("latin1").replace(/[\x80-\x9f]/g, (c) => windows1252.charAt(c.charCodeAt(0) - 0x80));
}

function legacyDecoder(label: string | undefined) {
  try {
    const decoder = new TextDecoder(label);
    return /^(utf-|windows-1252)/.test(decoder.encoding) ? undefined : decoder;
  } catch {
    return undefined;
  }
}

/** The charset in an HTML `meta`, an XML declaration, or a Python or Ruby coding comment. */
export function declaredCharset(bytes: Buffer): string | undefined {
  const declaration = /(?:<meta[^<>]*charset|<\?xml[^<>]*encoding|^#.{0,40}coding)\s*[=:]\s*["']?([\w-]+)/im;
  return declaration.exec(bytes.toString("latin1", 0, sampleBytes))?.[1];
}
