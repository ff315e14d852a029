import { parseDocument } from "yaml";
import { frontMatter, markdownMarks } from "../structure/markdown.ts";

/** The title in the front matter, or else a first heading of the top level. */
export function markdownTitle(text: string): string | undefined {
  const fields = frontMatter(text).trimEnd().split("\n").slice(1, -1).join("\n");
  const title = fields && parseDocument(fields, { schema: "failsafe" }).get("title");
  if (typeof title === "string" && title) return title;
  for (const { depth, name } of markdownMarks(text)) if (name) return depth === 1 ? name : undefined;
  return undefined;
}
