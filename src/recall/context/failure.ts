// Past debugging: the same error earlier, with what was said and done next.
import { uniqueBy } from "../../core/collections.ts";
import type { EventId } from "../../core/ids.ts";
import type { EventRecord } from "../../core/records.ts";
import { termsOf } from "../../core/terms.ts";
import { fitBytes, headAndTail, oneLine } from "../../core/text.ts";
import type { Dataset } from "../../store/store.ts";
import { quoter } from "../notes.ts";
import { parseQuery } from "../query.ts";
import type { Note } from "../render.ts";
import type { Search } from "./asking.ts";

/** How programs word a failure. People's own talk of errors is left to the ordinary search. */
const failure =
  /\b\w*(?:Error|Exception)(?: \[\w+\])?:|\b(?:error|ERROR|fatal|FATAL|panic)(?:\[\w+\]| [A-Z]+\d+)?:|\bERR!|\bE(?:ACCES|ADDRINUSE|CONN[A-Z]+|NOENT|PERM|RESOLVE|TIMEDOUT)\b|\b(?:[Pp]ermission denied|command not found|No such file|undefined reference|Segmentation fault|[Cc]onnection refused|Cannot find module)|\bfailed:|^(?:cannot|unable to|failed to) [^:]+: |: (?:cannot|can't|unable to|failed to|invalid|undefined) |\bline \d+[:.]/;
const minTerms = 2;
/** Of the error's words. Paths and numbers differ from one time to the next, and are not counted. */
const sameShare = 0.85;
const maxNotes = 2;
const eventsFollowed = 30;

/** The line of a prompt that reports a failure, from where the report begins. A trace ends with its cause. */
export function errorIn(prompt: string): string | undefined {
  const lines = headAndTail(prompt, 8000)
    .split("\n")
    .map((line) => line.slice(0, 400))
    .filter((line) => failure.test(line))
    .map((line) => line.slice(failure.exec(line)?.index).split(/ [-–—] |(?<=[.?])\s+(?=\p{Lu})/u)[0] ?? "")
    .filter((line) => signature(line).length >= minTerms);
  return lines.findLast((line) => /^\w*(?:Error|Exception)\b/.test(line)) ?? lines[0];
}

export async function pastDebugging(dataset: Dataset, search: Search, error: string): Promise<Note[]> {
  const wanted = signature(error);
  const essentials = essentialsOf(error);
  const isSame = (line: string): boolean => {
    const terms = new Set(termsOf(line));
    const shared = wanted.filter((term) => terms.has(term)).length;
    return shared >= wanted.length * sameShare && essentials.every((term) => terms.has(term));
  };
  const { ranked } = await search(parseQuery(error), { mode: "keyword", filter: { kinds: ["history"] } });
  const sightings = ranked
    .slice(0, 30)
    .flatMap(({ candidate }) => {
      const line = candidate.text.split("\n").find(isSame);
      return line && ["command", "user"].includes(candidate.kind) ? [{ ...candidate, text: line }] : [];
    })
    .slice(0, maxNotes * 4);
  if (sightings.length === 0) return [];

  const [sequels, wordsOf] = await Promise.all([
    dataset.sequels({ ids: sightings.map(({ id }) => id as EventId), limit: eventsFollowed }),
    quoter(dataset),
  ]);
  const notes = sightings.flatMap((candidate, index) => {
    const { text, passed } = remedyOf(sequels[index] ?? [], wordsOf);
    return text ? [{ candidate, sequel: { kind: "remedy" as const, text }, passed }] : [];
  });
  return uniqueBy(
    notes.toSorted((a, b) => Number(b.passed) - Number(a.passed)),
    ({ candidate }) => candidate.session,
  ).slice(0, maxNotes);
}

function signature(error: string): string[] {
  return [...new Set(termsOf(error.replace(/\S*[\\/]\S*|\b(?:0x\w+|\d+)\b/g, " ")))];
}

/** A status code, and the last part of a quoted module's name, make it another error. */
function essentialsOf(error: string): string[] {
  const found = error.matchAll(
    /\b(?:status|code|HTTP):? (\d+)|\b(?:module|package)(?: named)? ['"`](?:[^'"`]*[\\/])?([^'"`]+)/gi,
  );
  return [...found].flatMap(([, code, name]) => termsOf(code ?? name ?? ""));
}

/** What followed a failure, up to the first words after its command passed. */
function remedyOf([failed, ...next]: readonly EventRecord[], wordsOf: (event: EventRecord) => string) {
  // A command that succeeded only printed the error, as a search of a log does.
  if (!failed || (failed.outcome === "success" && !next.some(({ kind }) => kind === "edit")))
    return { text: "", passed: false };
  const rerun = next.findIndex(
    ({ command, outcome }) => outcome === "success" && failed.command && command?.includes(failed.command),
  );
  const steps = rerun < 0 ? next : next.slice(0, rerun + 1);
  const isSaid = ({ kind }: EventRecord): boolean => kind === "assistant";
  const said = next.slice(steps.length).find(isSaid) ?? steps.findLast(isSaid);
  const done = steps.flatMap((step) => {
    if (step.outcome === "failure") return [];
    if (step.kind === "edit") return [`edited ${step.path?.split(/[\\/]/).at(-1)}`];
    const command = step.kind === "command" ? oneLine(wordsOf(step)) : "";
    return command && !onlyLooks.test(command) ? [`ran \`${fitBytes(command, 60)}\``] : [];
  });
  const actions = [...new Set(done)].slice(-3).join(", ") + (rerun < 0 ? "" : " (passed)");
  return { text: [actions, said && wordsOf(said)].filter(Boolean).join("; "), passed: rerun >= 0 };
}

const onlyLooks = /^(?:cat|ls|head|tail|grep|rg|find|pwd|nl|sed -n|git (?:status|diff|log|show))\b[^>]*$/;
