import { cleanProse } from "../core/clean.ts";
import type { ExtractionState, StoredTurn } from "../store/knowledge.ts";
import type { Changes, Dataset } from "../store/store.ts";
import { type Draft, indexedMemories, mergeDrafts } from "./drafts.ts";
import type { Statement } from "./statement.ts";

/** What `Intake` offers for changes that read before they write. */
export interface Writer {
  exclusively<T>(task: () => Promise<T>): Promise<T>;
  commit(dataset: Dataset, changes: Changes): Promise<void>;
}

export interface Extracted {
  turn: StoredTurn;
  statements: readonly Statement[];
}

/** Makes these the turns' statements, in place of any they had, and moves the turns on to `state`. */
export function saveStatements(
  dataset: Dataset,
  writer: Writer,
  extracted: readonly Extracted[],
  { state, now, jobs }: { state: ExtractionState; now: number } & Pick<Changes, "jobs">,
): Promise<void> {
  const drafts = extracted.flatMap(({ turn, statements }) =>
    statements.flatMap(({ start, end, ...content }): Draft[] => {
      const { id: event, at, agent, sessionId, session, project } = turn;
      const text = cleanProse(content.text);
      const evidence = { at, agent, sessionId, session, event, start, end };
      return text ? [{ ...content, text, origin: "extracted", project, evidence }] : [];
    }),
  );
  return writer.exclusively(async () => {
    const memories = indexedMemories(await mergeDrafts(dataset, drafts, now));
    await writer.commit(dataset, {
      memories,
      extracted: { events: extracted.map(({ turn }) => turn.id), state },
      jobs,
    });
  });
}
