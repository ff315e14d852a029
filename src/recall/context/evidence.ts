// What the gate knows about a hit. Nothing here depends on the ranking's score, whose scale is relative.
import { sum } from "../../core/collections.ts";
import { projectName } from "../../core/records.ts";
import { termsOf } from "../../core/terms.ts";
import type { Corpus } from "../../store/search.ts";
import { sentencesOf } from "../excerpt.ts";
import type { Query, QueryWord } from "../query.ts";
import type { Ranked, Thresholds } from "../rank.ts";
import { isCommonplace } from "./commonplace.ts";
import { subjectOf } from "./moment.ts";

/** Each is about 0 to 1, or up to 3 where it counts words. docs/context.md says what each means. */
export type Features = Record<string, number>;

const refersBack =
  /\b(we|our|us|did|was|were|had|again|earlier|previous(ly)?|last time|remind|remember|wir|unsere?\w?|nous|notre)\b|我们/i;
const asksInGeneral =
  /\b(how (do|can|would|should) (i|you)|how to|what(['’]s| is| are) (an?|the (difference|best))|explain|(write|create|implement|build|generate|make|add|give me) an?)\b/i;
/** "The kiln" takes for granted that the listener knows of one. */
const definite = /\b(?:the|my|our) ([\p{L}\p{N}_.-]+)/giu;
/** In a small store every word looks rare or common by chance; imagined passages even that out. */
const smoothingPassages = 100;

export function evidence(query: Query, corpus: Corpus, thresholds: Thresholds): (hit: Ranked) => Features {
  const subject = subjectOf(query);
  const share = (words: readonly QueryWord[]): number => words.length / (subject.length || 1);
  const frequencyOf = ({ term, forms }: QueryWord): number =>
    sum([term, ...forms], (each) => corpus.frequency.get(each) ?? 0);
  const passages = corpus.passages + smoothingPassages;
  const rarityOf = (word: QueryWord): number => 1 - Math.log(frequencyOf(word) + 1) / Math.log(passages);
  const isName = ({ label, parts }: QueryWord): boolean =>
    parts.length > 0 ||
    /\d|.\p{Lu}/u.test(label) ||
    (/^\p{Lu}/u.test(label) && !opensSentence(query.text, label));
  const known = new Set([...query.text.matchAll(definite)].flatMap(([, word = ""]) => termsOf(word)));
  const size = Math.min(1, Math.log10(corpus.passages + 1) / 5);
  const ofPrompt = {
    words: Math.log1p(subject.length) / 2,
    vague: Number(subject.every(({ term }) => isCommonplace(term))),
    phrasing: Number(refersBack.test(query.text)) - Number(asksInGeneral.test(query.text)),
    size,
  };

  return ({ candidate: { kind, similarity, text, project = "" }, keywords }) => {
    const terms = new Set(keywords.words.map(({ term }) => term));
    const matched = subject.filter(({ term }) => terms.has(term));
    const specific = matched.filter(({ term }) => !isCommonplace(term));
    const unseen = subject.filter((word) => !terms.has(word.term) && frequencyOf(word) === 0);
    const inSentences = sentencesOf(text, query).map((sentence) =>
      share(matched.filter(({ term }) => sentence.terms.includes(term))),
    );
    const projectTerms = termsOf(projectName(project));
    return {
      ...(similarity !== undefined && {
        meaning: (similarity - thresholds.unrelated) / (thresholds.strong - thresholds.unrelated),
      }),
      coverage: keywords.coverage,
      specific: Math.log1p(Math.min(specific.length, 6)),
      surprise: Math.min(3, sum(matched, rarityOf)),
      phrase: Math.min(2, keywords.phrases) / 2,
      together: Math.max(0, ...inSentences),
      name: Math.max(0, ...matched.filter(isName).map(rarityOf)),
      definite: Math.max(0, ...specific.filter(({ term }) => known.has(term)).map(rarityOf)),
      project: Math.max(0, ...specific.filter(({ term }) => projectTerms.includes(term)).map(rarityOf)),
      unseen: share(unseen) * size,
      unseenName: Number(unseen.some(isName)),
      memory: Number(kind === "memory"),
      tool: Number(kind === "command" || kind === "edit"),
      ...ofPrompt,
    };
  };
}

function opensSentence(text: string, word: string): boolean {
  return /(?:^|[.!?:\n])\s*$/.test(text.slice(0, text.indexOf(word)).slice(-4));
}
