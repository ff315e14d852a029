import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { scratch } from "../helpers/scratch.ts";

it("shows each value with its origin, as it is set and unset", async () => {
  const { json } = scratch({ WAYMARK_DATASET: "work" });
  await json(["config", "set", "idle-minutes", "5"]);
  expect((await json(["config"])).settings).toEqual(
    expect.arrayContaining([
      { name: "dataset", value: "work", origin: "environment" },
      { name: "idleMinutes", value: 5, origin: "file" },
      { name: "watch", value: true, origin: "default" },
    ]),
  );
  await json(["config", "unset", "idleMinutes"]);
  expect((await json(["config"])).settings).toContainEqual({
    name: "idleMinutes",
    value: 30,
    origin: "default",
  });
});

it("never prints a secret", async () => {
  const { cli, waymarkHome } = scratch({ HF_ENDPOINT: "https://me:hunter2@hub.invalid" });
  const runs = [
    await cli(["config", "set", "apiKey", "-"], { input: "hunter2\n" }),
    await cli(["config"]),
    await cli(["config", "--json"]),
  ];
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(JSON.stringify(runs)).not.toContain("hunter2");
  expect(JSON.parse(readFileSync(`${waymarkHome}/settings.json`, "utf8"))).toEqual({ apiKey: "hunter2" });
});

it("refuses an unknown name or a wrong value, and says when a variable wins", async () => {
  const { cli } = scratch({ WAYMARK_WATCH: "true" });
  expect((await cli(["config", "set", "colour", "red"])).stderr).toMatch(
    /no setting colour.*\n.*idleMinutes/,
  );
  expect((await cli(["config", "set", "idleMinutes", "soon"])).stderr).toContain("a number above zero");
  expect((await cli(["config", "set", "watch", "off"])).stderr).toContain("WAYMARK_WATCH is set");
});

it("mends a file that holds several faults", async () => {
  const { json, write } = scratch();
  const file = write(".waymark/settings.json", '{"watch": "maybe", "idleMinutes": -1, "wach": true}');
  await json(["config", "set", "watch", "false"]);
  await json(["config", "unset", "idleMinutes"]);
  await json(["config", "unset", "wach"]);
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ watch: false });
});
