import { Option } from "commander";
import type { Field } from "./fields.ts";

export const jsonFlag = () => new Option("--json", "Print the reply, or the error, as JSON.");

export const embeddedFlag = () => new Option("--embedded", "Open the store in this process, with no daemon.");

export const datasetFlag = () => new Option("--dataset <dataset>", "The dataset to use (default: shared).");

/** The flags that set a field. Defaults are only described: the operation applies them. */
export function flagsFor(field: Field): Option[] {
  if (field.kind === "switch") {
    const isOn = field.fallback === true;
    return [
      new Option(field.flag, field.description).hideHelp(isOn),
      new Option(field.flag.replace("--", "--no-"), `Turn off: ${field.description}`).hideHelp(!isOn),
    ];
  }
  const option = new Option(`${field.flag} <${placeholder(field)}>`, describe(field));
  if (field.kind === "list") option.argParser((value, earlier: string[] = []) => [...earlier, value]);
  return [option];
}

function placeholder({ kind, flag }: Field): string {
  if (kind === "text") return flag.slice(2);
  return kind === "json-array" ? "json" : kind;
}

function describe({ description, kind, choices, fallback, required }: Field): string {
  return [
    description,
    choices && `One of: ${choices.join(", ")}.`,
    kind === "list" && "Use commas, repeat the flag, or give a JSON array.",
    kind.startsWith("json") && "JSON, @file, or - for standard input.",
    fallback !== undefined &&
      `Default: ${typeof fallback === "string" ? fallback : JSON.stringify(fallback)}.`,
    required && "Required.",
  ]
    .filter(Boolean)
    .join(" ");
}
