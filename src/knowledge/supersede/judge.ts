import type { MemoryId } from "../../core/ids.ts";
import { type Claim, claimsOf } from "./claims.ts";
import { compare } from "./compare.ts";
import type { Verdict } from "./verdict.ts";

export interface Claimed {
  id: MemoryId;
  text: string;
  type: string;
  at: number;
  project?: string;
  origin: string;
  session?: string;
}

/** `similarity` is the cosine of the two statements' vectors, where there is a model. */
export type Neighbour = Claimed & { similarity?: number };

const MAX_CACHED = 20_000;
const cache = new Map<string, Claim[]>();

function parsed(text: string): Claim[] {
  let claims = cache.get(text);
  if (!claims) {
    if (cache.size >= MAX_CACHED) cache.clear();
    claims = claimsOf(text);
    cache.set(text, claims);
  }
  return claims;
}

function saysTheSame(a: Claim, b: Claim): boolean {
  const placed = (claim: Claim) =>
    claim.terms.filter(({ sort }) => sort !== "word").map(({ key, role }) => `${role} ${key}`);
  return (
    a.negated === b.negated &&
    a.standing === b.standing &&
    a.keys.size === b.keys.size &&
    a.terms.every(({ key }) => b.keys.has(key)) &&
    placed(a).join() === placed(b).join()
  );
}

const isPersonal = (claims: readonly Claim[], text: string) =>
  claims.some(({ owner }) => owner === "self") &&
  !/\b(?:this (?:repo|project|codebase|app|service)|here)\b/i.test(text);

function relate(older: Claimed, newer: Claimed, similarity: number): Omit<Verdict, "other"> | undefined {
  const [before, after] = [parsed(older.text), parsed(newer.text)];
  const apart = older.project && newer.project && older.project !== newer.project;
  if (apart && !isPersonal(before, older.text)) return undefined;
  if (apart && !isPersonal(after, newer.text) && after.some(({ owner }) => owner)) return undefined;
  const repeated = (claim: Claim) => after.some((other) => saysTheSame(claim, other));
  if (before.length > 0 && before.length === after.length && before.every(repeated)) {
    return { type: "restates", confidence: 0.9 };
  }
  const outcomes = before.map((claim) =>
    repeated(claim) ? [] : after.map((other) => compare(claim, other, similarity)),
  );
  if (outcomes.flat().includes("replaces")) {
    return { type: "replaces", confidence: after.some(({ change }) => change) ? 0.9 : 0.75 };
  }
  return outcomes.flat().includes("conflicts") ? { type: "conflicts", confidence: 0.5 } : undefined;
}

/** How each neighbour stands to the subject. The verdict on two memories is the same whichever is the subject. */
export function judge(subject: Claimed, neighbours: readonly Neighbour[]): Verdict[] {
  return neighbours.flatMap((other) => {
    if (other.id === subject.id) return [];
    const first = subject.at === other.at ? subject.id < other.id : subject.at < other.at;
    const [older, newer] = first ? [subject, other] : [other, subject];
    const similarity = other.similarity ?? 0;
    const found =
      relate(older, newer, similarity) ??
      (older.at === newer.at ? relate(newer, older, similarity) : undefined);
    return found ? [{ other: other.id, ...found }] : [];
  });
}
