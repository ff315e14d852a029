// What sort of thing a name is, from its shape and the words on either side.
import type { Name } from "./find-names.ts";

export const entityKinds = ["person", "project", "service", "tool", "file", "concept"] as const;
export type EntityKind = (typeof entityKinds)[number];

/** `@` stands for the name. */
const cues: [EntityKind, RegExp][] = [
  [
    "person",
    /\b(?:mrs?|ms|dr|hey|hi|thanks|ask(?:ed)?|told|met|friend|colleague|manager|boss|wife|husband|partner|sister|brother|son|daughter|mother|father)[.,]? @|@ (?:said|told|asked|thinks|prefers|likes|wants|owns|leads|lives|works (?:at|for)|was born|is on leave)\b|@'s (?:wife|husband|birthday|manager)/i,
  ],
  ["project", /\b(?:project|repo|repository) @|@ (?:project|repo|repository)\b/i],
  [
    "service",
    /@ (?:service|server|api|cluster|database|pipeline|listens|runs on)\b|\b(?:deployed|hosted) (?:on|to) @/i,
  ],
  [
    "tool",
    /\b(?:use[sd]?|using|install(?:ed)?|upgraded?) @|@ (?:library|package|framework|plugin|cli|v?\d+\.\d)/i,
  ],
  [
    "concept",
    /\b(?:concept|idea|theory|principle) of @|@ (?:pattern|principle|method|technique|algorithm)\b/i,
  ],
];

const contextChars = 24;

/** The kind with the most evidence among these uses, if there is any. */
export function kindOf(
  uses: readonly (Pick<Name, "label" | "shape"> & { text: string })[],
): EntityKind | undefined {
  if (uses.some(({ shape }) => shape === "file")) return "file";
  const contexts = uses.flatMap(({ label, shape, text }) => {
    if (shape === "described") return label.replace(/^\w+/, "@");
    const at = text.indexOf(label);
    const end = at + label.length;
    return at < 0
      ? []
      : `${text.slice(Math.max(0, at - contextChars), at)}@${text.slice(end, end + contextChars)}`;
  });
  const votes = cues.map(([kind, cue]) => ({
    kind,
    count: contexts.filter((each) => cue.test(each)).length,
  }));
  return votes.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count)[0]?.kind;
}
