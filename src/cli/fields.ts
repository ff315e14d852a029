import { z } from "zod";
import type { Operation } from "../contract/operation.ts";

/** How a field is typed at a command line: a `list` holds strings, and anything richer is JSON. */
export type FieldKind = "text" | "number" | "switch" | "list" | "json-array" | "json";

export interface Field {
  name: string;
  flag: string;
  kind: FieldKind;
  required: boolean;
  description: string;
  fallback?: unknown;
  choices?: string[];
}

export function fieldsOf(operation: Pick<Operation, "input">): Field[] {
  return Object.entries<z.ZodType>(operation.input.shape).map(([name, schema]) => {
    const layers = unwrap(schema);
    const core = layers.at(-1);
    return {
      name,
      flag: `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
      kind: kindOf(core),
      required: !layers.some((layer) => layer instanceof z.ZodOptional || layer instanceof z.ZodDefault),
      description: layers.find((layer) => layer.description)?.description ?? "",
      fallback: layers.find((layer) => layer instanceof z.ZodDefault)?.def.defaultValue,
      choices: core instanceof z.ZodEnum ? core.options.map(String) : undefined,
    };
  });
}

/** A schema and each one that it wraps, outermost first. */
function unwrap(schema: z.ZodType): z.ZodType[] {
  if (schema instanceof z.ZodPipe) return [schema, ...unwrap(schema.in as z.ZodType)];
  const { innerType } = schema.def as { innerType?: z.ZodType };
  return innerType ? [schema, ...unwrap(innerType)] : [schema];
}

function kindOf(schema: z.ZodType | undefined): FieldKind {
  if (schema instanceof z.ZodArray) {
    return kindOf(unwrap(schema.element as z.ZodType).at(-1)) === "text" ? "list" : "json-array";
  }
  switch (schema?.def.type) {
    case "string":
    case "enum":
      return "text";
    case "number":
      return "number";
    case "boolean":
      return "switch";
    default:
      return "json";
  }
}
