import { hedged } from "./clauses.ts";
import { dangles } from "./references.ts";
import type { Found } from "./sentence.ts";
import { hasValue, pattern } from "./words.ts";

const announced = pattern`(?:^|(?<=\n|[.!] ))\*{0,2}(?:the )?(?<label>root cause|decision)(?:\*{0,2}:\*{0,2}| is| was) (?:that )?
    (?<claim>[^\n\0]{30,400}?)(?:\.(?=\s|$)|(?=\n)|$)`;
const unsettled = /\b(?:likely|I|you|your|needed|pending)\b|[?:]$/i;

/** A root cause or decision that an assistant announces as such, and that names what it is about. */
export function announcedIn(text: string): Found[] {
  const match = announced.exec(text);
  const { label, claim } = match?.groups ?? {};
  if (!match || !label || !claim || !hasValue(claim.slice(1))) return [];
  if (hedged.test(claim) || unsettled.test(claim) || dangles(claim)) return [];
  const isCause = /cause/i.test(label);
  return [
    {
      text: `${isCause ? "Root cause found" : "Decision made"} by the assistant: ${claim.replaceAll("**", "")}`,
      type: isCause ? "insight" : "decision",
      start: match.index,
      end: match.index + match[0].length,
      explicit: false,
    },
  ];
}
