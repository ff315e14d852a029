import type { TranscriptEvent } from "../../core/transcript.ts";

type Edit = Pick<TranscriptEvent, "kind" | "path" | "text" | "replaced">;

/** One edit for each file of a patch in the `*** Begin Patch` form. A moved file yields both of its names. */
export function patchEdits(patch: string): Edit[] {
  const [, ...sections] = patch.split(/^\*\*\* ?(?:(?:Add|Update|Delete|Move) File|Move to): */m);
  return sections.flatMap((section) => {
    const [names = ""] = section.split("\n", 1);
    return names.split(" -> ").map((path) => diffEdit(path.trim(), section.slice(names.length)));
  });
}

/** The lines that a diff's hunks add and remove. */
export function diffEdit(path: string, hunks: string): Edit {
  const lines = hunks.split("\n");
  const marked = (sign: string) =>
    lines
      .filter((line) => line.startsWith(sign))
      .map((line) => line.slice(1))
      .join("\n");
  return { kind: "edit", path, text: marked("+"), replaced: marked("-") };
}
