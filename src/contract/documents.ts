import { z } from "zod";
import { limits } from "../core/limits.ts";
import { count, cwd, dataset, name, time } from "./fields.ts";
import { defineOperation } from "./operation.ts";

const source = z.string().min(1).max(limits.pathChars);

export const ingest = defineOperation({
  summary: "Add documents.",
  description: "A document with a source that is already stored replaces it.",
  access: "write",
  place: "store",
  input: z.strictObject({
    dataset,
    cwd,
    documents: z
      .array(z.object({ source, title: z.string().max(limits.nameChars).optional(), text: z.string() }))
      .max(100_000)
      .describe("Each with its `source` (a path, address or name), its `text` and perhaps a `title`."),
  }),
  output: z.object({
    documents: z.array(
      z.object({ id: z.string(), source, status: z.enum(["added", "replaced", "unchanged", "forgotten"]) }),
    ),
  }),
});

export const documents = defineOperation({
  summary: "List documents, newest first.",
  access: "read",
  place: "store",
  input: z.strictObject({
    dataset,
    limit: z.number().int().min(1).max(1_000_000).default(100).describe("The most documents to list."),
  }),
  output: z.object({
    documents: z.array(z.object({ id: name, source, title: z.string().optional(), at: time, parts: count })),
    total: count,
  }),
});
