import type { Corpus, Filter, SearchQuery } from "../store/search.ts";
import type { Dataset } from "../store/store.ts";
import type { Query } from "./query.ts";
import type { Ranked } from "./rank.ts";

/** A search under way, as the stages after its first look see it. */
export interface Searcher {
  dataset: Dataset;
  query: Query;
  filter: Filter;
  /** The first look's statistics, for the query's terms. */
  corpus: Corpus;
  /**
   * Nominates more, under the same filter unless one is given, and scores them against the query.
   * None is dropped for having no tie to it. `corpus` covers the terms of this request.
   */
  more(request: Partial<Omit<SearchQuery, "vector">>): Promise<{ ranked: Ranked[]; corpus: Corpus }>;
}
