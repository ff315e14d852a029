import type { Claim } from "./claims.ts";
import { generic } from "./lexicon.ts";
import type { Term } from "./terms.ts";

/**
 * How the things that two claims are about compare. `broader` and `narrower` describe the newer claim;
 * `reworded` ones share a word, and each has another of its own.
 */
export type Match = "same" | "broader" | "narrower" | "reworded" | "unrelated" | "different";

/** What `claim` is about that `other` does not mention, by name or by naming one of its kind. */
function unmatched(claim: Claim, other: Claim): Term[] {
  return claim.terms.filter(
    (term) =>
      (term.role === "topic" || term.role === "relation") &&
      term.slot !== "guessed" &&
      !other.keys.has(term.key) &&
      !other.terms.some(({ kind }) => kind === term.key),
  );
}

const isNoun = (term: Term) => term.role === "topic" && !term.attribute;
const singlesOut = (term: Term) =>
  term.sort !== "word" || (term.qualifier !== undefined && term.key !== "product");

/** The words of their topics that both claims have. */
export function common(a: Claim, b: Claim): Term[] {
  const within = (claim: Claim, other: Claim) =>
    claim.terms.filter(
      (term) =>
        term.role !== "value" &&
        (other.keys.has(term.key) || other.terms.some(({ kind }) => kind === term.key)),
    );
  return [...within(a, b), ...within(b, a)];
}

export function matchTopics(older: Claim, newer: Claim): Match {
  const [lost, gained] = [unmatched(older, newer), unmatched(newer, older)];
  const either = [...lost, ...gained];
  const both = (test: (term: Term) => boolean) => lost.some(test) && gained.some(test);
  if (either.some((term) => term.qualifier === "person")) return "different";
  if (both((term) => term.attribute) || both((term) => term.role === "relation") || both(singlesOut))
    return "different";
  if (gained.some(singlesOut) || lost.some((term) => term.qualifier && singlesOut(term))) return "different";
  if (lost.some(singlesOut) && (!newer.change || (newer.firstPerson && newer.owner === "self")))
    return "different";

  const shared = common(older, newer).filter(isNoun);
  const specific = (terms: Term[]) => terms.filter((term) => isNoun(term) && !generic.has(term.key));
  const [before, after] = [specific(lost), specific(gained)];
  if (before.length === 0 && after.length === 0)
    return both(isNoun) && shared.length === 0 ? "unrelated" : "same";
  if (after.length === 0) return shared.length === 0 && gained.some(isNoun) ? "unrelated" : "broader";
  if (before.length === 0) return shared.length === 0 && lost.some(isNoun) ? "unrelated" : "narrower";
  if (shared.length === 0) return "unrelated";
  // "Unit tests" and "browser tests" differ in one place of the same phrase; "job queue" and "background jobs" do not.
  const parallel = before.some((a) => after.some((b) => a.head === b.head));
  return parallel ? "different" : "reworded";
}
