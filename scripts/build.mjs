// Compiles src/ into dist/. npm runs this as `prepare`, after `npm ci` and for an install from git.
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const compiler = "node_modules/typescript/bin/tsc";

if (!existsSync(compiler)) {
  console.error("Waymark cannot be built without its development dependencies. Run `npm ci` first.");
  process.exit(1);
}

process.exitCode = spawnSync(process.execPath, [compiler], { stdio: "inherit" }).status ?? 1;

// tsc writes plain files, and npm marks only the programs of the packages that it installs.
for (const program of Object.values(JSON.parse(readFileSync("package.json", "utf8")).bin)) {
  if (existsSync(program)) chmodSync(program, 0o755);
}
