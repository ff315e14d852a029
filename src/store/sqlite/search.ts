import { defined } from "../../core/collections.ts";
import { searchText } from "../../core/records.ts";
import { cosine } from "../quantise.ts";
import type { Candidate, SearchQuery, SearchResult } from "../search.ts";
import { list, type Scope } from "./connection.ts";
import { admitter } from "./filter.ts";
import { nominateByKeyword } from "./keyword-arm.ts";
import { nominateByVector } from "./vector-arm.ts";
import { waitingForVector } from "./vectors.ts";

export function search(scope: Scope, query: SearchQuery): SearchResult {
  const size = scope.sql.get<{ passages: number; terms: number; lastPassage: number }>(
    "SELECT passages, terms, last_passage AS lastPassage FROM datasets WHERE row = ?",
    scope.dataset,
  );
  if (!size?.passages) {
    return {
      candidates: [],
      corpus: { passages: 0, meanTerms: 1, frequency: new Map() },
      awaitsVectors: false,
    };
  }

  const admit = admitter(scope, query.filter);
  const { passages, frequency } = nominateByKeyword(scope, query.terms, size, query.keywordLimit, admit);
  const near = query.vector ? nominateByVector(scope, query.vector, query.vectorLimit, admit) : [];
  return {
    candidates: candidates(scope, [...passages, ...near], query.vector),
    corpus: { passages: size.passages, meanTerms: size.terms / size.passages || 1, frequency },
    awaitsVectors: Boolean(
      scope.sql.value(`SELECT 1 FROM passages p WHERE ${waitingForVector} LIMIT 1`, scope.dataset),
    ),
  };
}

interface CandidateRow extends Omit<Candidate, "text" | "delegated"> {
  textRow: number;
  sessionText: number | null;
  end: number;
  relation: string | null;
  bytes: Buffer | null;
}

function candidates({ sql }: Scope, passages: readonly number[], vector: SearchQuery["vector"]): Candidate[] {
  const rows = sql.all<CandidateRow>(
    `SELECT coalesce(e.id, m.id) AS id, coalesce(e.kind, 'memory') AS kind, p.span_start AS start, p.span_end AS "end",
       p.at, e.key, coalesce(s.id, cited.session) AS session, coalesce(s.agent, cited.agent) AS agent,
       coalesce(s.session_id, cited.session_id) AS sessionId, s.relation, p.text AS textRow, s.text AS sessionText,
       v.bytes
     FROM passages p
       LEFT JOIN events e ON e.row = p.event
       LEFT JOIN sessions s ON s.row = e.session
       LEFT JOIN memories m ON m.row = p.memory
       LEFT JOIN evidence cited ON cited.rowid = (
         SELECT max(rowid) FROM evidence WHERE memory = p.memory AND agent IS NOT NULL)
       LEFT JOIN vectors v ON v.passage = p.row AND v.model = ?
     WHERE p.row IN ${list}`,
    ...[vector?.model, JSON.stringify(passages)],
  );
  // A long turn has many passages and a session many turns; each text is read once.
  const bodies = new Map(
    sql
      .all<{ row: number; body: string }>(
        `SELECT row, body FROM texts WHERE row IN ${list}`,
        JSON.stringify(rows.flatMap((row) => [row.textRow, row.sessionText])),
      )
      .map(({ row, body }) => [row, JSON.parse(body)]),
  );
  return rows.map(({ textRow, sessionText, end, relation, bytes, ...columns }) => {
    const body = bodies.get(textRow);
    const { project, folder } = sessionText === null ? body : bodies.get(sessionText);
    return defined({
      ...columns,
      text: searchText(body).slice(columns.start, end),
      project,
      folder,
      type: body.type,
      tags: body.tags,
      delegated: relation === "subagent" || undefined,
      similarity: vector && bytes ? cosine(vector.values, bytes) : undefined,
    });
  });
}
