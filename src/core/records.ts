// What the store holds. Times are epoch milliseconds.
import type { EventId, MemoryId, SessionId } from "./ids.ts";
import type { EventKind, TranscriptEvent } from "./transcript.ts";

/** Where work happened. */
export interface Place {
  /** The git remote, else the common git directory, else the folder. */
  project: string;
  /** The root of the checkout, or the working folder outside one. */
  folder: string;
}

export interface SessionRecord extends Partial<Place> {
  id: SessionId;
  agent: string;
  sessionId: string;
  cwd?: string;
  title?: string;
  profile?: string;
  parent?: SessionId;
  relation?: "subagent" | "branch" | "continuation";
  startedAt?: number;
  endedAt?: number;
  events: number;
}

export interface EventRecord extends TranscriptEvent {
  id: EventId;
  session: SessionId;
  /** See `eventKey`. Unlike the id, it follows the text when a better reader or redactor changes it. */
  key: string;
  /** Order within the session. Fractions let a transcript add events between recorded turns. */
  position: number;
  /** A reader has seen it in the agent's own transcript. */
  onDisk: boolean;
}

/** Where a memory was learned. One stored with no session behind it has an empty piece of evidence. */
export interface Evidence {
  agent?: string;
  sessionId?: string;
  session?: SessionId;
  event?: EventId;
  start?: number;
  end?: number;
}

export interface MemoryRecord {
  id: MemoryId;
  text: string;
  type: string;
  tags: string[];
  origin: "user" | "tool";
  validFrom: number;
  learnedAt: number;
  project?: string;
  evidence: Evidence[];
}

/** Says that an id was forgotten. It holds no text and always wins. */
export interface Tombstone {
  id: string;
  at: number;
}

export type PassageKind = EventKind | "memory";

/** A searchable span of `searchText(record)`. Derived, so nothing cites one. */
export interface Passage {
  start: number;
  end: number;
  /** The span's search terms, separated by spaces. */
  terms: string;
  termCount: number;
  /** Lower is embedded sooner; absent for what is never embedded. */
  embedOrder?: number;
}

/** The text that a record's passages are spans of. */
export function searchText(record: Pick<TranscriptEvent, "text" | "command" | "path" | "output">): string {
  const { command, path, text, output } = record;
  return [command, path, text, output].filter(Boolean).join("\n");
}

/** What people call a project: the last part of its remote or folder. */
export function projectName(project: string): string {
  return (
    project
      .replace(/[\\/]?\.git$/, "")
      .split(/[\\/]/)
      .findLast(Boolean) ?? project
  );
}
