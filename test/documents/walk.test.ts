import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, it } from "vitest";
import { findFiles } from "../../src/ingest/documents/find/walk.ts";
import { scratch } from "../helpers/scratch.ts";

function tree(contents) {
  const { home, waymarkHome, write } = scratch();
  for (const [path, content] of Object.entries(contents)) write(path, content);
  function find(...paths) {
    const { files, skipped } = findFiles(
      paths.map((path) => join(home, path)),
      waymarkHome,
    );
    return {
      files: files.map(({ path }) => relative(home, path)),
      checkouts: files.map(({ checkout }) => checkout && relative(home, checkout)),
      skipped: Object.fromEntries(skipped.map(({ path, reason }) => [relative(home, path), reason])),
    };
  }
  return { home, find };
}

const named = (...paths) => Object.fromEntries(paths.map((path) => [path, "words"]));

it("follows .gitignore at every level, up to the checkout's root and no further", () => {
  const { find } = tree({
    ".gitignore": "*.md",
    "repo/.git/info/exclude": "mine.md",
    "repo/.gitignore": "\ufeff*.log\r\nbuild/\r\n/docs/draft.md\r\n",
    "repo/docs/deep/.gitignore": "!keep.log\n!build\nlocal.md",
    ...named(
      "repo/docs/a.md",
      "repo/docs/a.log",
      "repo/docs/draft.md",
      "repo/docs/mine.md",
      "repo/docs/build/a.md",
    ),
    ...named(
      "repo/docs/deep/keep.log",
      "repo/docs/deep/local.md",
      "repo/docs/deep/build/a.md",
      "repo/docs/...",
    ),
  });
  expect(find("repo/docs")).toEqual({
    files: ["repo/docs/...", "repo/docs/a.md", "repo/docs/deep/build/a.md", "repo/docs/deep/keep.log"],
    checkouts: Array(4).fill("repo"),
    skipped: {},
  });
});

it("reads an ignored folder that is named, under the other rules", () => {
  const { find } = tree({
    ".git/HEAD": "",
    ".gitignore": "out*/\n*.log",
    ...named("out [1]/a/a.md", "out [1]/a/a.log"),
  });
  expect(find("out [1]/a").files).toEqual(["out [1]/a/a.md"]);
});

it("gives each file its own checkout", () => {
  expect(tree(named("a.md", "b/.git", "b/b.md", "c/.git/HEAD", "c/d/c.md")).find(".").checkouts).toEqual([
    undefined,
    "b",
    "c",
  ]);
});

it("leaves out keys, lock files and binaries unless they are named", () => {
  const unwanted = [
    ".env",
    ".env.local",
    "ID_RSA",
    "tls.pem",
    "credentials.json",
    "yarn.lock",
    "a.min.js",
    "a.PNG",
  ];
  const { find } = tree(named("a.md", "auth.ts", "node_modules/a/a.md", ".ssh/config", ...unwanted));
  expect(find(".").files).toEqual(["a.md", "auth.ts"]);
  expect(Object.keys(find(".").skipped).sort()).toEqual([...unwanted, ".ssh"].sort());
  expect(find(".", ".env", "a.md", ".").files).toEqual([".env", "a.md", "auth.ts"]);
});

it("never reads Waymark's own files", () => {
  const { find } = tree(named(".waymark/daemon.json"));
  expect(find(".", ".waymark/daemon.json").files).toEqual([]);
});

it.skipIf(process.platform === "win32")(
  "is not caught by links or pipes, and follows a link that is named",
  () => {
    const { home, find } = tree(named("notes/a.md", "other/b.md"));
    symlinkSync(".", join(home, "notes/loop"));
    symlinkSync("self", join(home, "self"));
    symlinkSync("../other", join(home, "notes/out"));
    execFileSync("mkfifo", [join(home, "notes/pipe"), join(home, "notes/.gitignore")]);
    expect(find("notes", "self")).toMatchObject({
      files: ["notes/a.md"],
      skipped: {
        "notes/loop": "it is a link",
        "notes/pipe": "it is not a regular file",
        self: expect.stringContaining("itself"),
      },
    });
    expect(find("notes/out").files).toEqual(["notes/out/b.md"]);
  },
);

it.skipIf(!process.getuid?.())("names a folder that it may not read, and goes on", () => {
  const { home, find } = tree(named("locked/a.md", "z.md"));
  chmodSync(join(home, "locked"), 0);
  const found = find(".");
  chmodSync(join(home, "locked"), 0o700);
  expect(found).toMatchObject({ files: ["z.md"], skipped: { locked: "permission was denied" } });
});

it("refuses a path that does not exist", () => {
  expect(() => tree(named("a.md")).find("a.md", "b.md")).toThrow(/no file or folder .*b\.md/);
});
