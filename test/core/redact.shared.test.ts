import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { redact } from "../../src/core/redact/redact.ts";

const shared = fileURLToPath(new URL("../../../shared", import.meta.url));

function filesUnder(folder: string) {
  return readdirSync(join(shared, folder), { recursive: true, encoding: "utf8" })
    .map((name) => join(shared, folder, name))
    .filter((path) => statSync(path).isFile());
}

it("removes the planted secrets from the agents' own files", () => {
  const files = filesUnder("transcripts");
  const secrets = files
    .filter((path) => path.endsWith("expected.json"))
    .flatMap((path) =>
      JSON.parse(readFileSync(path, "utf8")).sessions.flatMap((session) => session.secrets ?? []),
    );
  expect(secrets).not.toEqual([]);
  for (const path of files.filter((file) => !file.endsWith("expected.json"))) {
    const text = redact(readFileSync(path, "utf8"));
    expect(
      secrets.filter((secret) => text.includes(secret)),
      path,
    ).toEqual([]);
  }
});

it("leaves nearly all of real history as it was", () => {
  const texts: string[] = [];
  for (const path of filesUnder("datasets/real-history").filter((file) => file.endsWith(".jsonl"))) {
    for (const line of readFileSync(path, "utf8").split("\n").filter(Boolean)) {
      JSON.parse(line, (_key, value) => {
        if (typeof value === "string") texts.push(value);
        return value;
      });
    }
  }
  const changed = texts.filter((text) => redact(text) !== text);
  expect(changed.length / texts.length).toBeLessThan(0.001);
});
