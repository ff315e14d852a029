import type { Corpus, Filter } from "../store/search.ts";
import type { Dataset } from "../store/store.ts";
import { type Query, queryOf } from "./query.ts";
import { closeSpellings } from "./word-forms.ts";

const maxCorrected = 2;
/** Where most of the subject is known, one odd word is more likely new than misspelled, and matters less. */
const minUnknownShare = 1 / 3;

/** The query with the store's closest spelling for words that it has never seen, if there is any to add. */
export async function respelled(
  dataset: Dataset,
  query: Query,
  corpus: Corpus,
  filter: Filter,
): Promise<Query | undefined> {
  const subject = query.words.filter((word) => !word.filler);
  const unknown = subject.filter(
    ({ term, parts, forms }) => ![term, ...parts, ...forms].some((each) => corpus.frequency.get(each)),
  );
  if (unknown.length > maxCorrected || unknown.length < subject.length * minUnknownShare) return undefined;
  const options = new Map(unknown.map((word) => [word, closeSpellings(word.label)]));
  const terms = [...options.values()].flat();
  if (terms.length === 0) return undefined;

  const { frequency } = (await dataset.search({ terms, filter, keywordLimit: 0, vectorLimit: 0 })).corpus;
  const count = (term: string): number => frequency.get(term) ?? 0;
  const words = query.words.map((word) => {
    const [best] = (options.get(word) ?? []).filter(count).sort((a, b) => count(b) - count(a));
    return best ? { ...word, label: `${word.label} (close spelling)`, forms: [...word.forms, best] } : word;
  });
  return words.some((word, index) => word !== query.words[index]) ? queryOf(query.text, words) : undefined;
}
