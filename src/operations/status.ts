import type { Activity } from "../contract/upkeep.ts";
import { sum } from "../core/collections.ts";
import { version } from "../core/package.ts";
import type { Indexer } from "../ingest/indexer.ts";
import { keywordsOnly, stillEmbedding } from "../recall/find.ts";
import type { Counts } from "../store/store.ts";
import type { Context, Handler } from "./services.ts";

export const status: Handler<"status"> = async (_input, context) => {
  const { dataset, embeddings, indexer } = context;
  const counts = await dataset.counts();
  const { memories, agents, embedded, unembedded } = counts;
  const activity: Activity[] = [];
  if (indexer.progress) activity.push({ task: "index", unit: "files", ...indexer.progress });
  if (embeddings.progress) activity.push({ task: "download", unit: "bytes", ...embeddings.progress });
  if (unembedded > 0 && !indexer.progress && !embeddings.obstacle()) {
    activity.push({ task: "embed", unit: "passages", done: embedded, total: embedded + unembedded });
  }
  return {
    version,
    dataset: dataset.name,
    memories,
    documents: counts.documents,
    sessions: sum(agents, ({ sessions }) => sessions),
    events: sum(agents, ({ events }) => events),
    agents,
    vectors: { model: embeddings.model.id, embedded, pending: unembedded },
    activity,
    degraded: degradations(context, counts),
  };
};

export function degradations({ embeddings, indexer, jobs }: Context, { unembedded }: Counts): string[] {
  const obstacle = embeddings.obstacle();
  return [
    ...(obstacle ? [keywordsOnly(obstacle)] : unembedded > 0 ? [stillEmbedding] : []),
    ...stillIndexing(indexer),
    ...[...jobs.failures].map(([kind, { message, hint }]) => `The ${kind} job failed. ${message} ${hint}`),
  ];
}

export function stillIndexing({ progress }: Indexer): string[] {
  // A live session's new turns are read all day; only a backlog is worth a word.
  return progress && progress.total - progress.done > 3
    ? ["Transcripts are still being read. `waymark index` waits for them."]
    : [];
}
