// Whether two affirmative claims give different values to something that holds one at a time.
import type { Claim } from "./claims.ts";
import { generic, plentiful, stems } from "./lexicon.ts";
import type { Term } from "./terms.ts";
import { isHard, isNumber, mentions, type Overlap, own, withRole } from "./topics.ts";

export type Outcome = "replaces" | "conflicts" | undefined;

/** The MiniLM cosine above which two statements are on one subject. */
const RELATED = 0.5;
const periods = stems("hour night week month quarter year");
/** Many things can be required at once, but only one version of each. */
const requirements = stems("require need depend");

function comparable(a: Term, b: Term): boolean {
  if (a.kind && b.kind) return a.kind === b.kind;
  if (a.label && b.label) return a.label === b.label;
  if (!isNumber(a) || !isNumber(b)) return isNumber(a) === isNumber(b);
  return (
    a.sort === b.sort ||
    /^(?:date day|count (?!date|day).*|bytes count)$/.test([a.sort, b.sort].sort().join(" "))
  );
}

/** What two affirmative claims with different values have in common, and where they part. */
function weigh(older: Claim, newer: Claim, { shared }: Overlap) {
  const [was, is] = [own(older, newer, "value"), own(newer, older, "value")];
  const rivals = was.filter((a) => is.some((b) => comparable(a, b)));
  const numeric = rivals.some(isNumber);
  const values = withRole(older, "value");
  return {
    was,
    is,
    rivals,
    numeric,
    sameKind: values.some((a) => a.kind && is.some((b) => b.kind === a.kind)),
    /** Numbers after one name, as in "Node 18" and "Node 22". */
    labelled: rivals.some(({ label }) => label && newer.terms.some(({ key }) => key === label)),
    /** Two names for one sort of thing, as in "Leiden University" and "Utrecht University". */
    sameHead: values.some((term) => term.head && term.sort === "name" && mentions(newer, term)),
    /** Places, of which there is one at a time even after a verb that takes many objects. */
    located: was[0]?.slot === "at" && /^(?:at|to)$/.test(is[0]?.slot ?? ""),
    attribute: shared.some((term) => term.attribute),
    topical: shared.some(({ role }) => role === "topic"),
    otherDetails: own(older, newer, "detail").length > 0 && own(newer, older, "detail").length > 0,
    verbs: [...own(older, newer, "relation"), ...own(newer, older, "relation")],
  };
}
type Evidence = ReturnType<typeof weigh> & Overlap;

/** The newer claim says that something changed: is it the thing that the older one describes? */
function announced(older: Claim, newer: Claim, found: Evidence, similarity: number): Outcome {
  const { match, shared, numeric, sameKind, labelled, attribute, topical, verbs, was, is } = found;
  if (match === "unrelated") return similarity >= RELATED && sameKind ? "conflicts" : undefined;
  const [said] = withRole(older, "relation");
  const moved = newer.terms.some(({ role }) => role === "relation");
  if (found.sameHead && match === "same" && !moved) return "replaces";
  if (newer.terms.some(({ guessed }) => guessed) && was[0]?.sort === "name" && is[0]?.sort === "word")
    return undefined;
  if (verbs.some(({ guessed }) => guessed) && (said || !(topical || sameKind))) return undefined;
  // "The wedding rehearsal" is not the wedding, nor "my billing address" my address.
  const plain =
    !said && !older.firstPerson && older.takes === "one" && own(older, newer, "detail").length === 0;
  const compound = own(newer, older, "topic").some(
    (term) => !term.attribute && term.slot === "" && !generic.has(term.key),
  );
  // A quantity is often given the name of its measure: "coverage" is "the coverage threshold".
  const quantity =
    was.every(isNumber) && (attribute || !was.some(({ sort }) => /^(?:date|day|time)$/.test(sort)));
  if (
    plain &&
    compound &&
    !quantity &&
    topical &&
    own(older, newer, "topic").length === 0 &&
    !sameKind &&
    !labelled
  )
    return "conflicts";
  const anchored = shared.some(({ role, head }) => role !== "detail" || (head && numeric));
  if (anchored || sameKind || labelled) {
    const otherSlot = verbs.length > 0 && (moved || !topical) && !sameKind && !labelled && !attribute;
    const inPlace =
      numeric ||
      verbs.every((verb) => verb.attribute) ||
      (was[0]?.slot !== "" && was[0]?.slot === is[0]?.slot);
    if (otherSlot && !(topical && inPlace)) return undefined;
    if (sameKind || labelled || attribute)
      return match === "narrower" && topical && !attribute ? "conflicts" : "replaces";
    const purpose = shared.some(({ slot }) => slot === "for");
    const direct = was[0]?.slot === "" && !purpose;
    const otherKind =
      direct && older.takes === "open" && was.some(({ kind }) => kind) !== is.some(({ kind }) => kind);
    const qualities = direct && is[0]?.slot === "" && said === undefined && ![...was, ...is].some(isHard);
    return match === "narrower" || otherKind || qualities ? "conflicts" : "replaces";
  }
  if (match === "narrower") return undefined;
  const ofOneself = older.firstPerson && newer.firstPerson && match === "same";
  const sameMeasure = was.some((a) => isNumber(a) && a.sort !== "count" && is.some((b) => b.sort === a.sort));
  if (ofOneself && sameMeasure && !moved) return "replaces";
  const copular = (claim: Claim) => claim.takes === "one" && withRole(claim, "relation").length === 0;
  if (similarity < RELATED) return undefined;
  return older.takes === "many" || (moved && !copular(older)) ? "conflicts" : "replaces";
}

