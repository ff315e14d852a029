// Chooses what to tell an agent.
import { uniqueBy } from "../core/collections.ts";
import { type EventId, eventKey, textKey } from "../core/ids.ts";
import type { Candidate } from "../store/search.ts";
import type { Dataset } from "../store/store.ts";
import { sentencesOf } from "./excerpt.ts";
import type { Query } from "./query.ts";
import { keyOf, type Ranked } from "./rank.ts";
import type { Note } from "./render.ts";

/** A memory stands for the turn that it came from, and that turn for it: whichever ranks first is kept. */
export function withoutSources(hits: readonly Ranked[]): Ranked[] {
  const kept: Ranked[] = [];
  for (const hit of hits) {
    const twin = kept.findIndex(
      ({ candidate: { id, event, text } }) =>
        event === hit.candidate.id || id === hit.candidate.event || text === hit.candidate.text,
    );
    if (twin < 0) kept.push(hit);
    // Only the memory knows what it replaced.
    else if (hit.standing?.replaces.length) kept[twin] = { ...hit, score: kept[twin]?.score ?? hit.score };
  }
  return kept;
}

/** Pairs each question that was asked before with its answer. One that got none and adds nothing would only echo. */
export async function withReplies(dataset: Dataset, hits: readonly Ranked[], query: Query): Promise<Note[]> {
  const asked = new Set(
    hits.filter(({ candidate }) => isEcho(candidate, query)).map(({ candidate }) => candidate.id as EventId),
  );
  const replies = asked.size > 0 ? await dataset.replies([...asked]) : undefined;
  const notes = hits.flatMap((hit): (Note & { source: string })[] => {
    const { candidate, keywords } = hit;
    const reply = replies?.get(candidate.id as EventId);
    if (reply?.text) return [{ ...hit, reply: reply.text, source: reply.id }];
    const addsNothing = asked.has(candidate.id as EventId) && keywords.length <= keywords.words.length + 1;
    return addsNothing ? [] : [{ ...hit, source: keyOf(candidate) }];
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
    eventKeys: notes.map(({ candidate }) => wordsKey(candidate)),
  });
  const told = new Set(known.told);
  return notes.filter(
    ({ candidate, reply }) =>
      !told.has(textKey(reply ?? candidate.text)) &&
      // Asking the same question does not mean knowing its answer.
      (reply !== undefined || !known.eventKeys.includes(wordsKey(candidate))),
  );
}

/** What to log so that these are not told again. */
export function toldKeys(notes: readonly Note[]): string[] {
  return notes.map(({ candidate, reply }) => textKey(reply ?? candidate.text));
}

/** The key that a turn with these words has. */
function wordsKey({ key, text }: Candidate): string {
  return key ?? eventKey({ kind: "user", text });
}

/** The user's turn matches only because it asks what the query asks. */
function isEcho({ kind, text }: Candidate, query: Query): boolean {
  if (kind !== "user") return false;
  if (textKey(text) === textKey(query.text)) return true;
  const sentences = sentencesOf(text, query);
  const matching = sentences.filter(({ terms }) => terms.length > 0);
  return (matching.length > 0 ? matching : sentences).every((sentence) => /[?？]$/.test(sentence.text));
}
