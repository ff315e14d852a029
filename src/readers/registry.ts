import { claudeCode } from "./agents/claude-code.ts";
import { codex } from "./agents/codex.ts";
import { hermes } from "./agents/hermes.ts";
import { opencode } from "./agents/opencode.ts";
import type { TranscriptReader } from "./reader.ts";

export const readers: readonly TranscriptReader[] = [hermes, claudeCode, codex, opencode];

/** Every environment variable that changes where history is found. */
export const readerVariables: readonly string[] = [...new Set(readers.flatMap((reader) => reader.variables))];
