import { cleanProse } from "../core/clean.ts";
import { defined, uniqueBy } from "../core/collections.ts";
import { WaymarkError } from "../core/errors.ts";
import { type MemoryId, memoryIdOf, sessionIdOf, textKey } from "../core/ids.ts";
import { passagesOf } from "../core/passages.ts";
import type { Evidence, MemoryRecord } from "../core/records.ts";
import { parseTime } from "../core/time.ts";
import { placeOfLabel } from "../ingest/reconcile-record.ts";
import type { Dataset } from "../store/store.ts";
import type { Handler } from "./services.ts";

/** Remembering the same words again adds its tags and evidence to the one memory. */
export const remember: Handler<"remember"> = async (input, { dataset, intake, now }) => {
  const { agent, sessionId } = input;
  const text = cleanProse(input.text);
  if (!text) {
    throw new WaymarkError(
      "bad_request",
      "There is nothing to remember: the text holds only recalled context.",
      {
        hint: "State the fact itself.",
      },
    );
  }
  const cwd = cleanProse(input.cwd);
  const project = cwd && (await placeOfLabel(dataset, cwd)).project;

  return intake.exclusively(async () => {
    const id = await unforgottenId(dataset, text);
    const [old] = await dataset.memories([id]);
    const evidence = [...(old?.evidence ?? []), await evidenceOf(dataset, agent, sessionId)];
    const record: MemoryRecord = {
      id,
      text,
      type: cleanProse(input.type)?.toLowerCase() ?? old?.type ?? "fact",
      tags: [
        ...new Set([...(old?.tags ?? []), ...(input.tags ?? []).flatMap((tag) => cleanProse(tag) ?? [])]),
      ],
      origin: old?.origin ?? (agent ? "tool" : "user"),
      validFrom: parseTime(input.at) ?? old?.validFrom ?? now(),
      learnedAt: old?.learnedAt ?? now(),
      project: old?.project ?? project,
      evidence: uniqueBy(evidence, (each) => JSON.stringify([each.agent, each.session, each.event])),
    };
    await intake.commit(dataset, {
      memories: [{ record, passages: passagesOf("memory", record) }],
      // The session that stores it has it in its context already.
      told: sessionId === undefined ? undefined : { sessionId, textKeys: [textKey(text)], at: now() },
    });
    return { id };
  });
};

/** A tombstone always wins, so words that are stored again on purpose are a new memory. */
async function unforgottenId(dataset: Dataset, text: string): Promise<MemoryId> {
  for (let generation = 0; ; generation++) {
    const id = memoryIdOf(text, generation);
    if ((await dataset.forgotten([id])).length === 0) return id;
  }
}

async function evidenceOf(dataset: Dataset, agent?: string, sessionId?: string): Promise<Evidence> {
  if (!agent || !sessionId) return defined({ agent });
  const session = sessionIdOf(agent, sessionId);
  return (await dataset.forgotten([session])).length > 0 ? { agent } : { agent, sessionId, session };
}
