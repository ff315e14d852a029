import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { agentTools } from "../../src/contract/tools.ts";
import { version } from "../../src/core/package.ts";
import { projectRoot } from "../helpers/scratch.ts";

const plugin = join(projectRoot, "hermes", "waymark");

/** Hermes may use a local model server, which compiles each schema to a grammar. The daemon checks these anyway. */
function dropTextRules({ jsonSchema }) {
  delete jsonSchema.pattern;
  delete jsonSchema.maxLength;
}

// To rewrite the file: npx vitest run --project default test/install/hermes-plugin-files --update
it("ships the contract's tools in tools.json", async () => {
  const tools = Object.entries(agentTools).map(([name, { description, input }]) => {
    const { $schema: _, ...parameters } = z.toJSONSchema(input, { io: "input", override: dropTextRules });
    return { name: `waymark_${name}`, description, parameters };
  });
  await expect(`${JSON.stringify(tools, null, 2)}\n`).toMatchFileSnapshot(join(plugin, "tools.json"));
});

it("gives the plugin the package's version", () => {
  expect(parse(readFileSync(join(plugin, "plugin.yaml"), "utf8"))).toMatchObject({
    name: "waymark",
    version,
  });
});

it("takes the same platforms for the owner's as the reader does", () => {
  const listAfter = (name, file) =>
    new RegExp(`${name} = [^"]*(".*")`)
      .exec(readFileSync(join(projectRoot, file), "utf8"))[1]
      .split(", ")
      .sort();
  expect(listAfter("OWNER_PLATFORMS", "hermes/waymark/host.py")).toEqual(
    listAfter("localSources", "src/readers/agents/hermes.ts"),
  );
});
