import type { Claim } from "./claims.ts";
import { generic, stem } from "./lexicon.ts";
import { sameTerm, type Term } from "./terms.ts";

/**
 * How the things that two claims are about compare. `broader` and `narrower` describe the newer claim;
 * `reworded` ones share a word, and each has another of its own.
 */
export type Match = "same" | "broader" | "narrower" | "reworded" | "unrelated" | "different";

export interface Overlap {
  match: Match;
  /** Terms other than values that both claims have, from each side. */
  shared: Term[];
}

/** What is said without naming an environment is usually said of this one. */
const PRODUCTION = stem("production");

/** By name, or by naming one of its kind: "Postgres" mentions the database. */
export const mentions = (claim: Claim, term: Term): boolean =>
  claim.terms.some((other) => sameTerm(other, term) || other.kind === term.key);

const unmatched = (claim: Claim, other: Claim) =>
  claim.terms.filter(
    (term) => (term.role === "topic" || term.role === "relation") && !term.guessed && !mentions(other, term),
  );
const isNoun = (term: Term) => term.role === "topic" && !term.attribute;
const singlesOut = (term: Term) =>
  term.sort !== "word" || (term.qualifier !== undefined && term.key !== PRODUCTION);

/** "The flight to Rome" and "the flight from Rome". */
function oppositeWays(a: Claim, b: Claim): boolean {
  const ends = (claim: Claim, way: string) => withRole(claim, "topic").filter(({ slot }) => slot === way);
  return ends(a, "to").some((end) => ends(b, "from").some((start) => sameTerm(end, start)));
}

function contrast(older: Claim, newer: Claim, lost: Term[], gained: Term[]): boolean {
  const both = (test: (term: Term) => boolean) => lost.some(test) && gained.some(test);
  if ([...lost, ...gained].some((term) => term.qualifier === "person")) return true;
  if (both((term) => term.attribute) || both((term) => term.role === "relation")) return true;
  if (both((term) => term.spelling !== undefined) || gained.some(singlesOut)) return true;
  if (oppositeWays(older, newer) || oppositeWays(newer, older)) return true;
  const personal = (claim: Claim) => claim.firstPerson && claim.owner === "self";
  const someone = (terms: Term[]) => terms.some((term) => term.spelling && term.slot === "");
  if ((personal(older) && !newer.firstPerson && someone(gained)) || (personal(newer) && someone(lost)))
    return true;
  // "I weigh" and "the cat weighs" have one verb and two subjects.
  const acts = (claim: Claim, other: Claim, extra: Term[]) =>
    !claim.firstPerson &&
    extra.some((term) => isNoun(term) && term.slot === "" && !generic.has(term.key)) &&
    withRole(claim, "relation").some((verb) =>
      withRole(other, "relation").some((same) => sameTerm(verb, same)),
    );
  if (personal(older) && acts(newer, older, gained)) return true;
  if (personal(newer) && acts(older, newer, lost)) return true;
  const mine = (claim: Claim, other: Claim, extra: Term[]) =>
    claim.owner === "self" && extra.some(({ possessor }) => possessor) && !(other.aside || claim.aside);
  if (mine(older, newer, gained) || mine(newer, older, lost)) return true;
  // "No more coffee" ends the morning coffee too.
  if (newer.negated && newer.change) return false;
  // "Every morning" and "before breakfast" tell when, and a change need not repeat it.
  const scopes = (term: Term) =>
    !newer.change || (term.qualifier !== undefined && !/^(?:every|before|after)$/.test(term.slot));
  return lost.some((term) => singlesOut(term) && scopes(term));
}

function matchOf(lost: Term[], gained: Term[], related: boolean): Match {
  const specific = (terms: Term[]) => terms.filter((term) => isNoun(term) && !generic.has(term.key));
  const [before, after] = [specific(lost), specific(gained)];
  if (!related && lost.some(isNoun) && gained.some(isNoun)) return "unrelated";
  if (after.length === 0) return before.length === 0 ? "same" : "broader";
  // "Log retention" is a property of the logs, where "audit logs" are other logs.
  if (before.length === 0) return related && after.every(({ head }) => head) ? "reworded" : "narrower";
  // "Unit tests" and "browser tests" differ in one place of one phrase; "job queue" and "background jobs" do not.
  return before.some((a) => after.some((b) => a.head === b.head)) ? "different" : "reworded";
}

export function overlapOf(older: Claim, newer: Claim): Overlap {
  const gained = unmatched(newer, older);
  // "The nursery" is "my daughter's nursery" again, where a change names no one else.
  const resumed = newer.change && !newer.owner && older.owner !== undefined && !gained.some(isNoun);
  const lost = unmatched(older, newer).filter(({ possessor }) => !(resumed && possessor));
  if (contrast(older, newer, lost, gained)) return { match: "different", shared: [] };
  const within = (claim: Claim, other: Claim) =>
    claim.terms.filter((term) => term.role !== "value" && mentions(other, term));
  const shared = [...within(older, newer), ...within(newer, older)];
  // A verb on one side, as in "is collected" and "collection", does not make one thing of two subjects.
  const verbs = shared.filter(({ role }) => role === "relation").map(({ key }) => key);
  const related = shared.some((term) => isNoun(term) && !generic.has(term.key) && !verbs.includes(term.key));
  return { match: matchOf(lost, gained, related), shared };
}

export const withRole = (claim: Claim, role: Term["role"]) =>
  claim.terms.filter((term) => term.role === role);
export const isNumber = ({ sort }: Term) => sort !== "word" && sort !== "name";
export const isHard = ({ sort, kind }: Term) => sort !== "word" || kind !== undefined;

/** Its terms in a role that the other claim lacks. In "the capital of Luxembourg is Luxembourg" the value is its own. */
export function own(claim: Claim, other: Claim, role: Term["role"]): Term[] {
  return withRole(claim, role).filter((term) => {
    const count = ({ terms }: Claim) => terms.filter((found) => sameTerm(found, term)).length;
    return role === "value" ? count(claim) > count(other) : count(other) === 0;
  });
}
