import type { Claim } from "./claims.ts";
import type { Term } from "./terms.ts";
import { common, type Match, matchTopics } from "./topics.ts";

export type Outcome = "replaces" | "conflicts" | undefined;

/** MiniLM cosine above which two statements with no topic word in common are still on one subject. */
const RELATED = 0.5;

const valuesOf = (claim: Claim) => claim.terms.filter(({ role }) => role === "value");
const ownTerms = (claim: Claim, other: Claim, role: Term["role"]) =>
  claim.terms.filter((term) => term.role === role && !other.keys.has(term.key));
const isNumber = ({ sort }: Term) => sort !== "word" && sort !== "name";
const verbOf = (claim: Claim) => claim.terms.find(({ role }) => role === "relation");

/** One affirms what the other denies. */
function denial(older: Claim, newer: Claim, match: Match): Outcome {
  const [denied, affirmed] = newer.negated ? [newer, older] : [older, newer];
  const values = valuesOf(denied);
  if (match === "unrelated" || affirmed.standing !== "present") return undefined;
  const named = values.filter(({ key }) => affirmed.keys.has(key));
  const hard = values.filter(({ sort, kind }) => sort !== "word" || kind);
  if (values.length === 0) {
    const whole = match === "same" && common(older, newer).length > 0;
    return whole && (valuesOf(affirmed).length === 0 || denied.change) ? "replaces" : undefined;
  }
  if (named.length === 0 || hard.some((term) => !named.includes(term))) return undefined;
  if (named.length < values.length && ownTerms(affirmed, denied, "value").length > 0) return undefined;
  if (!valuesOf(affirmed).some(({ key }) => denied.keys.has(key)) && !(denied.change && newer.negated))
    return undefined;
  const [said, unsaid] = [verbOf(affirmed), verbOf(denied)];
  if (unsaid && !said && !unsaid.attribute && !affirmed.keys.has(unsaid.key)) return undefined;
  if (said && !denied.keys.has(said.key) && !(denied.change && newer.negated)) return undefined;
  if (match === "same") return "replaces";
  if (!newer.negated) return match === "broader" && newer.change ? "replaces" : undefined;
  if (match === "narrower")
    return newer.change ? (common(older, newer).length > 0 ? "conflicts" : "replaces") : undefined;
  return newer.change ? "replaces" : "conflicts";
}

function comparable(a: Term, b: Term): boolean {
  if (a.kind && b.kind) return a.kind === b.kind;
  if (!isNumber(a) || !isNumber(b)) return isNumber(a) === isNumber(b);
  const sorts = [a.sort, b.sort].sort().join(" ");
  return a.sort === b.sort || /^(?:date day|count (?!date|day).*|bytes count)$/.test(sorts);
}

/** Both affirm, and give different values. */
function rivalry(older: Claim, newer: Claim, match: Match, similarity: number): Outcome {
  const [was, is] = [ownTerms(older, newer, "value"), ownTerms(newer, older, "value")];
  const aligned = older.frame === newer.frame && match === "same";
  const rivals = was.filter((a) => is.some((b) => comparable(a, b)));
  if (newer.additive || was.length === 0 || is.length === 0 || rivals.length === 0) return undefined;

  const shared = common(older, newer);
  const numeric = rivals.some(isNumber);
  const sameKind = valuesOf(older).some((a) => a.kind && valuesOf(newer).some((b) => b.kind === a.kind));
  const labelled = numeric && valuesOf(older).some((term) => !isNumber(term) && newer.keys.has(term.key));
  const attribute = shared.some((term) => term.attribute);
  const topical = shared.some(({ role }) => role === "topic");
  const [before, after] = [ownTerms(older, newer, "detail"), ownTerms(newer, older, "detail")];
  const verbs = [...ownTerms(older, newer, "relation"), ...ownTerms(newer, older, "relation")];

  if (
    numeric &&
    !attribute &&
    before.length > 0 &&
    after.length > 0 &&
    !shared.some(({ role }) => role === "detail")
  ) {
    return undefined;
  }
  if (newer.takes === "many" || (older.takes === "many" && !newer.change)) {
    const counted = numeric && !labelled && rivals.every(({ sort }) => sort !== "day" && sort !== "date");
    const tally = counted && shared.length > 0 && match === "same" && rivals.length === was.length;
    if (tally && (before.length === 0 || after.length === 0)) return "replaces";
    if (!(attribute && newer.change) && !(sameKind && newer.change && verbs.length + shared.length > 0))
      return undefined;
  }
  if (verbs.some(({ slot }) => slot === "guessed") && !topical && !sameKind) return undefined;

  if (newer.change) {
    const anchored = shared.length > 0 || sameKind || labelled;
    if (match === "unrelated") return similarity >= RELATED && !numeric ? "conflicts" : undefined;
    if (!anchored)
      return similarity >= RELATED ? (older.takes === "many" ? "conflicts" : "replaces") : undefined;
    if (verbs.length > 0 && !topical && !sameKind && !labelled && !attribute) return undefined;
    return match === "narrower" && topical && !sameKind ? "conflicts" : "replaces";
  }

  if (match === "unrelated" || match === "narrower") return undefined;
  if (verbs.length > 0 && !(topical && (sameKind || numeric || verbs.every((verb) => verb.attribute))))
    return undefined;
  if (match !== "same") return topical && (sameKind || attribute) ? "conflicts" : undefined;
  // A second difference, in another phrase, is more likely the scope of each value.
  const slots = (terms: Term[]) => new Set(terms.map(({ slot }) => slot)).size;
  if (slots(was) > 1 && slots(is) > 1) return attribute ? "conflicts" : undefined;
  if (before.length > 0 && after.length > 0 && !attribute) return undefined;
  if (attribute || labelled) return "replaces";
  const purpose = shared.some(({ slot, role }) => role === "topic" && /^(?:for|as)$/.test(slot));
  if (sameKind) return shared.length > 0 || older.takes === "one" ? "replaces" : "conflicts";
  if (shared.length === 0) return undefined;
  if (numeric) return rivals.every(({ sort }) => sort === "day") && !topical ? "conflicts" : "replaces";
  if (purpose) return "replaces";
  const named = rivals.some(({ sort }) => sort === "name") || is.some(({ sort }) => sort === "name");
  const sameSlot = was[0]?.slot === is[0]?.slot;
  if (!sameSlot) return undefined;
  const governed = was[0]?.slot !== "";
  if (older.takes === "open" || newer.takes === "open")
    return governed && named && topical ? "replaces" : undefined;
  if (named) return governed || !verbOf(older) || !topical ? "replaces" : "conflicts";
  const described = shared.some(({ role, slot }) => role === "detail" || slot === "of") || shared.length > 4;
  return aligned && (described || governed) ? (described ? "replaces" : "conflicts") : undefined;
}

/** What the newer of two claims does to the older. */
export function compare(older: Claim, newer: Claim, similarity: number): Outcome {
  if (older.standing === "past" || (older.negated && newer.negated)) return undefined;
  if (newer.standing !== "present" && !(newer.standing === "planned" && older.standing === "planned"))
    return undefined;
  if (older.standing === "event" && !newer.change) return undefined;
  const match = matchTopics(older, newer);
  if (match === "different") return undefined;
  if (older.negated !== newer.negated) return denial(older, newer, match);
  const outcome = rivalry(older, newer, match, similarity);
  return older.standing === "event" && !common(older, newer).some(({ role }) => role === "topic")
    ? undefined
    : outcome;
}
