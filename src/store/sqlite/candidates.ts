import { defined } from "../../core/collections.ts";
import { searchText } from "../../core/records.ts";
import { cosine } from "../quantise.ts";
import type { Candidate } from "../search.ts";
import { list, type Scope } from "./connection.ts";
import type { QueryVector } from "./vector-arm.ts";

interface CandidateRow extends Omit<Candidate, "text" | "delegated"> {
  textRow: number;
  /** The text of its session or document. */
  ownerText: number | null;
  end: number;
  relation: string | null;
  bytes: Buffer | null;
}

/** Nominated passages with their text and all that ranking needs to know of them. */
export function candidates(
  { sql }: Scope,
  passages: readonly number[],
  vector: QueryVector | undefined,
): Candidate[] {
  const rows = sql.all<CandidateRow>(
    `SELECT coalesce(e.id, m.id, d.id) AS id, coalesce(e.kind, iif(m.id IS NULL, 'document', 'memory')) AS kind,
       p.row AS sequence, p.span_start AS start, p.span_end AS "end", p.at, e.key, cited.event,
       coalesce(s.id, cited.session) AS session, coalesce(s.agent, cited.agent) AS agent,
       coalesce(s.session_id, cited.session_id) AS sessionId, s.relation,
       parts.ordinal AS part, parts.page, parts.first_line AS firstLine, parts.last_line AS lastLine,
       p.text AS textRow, coalesce(s.text, d.text) AS ownerText, v.bytes
     FROM passages p
       LEFT JOIN events e ON e.row = p.event
       LEFT JOIN sessions s ON s.row = e.session
       LEFT JOIN memories m ON m.row = p.memory
       LEFT JOIN evidence cited ON cited.rowid = (
         SELECT rowid FROM evidence WHERE memory = p.memory AND agent IS NOT NULL ORDER BY at DESC LIMIT 1)
       LEFT JOIN parts ON parts.text = p.text
       LEFT JOIN documents d ON d.row = parts.document
       LEFT JOIN vectors v ON v.passage = p.row AND v.model = ?
     WHERE p.row IN ${list}`,
    ...[vector?.model, JSON.stringify(passages)],
  );
  // A long turn has many passages and a session many turns; each text is read once.
  const bodies = new Map(
    sql
      .all<{ row: number; body: string }>(
        `SELECT row, body FROM texts WHERE row IN ${list}`,
        JSON.stringify(rows.flatMap((row) => [row.textRow, row.ownerText])),
      )
      .map(({ row, body }) => [row, JSON.parse(body)]),
  );
  return rows.map(({ textRow, ownerText, end, relation, bytes, ...columns }) => {
    const body = bodies.get(textRow);
    const { type, tags, importance, confidence, title, heading } = body;
    const { project, folder, source } = ownerText === null ? body : bodies.get(ownerText);
    return defined({
      ...columns,
      ...{ type, tags, importance, confidence, title, heading, project, folder, source },
      text: searchText(body).slice(columns.start, end),
      delegated: relation === "subagent" || undefined,
      similarity: vector && bytes ? cosine(vector.values, bytes) : undefined,
    });
  });
}
