import type { DocumentFormat } from "../../contract/documents.ts";

const extensions = {
  markdown: "md markdown mdx mdc mdown mkd rmd qmd",
  json: "json jsonl ndjson jsonc json5 geojson ipynb",
  yaml: "yaml yml",
  csv: "csv tsv psv tab",
  pages: "pdf",
  outline: "docx",
  code: `js jsx mjs cjs ts tsx mts cts vue svelte py pyi rb go rs java kt kts scala groovy swift m mm c h cc cpp cxx
    hpp cs fs php pl pm lua r jl dart ex exs erl hs ml clj zig nim sh bash zsh fish ps1 sql proto graphql tf`,
} satisfies Partial<Record<DocumentFormat, string>>;

const formats = new Map(
  Object.entries(extensions).flatMap(([format, list]) =>
    list.split(/\s+/).map((extension) => [extension, format as DocumentFormat]),
  ),
);

/** In lower case, of a path from any system or of an address. */
export function extensionOf(source: string): string {
  const path = source.includes("://") ? (source.split(/[?#]/, 1)[0] ?? "") : source;
  return /\.(\w{1,10})$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

export function formatOf(source: string): DocumentFormat {
  return formats.get(extensionOf(source)) ?? "text";
}
