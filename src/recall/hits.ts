import type { Hit } from "../contract/recall.ts";
import { defined, uniqueBy } from "../core/collections.ts";
import { textKey } from "../core/ids.ts";
import { isoTime } from "../core/time.ts";
import type { Ranked, Thresholds } from "./rank.ts";

/** One hit per session, or without grouping one per wording. */
export function distinct(ranked: readonly Ranked[], groupBy?: "session" | "document"): Ranked[] {
  return uniqueBy(ranked, ({ candidate }) =>
    groupBy
      ? (candidate.session ?? candidate.id)
      : `${candidate.kind === "memory"} ${textKey(candidate.text)}`,
  );
}

export function toHit(ranked: Ranked, thresholds: Thresholds): Hit {
  const { id, kind, text, at, agent, sessionId, session, project, type, tags } = ranked.candidate;
  return defined({
    id,
    kind: kind === "memory" ? ("memory" as const) : ("history" as const),
    text,
    score: Number(ranked.score.toFixed(4)),
    why: why(ranked, thresholds),
    at: isoTime(at),
    agent,
    sessionId,
    session,
    project,
    role: kind === "memory" ? undefined : kind,
    type,
    tags,
  });
}

function why(
  { candidate: { similarity = 0 }, keywords, sameProject }: Ranked,
  thresholds: Thresholds,
): string {
  const subject = keywords.words.filter((word) => !word.filler);
  const words = (subject.length > 0 ? subject : keywords.words).slice(0, 8).map(({ label }) => label);
  return [
    words.length > 0 && `keywords: ${words.join(", ")}`,
    similarity >= thresholds.unrelated && `similar meaning (${similarity.toFixed(2)})`,
    sameProject && "same project",
  ]
    .filter(Boolean)
    .join("; ");
}
