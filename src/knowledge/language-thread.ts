// Reads sentences, away from the thread that answers requests.
import { serve } from "../core/worker.ts";
import { extractStatements } from "./extract/extract.ts";
import type { Statement, Turn } from "./statement.ts";
import { judge } from "./supersede/judge.ts";
import type { Verdict } from "./supersede/verdict.ts";

const api = {
  extract: (turns: readonly Turn[]): Statement[][] =>
    turns.map((turn) => (turn.text ? extractStatements(turn) : [])),
  judge: (cases: readonly Parameters<typeof judge>[]): Verdict[][] => cases.map((args) => judge(...args)),
};

export type LanguageApi = typeof api;

serve(api);
