import { expandPath, type Host } from "./host.ts";
import { defaultModelsDir } from "./paths.ts";

/** A value comes as JSON from the file or as a string from the environment; `parse` gives `undefined` for a wrong one. */
interface Kind<T> {
  expected: string;
  parse(raw: unknown, host: Host): T | undefined;
}

export interface SettingDefinition<T> {
  description: string;
  kind: Kind<T>;
  fallback(host: Host): T;
  variable?: string;
  /** Never shown. */
  secret?: boolean;
}

export const datasetPattern = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.:@+=/ -]{0,127}$/u;

const matching = (pattern: RegExp, expected: string): Kind<string> => ({
  expected,
  parse: (raw) => (typeof raw === "string" && pattern.test(raw) ? raw : undefined),
});

const text = matching(/\S/, "text");

const address: Kind<string> = {
  expected: "an http or https address",
  parse: (raw) =>
    typeof raw === "string" && /^https?:\/\//i.test(raw) && URL.canParse(raw)
      ? raw.replace(/\/+$/, "")
      : undefined,
};

const folder: Kind<string> = {
  expected: "a folder",
  parse: (raw, host) => (typeof raw === "string" && raw.trim() ? expandPath(host, raw) : undefined),
};

const positive: Kind<number> = {
  expected: "a number above zero",
  parse: (raw) =>
    typeof raw !== "boolean" && Number.isFinite(Number(raw)) && Number(raw) > 0 ? Number(raw) : undefined,
};

const flag: Kind<boolean> = {
  expected: "true or false",
  parse(raw) {
    if (/^(true|1|yes|on)$/i.test(String(raw))) return true;
    return /^(false|0|no|off)$/i.test(String(raw)) ? false : undefined;
  },
};

const variables: Kind<Record<string, string>> = {
  expected: "a JSON object of variable names and their values",
  parse(raw) {
    try {
      const value: unknown = typeof raw === "string" ? JSON.parse(raw) : raw;
      const isMap = typeof value === "object" && value !== null && !Array.isArray(value);
      return isMap && Object.values(value).every((entry) => typeof entry === "string")
        ? (value as Record<string, string>)
        : undefined;
    } catch {
      return undefined;
    }
  },
};

const setting = <T>(definition: SettingDefinition<T>): SettingDefinition<T> => definition;

export const settingDefinitions = {
  dataset: setting({
    description: "The dataset used when a command names none.",
    kind: matching(datasetPattern, "a name of up to 128 letters, digits and simple punctuation"),
    fallback: () => "shared",
    variable: "WAYMARK_DATASET",
  }),
  modelsDir: setting({
    description: "Where downloaded models are kept.",
    kind: folder,
    fallback: defaultModelsDir,
    variable: "WAYMARK_MODELS",
  }),
  modelHub: setting({
    description: "Where models are downloaded from: Hugging Face or a mirror of it.",
    kind: address,
    fallback: () => "https://huggingface.co",
    variable: "HF_ENDPOINT",
  }),
  watch: setting({
    description: "Whether the daemon indexes transcripts by itself, at its start and as they change.",
    kind: flag,
    fallback: () => true,
    variable: "WAYMARK_WATCH",
  }),
  idleMinutes: setting({
    description: "How long a daemon that a client started stays once it is idle and out of work.",
    kind: positive,
    fallback: () => 30,
    variable: "WAYMARK_IDLE_MINUTES",
  }),
  agentVariables: setting({
    description:
      "Variables that move agents' transcripts, such as CODEX_HOME, for a daemon started without them.",
    kind: variables,
    fallback: () => ({}),
  }),
  url: setting<string | undefined>({
    description: "Use the Waymark server at this address instead of a local daemon.",
    kind: address,
    fallback: () => undefined,
    variable: "WAYMARK_URL",
  }),
  apiKey: setting<string | undefined>({
    description: "The bearer token for that server.",
    kind: text,
    fallback: () => undefined,
    variable: "WAYMARK_API_KEY",
    secret: true,
  }),
  databaseUrl: setting<string | undefined>({
    description: "Selects PostgreSQL. This release has only SQLite, and refuses to run when it is set.",
    kind: text,
    fallback: () => undefined,
    variable: "WAYMARK_DATABASE_URL",
    secret: true,
  }),
};

export type SettingName = keyof typeof settingDefinitions;

export type Settings = { [Name in SettingName]: ReturnType<(typeof settingDefinitions)[Name]["fallback"]> };

export const settingNames = Object.keys(settingDefinitions) as SettingName[];
