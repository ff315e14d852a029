// What the LLM may see of stored turns, and what it may change of their memories.
import { cleanProse } from "../../core/clean.ts";
import { textKey } from "../../core/ids.ts";
import type { MemoryRecord } from "../../core/records.ts";
import { tail } from "../../core/text.ts";
import type { StoredTurn } from "../../store/knowledge.ts";
import type { Dataset } from "../../store/store.ts";
import { extractStatements } from "../extract/extract.ts";
import { ownSentences } from "../extract/prose.ts";
import { statesRetracted } from "../retraction.ts";
import type { Statement } from "../statement.ts";
import { beforeChars, turnChars } from "./cost.ts";
import type { Passage } from "./statements.ts";
import { meaningOf, overlap } from "./support.ts";

export interface OpenTurn extends Passage {
  turn: StoredTurn;
  byRules: Statement[];
}

/**
 * Only a user's own sentences can be cited, so nothing that an assistant said or that was pasted becomes their word.
 * A sentence whose memory has been forgotten, retracted, edited or joined to another by hand is closed: in new
 * words it would come back.
 */
export async function openTurns(dataset: Dataset, turns: readonly StoredTurn[]): Promise<OpenTurn[]> {
  const stored = await dataset.memoriesCiting(turns.map(({ id }) => id));
  const ids = stored.map(({ id }) => id);
  const { edges } = await dataset.neighbourhood({ ids, depth: 1, limit: ids.length + 200 });
  const joined = new Set(edges.flatMap(({ origin, from, to }) => (origin === "user" ? [from, to] : [])));
  const isUntouched = ({ id, origin, retractedAt, versions }: MemoryRecord) =>
    origin === "extracted" && retractedAt === undefined && !versions?.length && !joined.has(id);
  const untouched = new Set(stored.filter(isUntouched).map(({ text }) => textKey(text)));
  const touched = stored.filter((memory) => !isUntouched(memory)).flatMap(({ evidence }) => evidence);
  const isRetracted = statesRetracted(await dataset.retracted());

  return turns.map((turn) => {
    const byRules = extractStatements(turn);
    const closed = [
      ...byRules.filter(({ text }) => !untouched.has(textKey(cleanProse(text) ?? ""))),
      ...touched
        .filter(({ event }) => event === turn.id)
        .map(({ start = 0, end = turn.text.length }) => ({ start, end })),
    ];
    const sentences = (turn.role === "user" ? ownSentences(turn.text) : []).filter(
      (sentence) =>
        sentence.end <= turnChars &&
        meaningOf(sentence.text).size > 0 &&
        !closed.some((span) => overlap(span, sentence)) &&
        !isRetracted({ id: turn.id, kind: turn.role, at: turn.at, ...sentence }),
    );
    return { turn, byRules, sentences, before: turn.previous && tail(turn.previous, beforeChars) };
  });
}
