export type { Turn } from "../core/records.ts";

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
