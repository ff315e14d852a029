// Chooses what to tell an agent.
import { uniqueBy } from "../core/collections.ts";
import { type EventId, textKey } from "../core/ids.ts";
import type { Candidate } from "../store/search.ts";
import type { Dataset } from "../store/store.ts";
import { sentencesOf } from "./excerpt.ts";
import type { Query } from "./query.ts";
import type { Note } from "./render.ts";

/** Pairs each question that was asked before with its answer. One that got none would only echo, and is dropped. */
export async function withReplies(
  dataset: Dataset,
  candidates: readonly Candidate[],
  query: Query,
): Promise<Note[]> {
  const asked = new Set(
    candidates.filter((candidate) => isEcho(candidate, query)).map(({ id }) => id as EventId),
  );
  const replies = asked.size > 0 ? await dataset.replies([...asked]) : undefined;
  const notes = candidates.flatMap((candidate): (Note & { source: string })[] => {
    if (!asked.has(candidate.id as EventId)) return [{ candidate, source: candidate.id }];
    const reply = replies?.get(candidate.id as EventId);
    return reply?.text ? [{ candidate, reply: reply.text, source: reply.id }] : [];
  });
  return uniqueBy(notes, ({ source }) => source);
}

/** Leaves out what the session has said itself, or been told, since it last compacted. */
export async function unknownTo(
  dataset: Dataset,
  sessionId: string,
  notes: readonly Note[],
): Promise<Note[]> {
  if (notes.length === 0) return [];
  const known = await dataset.awareness({
    sessionId,
    eventKeys: notes.flatMap(({ candidate }) => candidate.key ?? []),
  });
  const told = new Set(known.told);
  return notes.filter(
    ({ candidate, reply }) =>
      !told.has(textKey(reply ?? candidate.text)) &&
      // Asking the same question does not mean knowing its answer.
      (reply !== undefined || !known.eventKeys.includes(candidate.key ?? "")),
  );
}

/** What to log so that these are not told again. */
export function toldKeys(notes: readonly Note[]): string[] {
  return notes.map(({ candidate, reply }) => textKey(reply ?? candidate.text));
}

/** The user's turn matches only because it asks what the query asks. */
function isEcho({ kind, text }: Candidate, query: Query): boolean {
  if (kind !== "user") return false;
  if (textKey(text) === textKey(query.text)) return true;
  const sentences = sentencesOf(text, query);
  const matching = sentences.filter(({ terms }) => terms.length > 0);
  return (matching.length > 0 ? matching : sentences).every((sentence) => /[?？]$/.test(sentence.text));
}
