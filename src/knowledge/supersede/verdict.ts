import type { MemoryId } from "../../core/ids.ts";

/** How another memory stands to the one being linked. Which of two rivals is current follows from their times. */
export interface Verdict {
  other: MemoryId;
  /**
   * `replaces`: they give different values to something that holds one at a time.
   * `conflicts`: they may disagree, and neither is known to be the successor.
   * `restates`: they say the same.
   */
  type: "replaces" | "conflicts" | "restates";
  confidence: number;
}
