import type { Output } from "../contract/operations.ts";
import { defined } from "../core/collections.ts";
import type { EventRecord, SessionRecord } from "../core/records.ts";
import { isoTime } from "../core/time.ts";
import { findSession, notFound } from "./resolve.ts";
import type { Handler } from "./services.ts";

export const sessions: Handler<"sessions"> = async ({ agent, limit }, { dataset }) => {
  const found = await dataset.sessions({ agent, limit });
  return { sessions: found.sessions.map(sessionView), total: found.total };
};

export const show: Handler<"show"> = async ({ id, offset, limit }, { dataset }) => {
  const session = await findSession(dataset, id);
  if (!session) throw await notFound(dataset, id, "session");
  const events = await dataset.events({ session: session.id, offset, limit });
  const end = offset + events.length;
  const next = events.length > 0 && end < session.events ? end : undefined;
  return defined({ session: sessionView(session), events: events.map(eventView), next });
};

function sessionView(session: SessionRecord): Output<"show">["session"] {
  const { id, agent, sessionId, cwd = null, project, title, parent, startedAt, endedAt, events } = session;
  const known = defined({ project, title, parent, startedAt: isoTime(startedAt), endedAt: isoTime(endedAt) });
  return { id, agent, sessionId, cwd, ...known, events };
}

function eventView(event: EventRecord): Output<"show">["events"][number] {
  const { id, kind, speaker, text, command, outcome, exitCode, output, path, replaced, state } = event;
  const failed = outcome && outcome === "failure";
  return defined({
    id,
    kind,
    at: isoTime(event.at),
    speaker,
    text,
    command,
    failed,
    outcome,
    exitCode,
    output,
    path,
    replaced,
    state,
  });
}
