import type { Claim } from "./claims.ts";
import { type Outcome, rivalry } from "./rivalry.ts";
import { sameTerm } from "./terms.ts";
import { isHard, isNumber, mentions, type Overlap, overlapOf, own, withRole } from "./topics.ts";

/** The MiniLM cosine above which two statements may be paraphrases. */
const ALIKE = 0.85;

/** One affirms what the other denies. */
function denial(older: Claim, newer: Claim, { match, shared }: Overlap): Outcome {
  const [denied, affirmed] = newer.negated ? [newer, older] : [older, newer];
  const ending = newer.negated && newer.change;
  const [values, held] = [withRole(denied, "value"), withRole(affirmed, "value")];
  if (affirmed.standing !== "present") return undefined;
  if (values.length === 0) {
    const whole = shared.length > 0 && (match === "same" || (match === "broader" && ending));
    const verbs = own(denied, affirmed, "relation").length + own(affirmed, denied, "relation").length;
    return whole && verbs === 0 && (held.length === 0 || denied.change) ? "replaces" : undefined;
  }
  const unnamed = values.filter((term) => !mentions(affirmed, term));
  if (unnamed.length === values.length || unnamed.some(isHard)) return undefined;
  if (unnamed.length > 0 && (!ending || own(affirmed, denied, "value").length > 0)) return undefined;
  // "No Postgres triggers" denies the triggers, and not Postgres.
  if (own(denied, affirmed, "detail").some(({ head, slot }) => head && slot === values[0]?.slot) && !ending)
    return undefined;
  if (!ending && own(affirmed, denied, "value").some(({ slot }) => slot === values[0]?.slot))
    return undefined;
  if (!ending && !held.some((term) => mentions(denied, term))) return undefined;
  const [said, unsaid] = [own(affirmed, denied, "relation")[0], own(denied, affirmed, "relation")[0]];
  if (unsaid && (said || !unsaid.attribute)) return undefined;
  if (said && (!ending || said.key === "like" || said.key === "born")) return undefined;
  if (match === "same" || (match === "broader" && newer.change)) return "replaces";
  if (!ending) return match === "broader" && newer.negated ? "conflicts" : undefined;
  if (match === "unrelated") return values.some(isHard) ? "conflicts" : undefined;
  return match === "narrower" && shared.length > 0 ? "conflicts" : "replaces";
}

function restates(a: Claim, b: Claim, { match }: Overlap, similarity: number): boolean {
  if (a.negated !== b.negated || a.standing !== b.standing || a.change !== b.change || match !== "same")
    return false;
  const hard = (claim: Claim) =>
    claim.terms.filter(isHard).map(({ key, role, slot }) => `${role} ${key} ${/^(?:to|from)$/.test(slot)}`);
  if (hard(a).join() !== hard(b).join()) return false;
  const becomesValue = (claim: Claim, other: Claim) =>
    withRole(claim, "topic").some((term) => withRole(other, "value").some((value) => sameTerm(term, value)));
  if (becomesValue(a, b) && becomesValue(b, a)) return false;
  const extra = [
    ...a.terms.filter((term) => !mentions(b, term)),
    ...b.terms.filter((term) => !mentions(a, term)),
  ];
  if (extra.length === 0) return withRole(a, "value").length === withRole(b, "value").length;
  return similarity >= ALIKE && extra.length === 1 && extra[0]?.role === "relation";
}

/** Long sentences share a word or two by chance. Rivals have little that the other does not account for. */
function mostlyApart(a: Claim, b: Claim): boolean {
  const loose = (claim: Claim, other: Claim) =>
    claim.terms.filter((term) => !isHard(term) && !mentions(other, term)).length;
  const shared = a.terms.filter((term) => mentions(b, term)).length;
  const [fewer, more] = [Math.min(loose(a, b), loose(b, a)), Math.max(loose(a, b), loose(b, a))];
  return fewer > shared + 1 || fewer + more > 2 * shared + 3;
}

/** Something of the same subject changed, and nothing shows that it is another property than the older claim's. */
function unaligned(older: Claim, newer: Claim, { match, shared }: Overlap): Outcome {
  if (!newer.change || newer.additive || match !== "same" || older.standing !== "present") return undefined;
  if (older.takes === "many" || newer.takes === "many") return undefined;
  const [was, is] = [own(older, newer, "value"), own(newer, older, "value")];
  const subject = shared.some(({ role, attribute }) => role === "topic" && !attribute);
  const alike = was.some((a) => is.some((b) => (isNumber(a) ? a.sort === b.sort : !isNumber(b))));
  return subject && alike ? "conflicts" : undefined;
}

/** What the newer of two claims does to the older. */
export function compare(older: Claim, newer: Claim, similarity: number): Outcome | "restates" {
  const overlap = overlapOf(older, newer);
  if (overlap.match === "different") return undefined;
  if (restates(older, newer, overlap, similarity)) return "restates";
  if (older.standing === "past" || (older.negated && newer.negated)) return undefined;
  const replanned =
    newer.standing === "planned" &&
    older.standing === "planned" &&
    overlap.shared.some(({ role }) => role === "topic");
  if ((newer.standing !== "present" && !replanned) || mostlyApart(older, newer)) return undefined;
  if (older.standing === "event" && (!newer.change || overlap.match !== "same")) return undefined;
  if (older.negated === newer.negated)
    return rivalry(older, newer, overlap, similarity) ?? unaligned(older, newer, overlap);
  const outcome = denial(older, newer, overlap);
  return outcome && newer.never ? "conflicts" : outcome;
}
