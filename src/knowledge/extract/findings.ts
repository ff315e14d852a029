import { hedged } from "./clauses.ts";
import { remarkChars } from "./prose.ts";
import { dangles } from "./references.ts";
import type { Found } from "./sentence.ts";
import { hasValue, pattern, workInHand } from "./words.ts";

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

const asksForChange = pattern`(?:^|[.!?,] |\b(?:you|please) )(?:set|change|switch|move|bump|raise|lower|increase|reduce
  |extend|shorten|pin|upgrade|pick|choose|reschedule|book)\b`;
const thing = String.raw`(?<thing>(?:[\w'-]+ ){1,4}?)`;
const value = String.raw`(?<value>[^\n\0,;:]{1,40}?)(?=\.(?:\s|$)|\n|$)`;
const settled = [
  pattern`(?<=^|\n|[.!,:] )the ${thing}(?:is|are) now (?:set to )?${value}`,
  pattern`(?<=^|\n|[.!,:] )(?:I(?:'ve| have)? )?(?:set|changed|switched|moved|bumped|raised|lowered|increased|reduced
    |extended|shortened|pinned|upgraded|rescheduled) the ${thing}(?:from \S+ )?to ${value}`,
];

/** A value that an assistant reports having settled, for a thing that the user has just named and asked to change. */
export function settledIn(text: string, request = ""): Found[] {
  if (request.length > remarkChars || !asksForChange.test(request)) return [];
  const asked = request.toLowerCase();
  return settled.flatMap((shape) => {
    const match = shape.exec(text.slice(0, remarkChars));
    const { thing, value } = match?.groups ?? {};
    if (!match || !thing || !value || !hasValue(value) || !asked.includes(thing.trim().toLowerCase()))
      return [];
    const claim = `The ${thing}is now ${value.replaceAll("**", "")}`;
    if (hedged.test(claim) || unsettled.test(claim) || dangles(claim) || workInHand.test(claim)) return [];
    const [start, end] = [match.index, match.index + match[0].length];
    return [{ text: `${claim} (reported by the assistant)`, type: "fact", start, end, explicit: false }];
  });
}
