import { within } from "../core/async.ts";
import { stripInjected } from "../core/injected.ts";
import { limits } from "../core/limits.ts";
import { parseTime } from "../core/time.ts";
import { find } from "../recall/find.ts";
import { hasSubject, passesGate } from "../recall/gate.ts";
import { distinct } from "../recall/hits.ts";
import { toldKeys, unknownTo, withoutSources, withReplies } from "../recall/notes.ts";
import { parseQuery } from "../recall/query.ts";
import { type Note, renderNotes } from "../recall/render.ts";
import type { Context, Handler } from "./services.ts";
import { stillIndexing } from "./status.ts";

const maxNotes = 4;
/** A hit this far below the best is padding. */
const minShareOfBest = 0.6;
/** Covers loading the model after a cold start on most machines. */
const vectorDeadlineMs = 900;
const logDeadlineMs = 100;

export const context: Handler<"context"> = async ({ prompt, cwd, sessionId, now }, services) => {
  const { dataset, embeddings, indexer } = services;
  const query = parseQuery(stripInjected(prompt));
  if (!hasSubject(query)) return { text: "", degraded: [] };

  const { ranked, degraded } = await find(dataset, embeddings, query, {
    filter: { unknownTo: sessionId },
    wanted: maxNotes,
    now: parseTime(now) ?? services.now(),
    cwd,
    vectorDeadlineMs,
  });
  const passed = ranked.filter(
    (hit) => !hit.standing?.replacedBy && passesGate(hit, embeddings.model.similarity),
  );
  const answered = await withReplies(dataset, withoutSources(distinct(passed).slice(0, maxNotes * 3)), query);
  // Cut before leaving out what is known, or asking twice would bring up ever weaker hits.
  const best = answered
    .filter(({ score }) => score >= (answered[0]?.score ?? 0) * minShareOfBest)
    .slice(0, maxNotes);

  const notes = sessionId === undefined ? best : await unknownTo(dataset, sessionId, best);
  const { text, shown } = renderNotes(notes, query, limits.contextBytes);
  await logTold(services, sessionId, shown);
  return { text, degraded: [...degraded, ...stillIndexing(indexer)] };
};

/** A slow or full disk may cost a repeat, but never the turn's recall. */
export async function logTold(
  { dataset, now }: Context,
  sessionId: string | undefined,
  notes: readonly Note[],
): Promise<void> {
  if (sessionId === undefined || notes.length === 0) return;
  const told = { sessionId, textKeys: toldKeys(notes), at: now() };
  await within(
    logDeadlineMs,
    dataset.commit({ told }).catch(() => {}),
  );
}
