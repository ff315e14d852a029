import { z } from "zod";
import { limits } from "../core/limits.ts";
import { entityKinds } from "../core/names/kinds.ts";
import { count, dataset, words } from "./fields.ts";
import { defineOperation } from "./operation.ts";
import { recall } from "./recall.ts";

const summary = z.object({
  name: z.string(),
  kind: z.enum(entityKinds).optional().describe("Where the words around it tell."),
  aliases: z.array(z.string()),
  count: count.describe("How many passages name it."),
});

export type EntitySummary = z.infer<typeof summary>;

export const entities = defineOperation({
  summary: "List the people, projects, tools and files that are named most.",
  access: "read",
  place: "store",
  argument: "name",
  input: z.strictObject({
    dataset,
    name: words(limits.nameChars).optional().describe("Only those whose name contains this."),
    limit: z.number().int().min(1).max(200).default(30).describe("The most entities to list."),
  }),
  output: z.object({ entities: z.array(summary) }),
});

export const entity = defineOperation({
  summary: "Show what is known of a person, project, tool or file.",
  access: "read",
  place: "store",
  argument: "name",
  input: z.strictObject({
    dataset,
    name: words(limits.nameChars).describe("Its name or an alias, in any letter case."),
    limit: z.number().int().min(1).max(200).default(10).describe("The most hits, and the most neighbours."),
  }),
  output: summary.extend({
    hits: recall.output.shape.hits.describe("The memories that name it, then the passages."),
    neighbours: z.array(z.object({ name: z.string(), shared: count })).describe("Those named along with it."),
  }),
});
