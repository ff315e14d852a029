import { existsSync, realpathSync, rmSync, statSync } from "node:fs";
import { open, rename, writeFile } from "node:fs/promises";
import { constants } from "node:os";
import { dirname } from "node:path";
import type { Caller, Input } from "../contract/operations.ts";
import { expandPath, type Host } from "../core/host.ts";
import { statePaths } from "../core/paths.ts";
import { plural } from "../core/text.ts";
import { answer, type Invocation, usageError, withCaller } from "./invocation.ts";
import { inline } from "./render/layout.ts";
import { toJson, write } from "./terminal.ts";

const standardOutput = ["-", "/dev/stdout"];
const interruptions = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function runExport(invocation: Invocation, input: Input<"export">, target = "-"): Promise<void> {
  if (standardOutput.includes(target))
    return withCaller(invocation, (caller) => printPages(pages(caller, input), invocation));
  const file = expandPath(invocation.host, target);
  checkDestination(invocation.host, file);
  let records = 0;
  async function* lines(caller: Caller): AsyncIterable<string> {
    for await (const page of pages(caller, input)) {
      records += page.length;
      yield `${page.join("\n")}\n`;
    }
  }
  await withCaller(invocation, (caller) => save(file, lines(caller)));
  await answer(invocation, { file, records }, () => `Wrote ${plural(records, "record")} to ${inline(file)}.`);
}

/** Each page that holds any records, as lines of JSON. */
async function* pages(caller: Caller, input: Input<"export">): AsyncIterable<string[]> {
  let after: string | undefined;
  do {
    const { records, next } = await caller.call("export", { ...input, after });
    if (records.length) yield records.map(toJson);
    after = next;
  } while (after !== undefined);
}

/** `--json` promises one JSON value, so there the pages are joined into one reply, or give way to an error. */
async function printPages(all: AsyncIterable<string[]>, { json }: Invocation): Promise<void> {
  const held: string[] = [];
  for await (const page of all) {
    if (json) held.push(page.join(","));
    else await write(process.stdout, `${page.join("\n")}\n`);
  }
  if (!json) return;
  await write(process.stdout, '{"records":[');
  for (const [index, part] of held.entries()) await write(process.stdout, index ? `,${part}` : part);
  await write(process.stdout, "]}\n");
}

function checkDestination(host: Host, file: string): void {
  const hint = "Name a file in a folder that exists, such as `waymark export memory.jsonl`.";
  if (!existsSync(dirname(file))) throw usageError(`There is no folder ${dirname(file)}.`, hint);
  if (!existsSync(file)) return;
  if (statSync(file).isDirectory()) throw usageError(`${file} is a folder.`, hint);
  const paths = statePaths(host);
  const own = [...Object.values(paths), `${paths.database}-wal`, `${paths.database}-shm`].filter(existsSync);
  if (statSync(file).isFile() && own.some((path) => realpathSync(path) === realpathSync(file))) {
    throw usageError(`${file} is one of Waymark's own files.`, "Export to another file.");
  }
}

/** An earlier export stays whole until the new one is complete. A pipe or a device is written to, not replaced. */
async function save(file: string, content: AsyncIterable<string>): Promise<void> {
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) return writeFile(file, content);
  const destination = existing ? realpathSync(file) : file;
  const temporary = `${destination}.${process.pid}.tmp`;
  const discard = () => rmSync(temporary, { force: true });
  const interrupt = (signal: (typeof interruptions)[number]) => {
    discard();
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of interruptions) process.on(signal, interrupt);
  try {
    const handle = await open(temporary, "wx", 0o600);
    try {
      await writeFile(handle, content);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(temporary, destination);
  } finally {
    discard();
    for (const signal of interruptions) process.off(signal, interrupt);
  }
}
