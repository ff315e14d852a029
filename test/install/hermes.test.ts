import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { checkHermes, planHermesInstall, planHermesUninstall } from "../../src/install/hermes/install.ts";
import { bin, filesUnder, scratch } from "../helpers/scratch.ts";

const original = "# mine\nmodel:\n  default: some-model\nmemory:\n  provider: honcho # for now\n";
const wired = original.replace("honcho", "waymark");
const snapshot = (dir) =>
  Object.fromEntries(filesUnder(dir).map((file) => [file, readFileSync(file, "hex")]));

function hermes(content = original, env = {}) {
  const machine = scratch(env);
  const config = machine.write(".hermes/config.yaml", content);
  return { ...machine, config, plugin: join(machine.home, ".hermes/plugins/waymark") };
}

describe("installing", () => {
  it("plans without changing anything, and names the provider that it replaces", () => {
    const { host, home } = hermes();
    const before = snapshot(home);
    const plan = planHermesInstall(host);
    expect(plan).toMatchObject({ hermesHome: join(home, ".hermes"), replacesProvider: "honcho", notes: [] });
    expect(plan.changes).toHaveLength(2);
    expect(snapshot(home)).toEqual(before);
  });

  it("wires the plugin by absolute paths, backs up, and changes nothing more the second time", () => {
    const { host, home, config, plugin } = hermes(original, { WAYMARK_HOME: "~/store" });
    planHermesInstall(host).apply();
    expect(readFileSync(config, "utf8")).toBe(wired);
    expect(readFileSync(`${config}.waymark-backup`, "utf8")).toBe(original);
    const wiring = JSON.parse(readFileSync(join(plugin, "wiring.json"), "utf8"));
    expect(wiring).toEqual({ node: process.execPath, cli: bin, home: join(home, "store") });
    const once = snapshot(home);
    const again = planHermesInstall(host);
    again.apply();
    expect(again).toMatchObject({ changes: [], replacesProvider: undefined });
    expect(snapshot(home)).toEqual(once);
  });

  it.each([
    ["UTF-8 with a BOM and CRLF", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
    ["UTF-16LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ])("keeps %s", (name, save) => {
    const { host, home, config } = hermes(save(original));
    const before = snapshot(home);
    const plan = planHermesInstall(host);
    plan.apply();
    expect(readFileSync(config)).toEqual(save(wired));
    expect(plan.notes.join().includes("Hermes cannot read")).toBe(name.includes("16"));
    planHermesUninstall(host).apply();
    expect(snapshot(home)).toEqual(before);
  });

  it("writes through a symbolic link, and keeps the file's mode", () => {
    const { host, config, write } = hermes();
    const target = write("dotfiles/hermes.yaml", original);
    chmodSync(target, 0o664);
    rmSync(config);
    symlinkSync("../dotfiles/hermes.yaml", config);
    planHermesInstall(host).apply();
    expect(lstatSync(config).isSymbolicLink()).toBe(true);
    expect(readFileSync(target, "utf8")).toBe(wired);
    expect(statSync(target).mode & 0o777).toBe(0o664);
  });

  it.each([
    ["broken YAML", "memory: [\n"],
    ["bytes that are not Unicode", Buffer.from("# caf\xe9\n", "latin1")],
    ["a huge file", "#".repeat(3 << 20)],
  ])("names a config with %s, and leaves it alone", (_, content) => {
    const { host, config } = hermes(content);
    const refusal = expect.objectContaining({ code: "bad_config", message: expect.stringContaining(config) });
    expect(() => planHermesInstall(host)).toThrow(refusal);
    expect(() => planHermesUninstall(host)).toThrow(refusal);
    expect(checkHermes(host)).toMatchObject([{ status: "warning" }]);
  });

  it("refuses an unknown mode, another plugin of its name, and a config edited since the plan", () => {
    const { host, config, write } = hermes();
    expect(() => planHermesInstall(host, { mode: "mcp" })).toThrow(/mode "mcp"/);
    const plan = planHermesInstall(host);
    appendFileSync(config, "late: edit\n");
    expect(plan.apply).toThrow(/has just been changed/);
    write(".hermes/plugins/waymark/__init__.py", "# someone else's");
    expect(() => planHermesInstall(host)).toThrow(/another plugin/);
  });

  it("follows HERMES_HOME and active_profile, and names the other profiles", () => {
    const { host, home, write } = scratch({ HERMES_HOME: "~/h" });
    for (const name of ["work", "play"]) mkdirSync(join(home, "h/profiles", name), { recursive: true });
    write("h/active_profile", "work\r\n");
    const plan = planHermesInstall(host);
    expect(plan.hermesHome).toBe(join(home, "h/profiles/work"));
    expect(plan.notes).toEqual([expect.stringContaining("default"), expect.stringContaining("play")]);
    const play = { ...host, env: { HERMES_HOME: "~/h/profiles/play" } };
    expect(planHermesInstall(play).hermesHome).toBe(join(home, "h/profiles/play"));
    write("h/active_profile", "../gone");
    expect(() => planHermesInstall(host)).toThrow(/profile that does not exist/);
  });

  it("drops an older release's files, and still knows the provider that it first replaced", () => {
    const { host, config, plugin } = hermes();
    planHermesInstall(host).apply();
    const receipt = JSON.parse(readFileSync(join(plugin, "receipt.json"), "utf8"));
    writeFileSync(
      join(plugin, "receipt.json"),
      JSON.stringify({ ...receipt, files: [...receipt.files, "old.py"] }),
    );
    writeFileSync(join(plugin, "old.py"), "");
    planHermesInstall(host).apply();
    expect(existsSync(join(plugin, "old.py"))).toBe(false);
    planHermesUninstall(host).apply();
    expect(readFileSync(config, "utf8")).toBe(original);
  });
});

describe("uninstalling", () => {
  it("leaves nothing where Hermes had no home", () => {
    const { host, home } = scratch();
    const plan = planHermesInstall(host);
    expect(plan.notes).toEqual([expect.stringContaining("no home")]);
    plan.apply();
    planHermesUninstall(host).apply();
    expect(readdirSync(home)).toEqual([]);
    expect(planHermesUninstall(host).changes).toEqual([]);
  });

  it("keeps the user's edits and files", () => {
    const { host, config, plugin, write } = hermes();
    planHermesInstall(host).apply();
    appendFileSync(config, "theme: dark\n");
    write(".hermes/plugins/waymark/notes.txt", "mine");
    write(".hermes/plugins/waymark/__pycache__/client.pyc", "");
    planHermesUninstall(host).apply();
    expect(readFileSync(config, "utf8")).toBe(`${original}theme: dark\n`);
    expect(readdirSync(plugin)).toEqual(["notes.txt"]);
  });

  it("keeps a provider that the user has chosen since", () => {
    const { host, config, plugin } = hermes();
    planHermesInstall(host).apply();
    writeFileSync(config, "memory: {provider: mem0}\n");
    planHermesUninstall(host).apply();
    expect(readFileSync(config, "utf8")).toBe("memory: {provider: mem0}\n");
    expect(existsSync(plugin)).toBe(false);
  });
});

describe("checking", () => {
  it("is at most a warning before installing, and ok after", () => {
    expect(checkHermes(scratch().host)).toMatchObject([{ status: "ok" }]);
    const { host } = hermes();
    expect(checkHermes(host)).toMatchObject([{ status: "warning" }]);
    planHermesInstall(host).apply();
    expect(checkHermes(host)).toMatchObject([{ status: "ok" }]);
    expect(checkHermes({ ...host, env: { WAYMARK_HOME: "~/other" } })).toMatchObject([{ status: "warning" }]);
  });

  it.each([
    ["client.py", "# damaged"],
    ["wiring.json", "{"],
    ["wiring.json", JSON.stringify({ node: "/gone/node", cli: bin, home: "/gone" })],
  ])("finds a broken %s, which its remedy mends", (name, content) => {
    const { host, plugin } = hermes();
    planHermesInstall(host).apply();
    writeFileSync(join(plugin, name), content);
    expect(checkHermes(host)).toMatchObject([
      { status: "error", hint: expect.stringContaining("install hermes") },
    ]);
    planHermesInstall(host).apply();
    expect(checkHermes(host)).toMatchObject([{ status: "ok" }]);
  });
});
