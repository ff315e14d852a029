import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadSettings, saveSettings } from "../../src/core/settings.ts";
import { auxiliaryOffers } from "../../src/install/hermes/auxiliary.ts";
import { http, providers, scriptedLlm } from "../helpers/llm.ts";
import { filesHolding, offline, reopen } from "../helpers/memory.ts";
import { scratch } from "../helpers/scratch.ts";

const key = "plainwords-that-unlock";
const works = ({ data }) => (data.test ? { ok: true } : { answer: "" });
const entry = (url, more = `api_key: ${key}`) =>
  `auxiliary:\n  transient_retries: 2\n  compression:\n    base_url: ${url}\n    model: small\n    ${more}\n`;

async function prepared(script = works, env = {}) {
  const machine = scratch({ ...offline, ...env });
  const setup = (...flags) => machine.cli(["llm", "setup", ...flags]);
  return { server: await scriptedLlm(script), machine, setup };
}

describe("llm setup", () => {
  it.each(providers)("tests %s, says what goes where, and saves only the key's name", async (provider) => {
    const { server, machine, setup } = await prepared(works, { MY_KEY: key });
    const flags = [
      "--provider",
      provider,
      "--url",
      server.url,
      "--model",
      "small",
      "--key-variable",
      "MY_KEY",
    ];
    const { code, stdout } = await setup(...flags, "--yes");
    expect(code).toBe(0);
    expect(stdout).toContain(`small at ${server.url}`);
    expect(server.requests).toMatchObject([{ key, data: { test: true } }]);
    expect(loadSettings(machine.host).llmKey).toEqual({ url: server.url, variable: "MY_KEY" });
    expect(filesHolding(machine.waymarkHome, key)).toEqual([]);
  });

  it("changes nothing without --yes, after a failed test, or given a key where none belongs", async () => {
    const { server, machine, setup } = await prepared(() => http({ status: 401 }));
    const flags = ["--url", server.url, "--model", "small"];
    const results = await Promise.all([
      setup(...flags),
      setup(...flags, "--yes"),
      setup(...flags, "--yes", "--key-variable", key),
      setup("--url", `${server.url}?key=${key}`, "--model", "small", "--yes"),
    ]);
    expect(results.map(({ code }) => code)).toEqual([1, 1, 1, 1]);
    expect(results[1].stderr).toMatch(/test call failed.*401/);
    expect(JSON.stringify(results)).not.toContain(key);
    expect(server.requests).toHaveLength(1);
    expect(existsSync(join(machine.waymarkHome, "settings.json"))).toBe(false);
  });

  it("offers Hermes's endpoint, and uses its key only with consent", async () => {
    const { server, machine, setup } = await prepared();
    machine.write(".hermes/config.yaml", entry(server.url));
    expect((await setup("--yes")).stderr).toContain(`--from-hermes compression gives small at ${server.url}`);
    await setup("--from-hermes", "--yes");
    await setup("--from-hermes", "--use-hermes-key", "--yes");
    expect(server.requests.map((request) => request.key)).toEqual([undefined, key]);

    const memory = await reopen(machine);
    machine.write(".hermes/config.yaml", entry(server.url, "api_key: a-rotated-key"));
    await memory.ask({ question: "anything" });
    expect(server.requests[2].key).toBe("a-rotated-key");

    machine.write(".hermes/config.yaml", entry("http://127.0.0.1:1/v1", "api_key: another-hosts-key"));
    expect((await memory.ask({ question: "anything" })).degraded.join()).toMatch(/no longer has a key/);
    expect(server.requests).toHaveLength(3);
    expect(filesHolding(machine.waymarkHome, key, "a-rotated-key", "another-hosts-key")).toEqual([]);
  });

  it("drops the old key for a new address, and is undone by llm off", async () => {
    const { server, machine, setup } = await prepared();
    const file = machine.write("keys.env", `export MY_KEY="${key}"\r\n`);
    await setup("--url", server.url, "--model", "a", "--key-variable", "MY_KEY", "--key-file", file, "--yes");
    const other = await scriptedLlm(works);
    await setup("--url", other.url, "--model", "b", "--yes");
    expect([server.requests[0].key, other.requests[0].key]).toEqual([key, undefined]);

    const memory = await reopen(machine);
    expect((await memory.status()).llm).toMatchObject({ url: other.url, model: "b" });
    await machine.json(["llm", "off"]);
    expect((await memory.status()).llm).toBeUndefined();
  });

  it("is not implied by any key or by Hermes's settings", async () => {
    const { server, machine } = await prepared(works, { OPENAI_API_KEY: key, ANTHROPIC_API_KEY: key });
    machine.write(".hermes/config.yaml", entry(server.url));
    const memory = await reopen(machine);
    expect((await memory.ask({ question: "anything" })).degraded.join()).toMatch(/No LLM is set up/);
    expect(server.requests).toEqual([]);
    expect(() => saveSettings(machine.host, { llmKey: key })).toThrow(/never the key itself/);
  });
});

describe("Hermes's auxiliary settings", () => {
  const url = "http://127.0.0.1:1/v1";
  const offers = (config, env = `OPENAI_API_KEY=${key}\nOPENROUTER_API_KEY=${key}\nOWN=${key}\n`) => {
    const machine = scratch();
    machine.write(".hermes/config.yaml", config);
    machine.write(".hermes/.env", env);
    return auxiliaryOffers(machine.host);
  };

  it("give a named provider's address and key, and nothing for auto", () => {
    const found = offers(
      "auxiliary:\n  vision: {provider: anthropic, model: auto}\n  mcp: {provider: auto}\n  compression: {provider: OpenRouter, model: m}\n",
    );
    expect(found).toMatchObject([
      { task: "compression", url: "https://openrouter.ai/api/v1", key: { place: /OPENROUTER_API_KEY in/ } },
      { task: "vision", provider: "anthropic", model: undefined, key: undefined },
    ]);
    expect(JSON.stringify(found)).not.toContain(key);
  });

  it("never lend a provider's key to another address", () => {
    expect(offers(entry(url, "provider: openai"))).toMatchObject([{ url, key: undefined }]);
  });

  it.each([
    ["a byte order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["a line of spaces and bare CR", (text) => `  \r${text.replaceAll("\n", "\r")}`],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("are read with %s", (_, saved) => {
    for (const more of ["key_env: OWN", `api_key: \${OWN}`])
      expect(offers(saved(entry(url, more)), saved(`OWN=${key}\n`))[0].key.reference.url).toBe(url);
  });

  it("are not quoted when they are broken", () => {
    expect(() => offers(entry(url, `api_key: [${key}`))).toThrow(/config.yaml is not valid YAML.$/);
  });
});
