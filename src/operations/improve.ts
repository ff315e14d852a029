import { toWaymarkError } from "../core/errors.ts";
import { keywordsOnly } from "../recall/find.ts";
import type { Handler } from "./services.ts";
import { degradations } from "./status.ts";

export const improve: Handler<"improve"> = async ({ wait }, context) => {
  const { dataset, embeddings, jobs, indexer } = context;
  const before = await dataset.counts();
  const failure = await embeddings
    // Loading is what finds a file that has the right size and the wrong content.
    .load()
    .catch(() => embeddings.fetch().then(() => embeddings.load()))
    .then(() => undefined, toWaymarkError);

  jobs.wake();
  if (wait) {
    await indexer.settled();
    for (const kind of ["index", "redact", "rederive", "scrub", "extract", "embed", "link"] as const)
      await jobs.finish(kind, dataset.name);
  }
  const after = await dataset.counts();
  return {
    embedded: Math.max(0, after.embedded - before.embedded),
    pending: after.unembedded,
    degraded: failure ? [keywordsOnly(failure)] : degradations(context, after),
  };
};
