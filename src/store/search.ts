// A store only nominates candidates. Scoring is done in `recall`, the same way for every store.
import type { EventId, MemoryId, SessionId } from "../core/ids.ts";
import type { PassageKind, Place } from "../core/records.ts";

/** Applied before any cut. */
export interface Filter {
  until?: number;
  /** Leaves out what the agent with this session id of its own has said and done since its last compaction. */
  unknownTo?: string;
}

export interface SearchQuery {
  terms: readonly string[];
  vector?: { model: string; values: Float32Array };
  filter: Filter;
  keywordLimit: number;
  vectorLimit: number;
}

export interface Candidate extends Partial<Place> {
  id: EventId | MemoryId;
  kind: PassageKind;
  /** The passage alone. */
  text: string;
  /** Where it starts in its record. */
  start: number;
  at?: number;
  /** For an event, its `key`. */
  key?: string;
  session?: SessionId;
  agent?: string;
  sessionId?: string;
  /** The turn was held between two agents: its "user" is not a person. */
  delegated?: boolean;
  type?: string;
  tags?: string[];
  /** Cosine with the query's vector, when both have one. */
  similarity?: number;
}

export interface SearchResult {
  candidates: Candidate[];
  /** Of this dataset alone. */
  corpus: Corpus;
  /** Some passages are yet to be embedded. */
  awaitsVectors: boolean;
}

export interface Corpus {
  passages: number;
  meanTerms: number;
  /** How many passages hold each query term: estimated for the most common. */
  frequency: Map<string, number>;
}
