import type { EventId } from "../core/ids.ts";

/** A turn as an extractor sees it. Only speech is extracted from: never tool output or documents. */
export interface Turn {
  id: EventId;
  role: "user" | "assistant";
  text: string;
  /** When it was said, from which its relative dates count. */
  at: number;
  speaker?: string;
  project?: string;
  /** The end of the other party's turn before it. */
  previous?: string;
}

/** Something worth remembering, worded to stand alone. */
export interface Statement {
  text: string;
  /** decision, preference, fact, commitment, pattern, insight or the like. */
  type: string;
  /** The span of the turn that states it. */
  start: number;
  end: number;
  importance: number;
  confidence: number;
}
