import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { openSqliteStore } from "../../src/store/sqlite/sqlite-store.ts";
import { scratch } from "../helpers/scratch.ts";

async function open(path = join(scratch().home, "store.db")) {
  const store = await openSqliteStore(path);
  onTestFinished(() => store.close().catch(() => {}));
  return { store, jobs: store.jobs, path };
}

const at = (now) => ({ now, leaseMs: 100 });

describe("jobs", () => {
  it("go to one holder until the lease runs out", async () => {
    const { jobs } = await open();
    await jobs.request("embed", "a");
    expect(await jobs.lease("embed", at(1000))).toMatchObject({ dataset: "a" });
    expect(await jobs.lease("embed", at(1050))).toBeUndefined();
    expect(await jobs.lease("embed", at(1100))).toMatchObject({ dataset: "a" });
  });

  it("run again when asked for during a run", async () => {
    const { jobs } = await open();
    await jobs.request("index", "a");
    const first = await jobs.lease("index", at(0));
    await jobs.request("index", "a");
    await jobs.finish(first);
    await jobs.finish(await jobs.lease("index", at(1)));
    expect(await jobs.lease("index", at(9999))).toBeUndefined();
  });

  it("resume from their watermark after a restart", async () => {
    const { store, jobs, path } = await open();
    await jobs.request("redact", "a");
    await jobs.hold({ ...(await jobs.lease("redact", at(0))), watermark: "events:7" }, 1e15);
    await store.close();
    expect(await (await open(path)).jobs.lease("redact", at(1))).toMatchObject({ watermark: "events:7" });
  });
});
