import { cleanProse } from "../core/clean.ts";
import { WaymarkError } from "../core/errors.ts";
import { type EventId, isEventId, isMemoryId } from "../core/ids.ts";
import { limits } from "../core/limits.ts";
import type { MemoryRecord } from "../core/records.ts";
import { head } from "../core/text.ts";
import { indexedMemories, mergeDrafts } from "../knowledge/drafts.ts";
import { sentencesOf } from "../recall/excerpt.ts";
import { passesGate } from "../recall/gate.ts";
import { parseQuery } from "../recall/query.ts";
import { requireMemory, viewOf } from "./memory-views.ts";
import { findPatiently } from "./recall.ts";
import { findSession, notFound } from "./resolve.ts";
import type { Context, Handler } from "./services.ts";

/** A memory, or the part of a turn that is to become one so that it can be retracted. */
type Target = { id: string; text?: string; start?: number; end?: number };

export const retract: Handler<"retract"> = async ({ what, undo }, context) => {
  const { dataset, intake, now } = context;
  const target = undo || isMemoryId(what) || isEventId(what) ? { id: what } : await bestMatch(context, what);
  return intake.exclusively(async () => {
    const old =
      isEventId(target.id) && !undo
        ? await memoryOfTurn(context, target.id, target)
        : await requireMemory(dataset, target.id);
    const memory = { ...old, retractedAt: undo ? undefined : (old.retractedAt ?? now()) };
    await intake.commit(dataset, { memories: indexedMemories([memory]) });
    return viewOf(dataset, memory);
  });
};

async function bestMatch(context: Context, what: string): Promise<Target> {
  const query = parseQuery(what);
  const { ranked } = await findPatiently(context, query, {
    mode: "hybrid",
    filter: { kinds: ["memory", "history"] },
    wanted: 5,
    now: context.now(),
  });
  // By how well each says the fact itself: a successor that only stands in for a match is another fact.
  const matches = ranked
    .filter(
      (hit) =>
        ["memory", "user", "assistant"].includes(hit.candidate.kind) &&
        passesGate({ ...hit, via: undefined }, context.embeddings.model.similarity),
    )
    .sort((a, b) => b.keywords.coverage - a.keywords.coverage);
  const covered = (matches[0]?.keywords.coverage ?? 0) * 0.8;
  const best = (
    matches.find(({ candidate, keywords }) => candidate.kind === "memory" && keywords.coverage >= covered) ??
    matches[0]
  )?.candidate;
  if (!best) {
    throw new WaymarkError("not_found", "Nothing stored clearly states that.", {
      hint: "Find it with recall, and retract it by its id.",
    });
  }
  if (best.kind === "memory") return { id: best.id };
  const [sentence] = sentencesOf(best.text, query).sort(
    (a, b) => new Set(b.terms).size - new Set(a.terms).size,
  );
  return { id: best.id, text: sentence?.text, start: best.start, end: best.start + best.text.length };
}

async function memoryOfTurn(
  { dataset, now }: Context,
  id: EventId,
  { text, start, end }: Target,
): Promise<MemoryRecord> {
  const [[turn], session] = await Promise.all([dataset.eventsById([id]), findSession(dataset, id)]);
  const words = cleanProse(head(text ?? turn?.text ?? turn?.command ?? turn?.path ?? "", limits.memoryChars));
  if (!turn || !session || !words) throw await notFound(dataset, id, "turn");
  const { agent, sessionId, project } = session;
  const evidence = { at: turn.at ?? now(), agent, sessionId, session: session.id, event: id, start, end };
  return (
    await mergeDrafts(dataset, [{ text: words, origin: "user", project, evidence }], now())
  )[0] as MemoryRecord;
}