/** Nothing says that anything changed, so the two must clearly fill the same place. */
function implied(older: Claim, newer: Claim, found: Evidence): Outcome {
  const { match, shared, numeric, sameKind, labelled, attribute, topical, verbs, was, is, rivals } = found;
  if (match === "unrelated" || match === "narrower") return undefined;
  // "Note 1" and "note 2" have no subject, so nothing has two values.
  if (older.fragment || newer.fragment) return undefined;
  if (verbs.length > 0 && !(topical && (sameKind || verbs.every((verb) => verb.attribute)))) {
    return topical && numeric && verbs.length === 1 && match === "same" && was[0]?.slot === is[0]?.slot
      ? "replaces"
      : undefined;
  }
  if (match !== "same") return topical && (sameKind || attribute) ? "conflicts" : undefined;
  // A second difference, in another phrase, is more likely the scope of each value.
  const slots = (terms: Term[]) => new Set(terms.map(({ slot }) => slot)).size;
  if (slots(was) > 1 && slots(is) > 1) return attribute ? "conflicts" : undefined;
  if (found.otherDetails && !attribute) return undefined;
  if (was[0]?.slot === "to" && !was.some(isHard)) return undefined;
  if (attribute || labelled) return "replaces";
  if (sameKind) return shared.length > 0 || older.takes === "one" ? "replaces" : "conflicts";
  if (shared.length === 0) return undefined;
  if (numeric)
    return rivals.every(({ sort }) => sort === "day" || sort === "date") && !topical
      ? "conflicts"
      : "replaces";
  if (shared.some(({ slot, role }) => role === "topic" && /^(?:for|as)$/.test(slot))) return "replaces";
  const slot = was[0]?.slot;
  if (slot !== is[0]?.slot) return undefined;
  const named = [...was, ...is].some(({ sort }) => sort === "name");
  if (older.takes === "open" || newer.takes === "open")
    return slot && named && topical ? "replaces" : undefined;
  // One can give to, write for or order from several at once, unless the verb is known to take one.
  if (named && older.firstPerson && newer.unknownVerb && /^(?:to|for|from|with)$/.test(slot ?? ""))
    return "conflicts";
  if (named) return slot || withRole(older, "relation").length === 0 || !topical ? "replaces" : "conflicts";
  // Between plain words, only a named place such as "the X of Y" makes them rivals: "slow" does not replace "public".
  const placed = shared.some((term) => term.role === "detail" || term.slot === "of");
  return placed ? "replaces" : slot && topical ? "conflicts" : undefined;
}

/** The same sentence with "now" and another time or place: "I play for the Falcons now". Its verb does not matter. */
function relocates(older: Claim, newer: Claim, found: Evidence): boolean {
  const { match, shared, was, is, verbs, numeric, otherDetails } = found;
  const slot = was[0]?.slot ?? "";
  if (!newer.change || older.standing !== "present" || match !== "same" || shared.length === 0) return false;
  if (verbs.length > 0 || otherDetails || shared.some(({ key }) => plentiful.has(key))) return false;
  const timeOrPlace = /^(?:at|for|from|in)$/.test(slot) || (slot === "on" && numeric && !found.labelled);
  return timeOrPlace && [...was, ...is].every((term) => term.slot === slot);
}

export function rivalry(older: Claim, newer: Claim, overlap: Overlap, similarity: number): Outcome {
  const found = { ...weigh(older, newer, overlap), ...overlap };
  const { match, shared, was, rivals, numeric, attribute } = found;
  if (newer.additive || rivals.length === 0) return undefined;
  if (numeric && !attribute && found.otherDetails && !shared.some(({ role }) => role === "detail"))
    return undefined;
  const measured = (claim: Claim, other: Claim) =>
    own(claim, other, "detail").some(({ slot }) => slot === "");
  const named = (claim: Claim, other: Claim) =>
    claim.terms.some((term) => term.attribute && !mentions(other, term));
  // "Port 8080" and "12 endpoints" are both numbers, of different things.
  if (
    numeric &&
    ((named(older, newer) && measured(newer, older)) || (named(newer, older) && measured(older, newer)))
  )
    return undefined;
  const per = (claim: Claim, other: Claim) => own(claim, other, "detail").some(({ key }) => periods.has(key));
  // "$29 a month" and "$290 a year" can both hold.
  if (numeric && per(older, newer) && per(newer, older)) return newer.change ? "conflicts" : undefined;
  // "5 mg of ramipril" is not the amount of something else that the newer claim names.
  const another = own(newer, older, "topic").some((term) => term.head && !term.attribute);
  if (numeric && another && own(older, newer, "detail").some(({ slot }) => slot === "of")) return undefined;
  const required = shared.some(({ key }) => requirements.has(key)) && found.labelled && match === "same";
  if (required && newer.change) return "replaces";
  if (relocates(older, newer, found)) return "replaces";
  if (newer.takes === "many" || (older.takes === "many" && !newer.change)) {
    const counted =
      numeric && !found.labelled && rivals.every(({ sort }) => sort !== "day" && sort !== "date");
    const tally =
      counted &&
      was[0]?.slot === found.is[0]?.slot &&
      shared.length > 0 &&
      match === "same" &&
      rivals.length === was.length;
    if (tally && !found.otherDetails && found.verbs.length === 0) return "replaces";
    const owned = found.sameKind && withRole(newer, "relation").length === 0;
    if (!newer.change || !(attribute || owned || found.located)) return undefined;
  }
  if (
    (older.standing === "event" || older.takes === "many") &&
    !found.topical &&
    !found.sameKind &&
    !found.sameHead
  )
    return undefined;

  return newer.change ? announced(older, newer, found, similarity) : implied(older, newer, found);
}
