import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { offline } from "../helpers/memory.ts";
import { scratch } from "../helpers/scratch.ts";
import { docx, pdf, prose, word } from "./fixtures.ts";

function machine() {
  const { json, ...rest } = scratch(offline);
  const firstHit = async (query) => (await json(["recall", query])).hits[0];
  const statuses = async (...args) => (await json(["ingest", ...args])).documents.map(({ status }) => status);
  return { ...rest, json, firstHit, statuses };
}

it("finds each format's words by file and place, and names what it skipped", async () => {
  const { write, json, cli, firstHit } = machine();
  write("shop/.git/HEAD", "");
  const expected = {
    quokka: [
      write("shop/guide.md", `# Guide\n\n${prose("it", 900)}\n\n## Pets\n\nA quokka. ${prose("pets", 500)}`),
      /Guide > Pets.*5.7/,
    ],
    narwhal: [write("shop/LEASE.PDF", pdf([["Terms"], [], ["No narwhal may stay"]])), /page 3/],
    ocelot: [write("shop/plan.docx", docx(word.heading(1, "Risks"), word.paragraph("An ocelot"))), /Risks/],
    axolotl: [write("shop/stock.csv", Buffer.from("\ufeffitem;count\r\naxolotl;3\r\n", "utf16le")), /row 1/],
    tapir: [write("shop/page.html", "<h2>Zoo</h2><p>A tapir<script>quokka()</script>"), /Zoo/],
  };
  const skipped = [
    { path: write("shop/.env", "A=1"), reason: "it may hold keys" },
    { path: write("shop/app.js", "a();".repeat(900)), reason: "it is minified" },
    { path: write("shop/broken.pdf", "%PDF-"), reason: "it is not a valid PDF" },
  ];
  const reply = await json(["ingest", "shop"]);
  expect(reply.skipped).toEqual(skipped);
  expect(reply.documents).toHaveLength(5);
  for (const [query, [source, place]] of Object.entries(expected)) {
    expect(await firstHit(query)).toMatchObject({
      kind: "document",
      source,
      place: expect.stringMatching(place),
      project: expect.stringContaining("shop"),
    });
  }
  expect(await cli(["ingest", "shop"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("5 unchanged"),
    stderr: expect.stringContaining("broken.pdf: it is not a valid PDF"),
  });
});

it("replaces a changed file's passages, and keeps a deleted file's until it is forgotten", async () => {
  const { write, json, firstHit, statuses } = machine();
  const path = write("notes/a.txt", "The mascot is a quokka.");
  write("notes/b.txt", "Other words.");
  expect(await statuses("notes")).toEqual(["added", "added"]);
  write("notes/a.txt", "The mascot is a narwhal.");
  expect(await statuses("notes")).toEqual(["replaced", "unchanged"]);
  expect(await firstHit("quokka")).toBeUndefined();
  rmSync(path);
  await statuses("notes");
  await json(["forget", (await firstHit("narwhal")).id]);
  expect(await firstHit("narwhal")).toBeUndefined();
  write("notes/a.txt", "The mascot is back.");
  expect(await statuses(path)).toEqual(["forgotten"]);
  expect(await statuses(path, "--again")).toEqual(["added"]);
});

it("sends many files in batches, to the dataset that is named, with no daemon", async () => {
  const { write, json, waymarkHome } = machine();
  for (let index = 0; index < 450; index++) write(`notes/${index}.txt`, `Note ${index}`);
  const flags = ["--dataset", "work", "--embedded"];
  expect((await json(["ingest", "notes", ...flags])).documents).toHaveLength(450);
  expect((await json(["documents", ...flags])).total).toBe(450);
  expect(existsSync(join(waymarkHome, "daemon.json"))).toBe(false);
});

it("takes documents as JSON, and never opens their source", async () => {
  const { write, json, firstHit } = machine();
  const source = write("a.md", "A quokka");
  const input = JSON.stringify([{ source, text: "One\fA narwhal", format: "pages" }]);
  expect(await json(["ingest", "--documents", "-"], { input })).toMatchObject({
    documents: [{ source }],
    skipped: [],
  });
  expect((await firstHit("narwhal")).place).toContain("page 2");
  expect(await firstHit("quokka")).toBeUndefined();
});

it("fails clearly, and stores nothing, when it has nothing to read", async () => {
  const { write, cli, waymarkHome } = machine();
  write("a.md", "Words");
  write("scan.pdf", pdf([[]]));
  for (const [args, message] of [
    [[], /either paths/],
    [["a.md", "--documents", "[]"], /either paths/],
    [["a.md", "missing.md"], /no file or folder .*missing\.md/],
    [["scan.pdf"], /scan\.pdf: it has no text/],
  ]) {
    const { code, stdout } = await cli(["ingest", ...args, "--json"]);
    expect(code).toBe(1);
    expect(JSON.parse(stdout).error.message).toMatch(message);
  }
  expect(existsSync(waymarkHome)).toBe(false);
});
