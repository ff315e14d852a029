// Runs the install tests. They give npm a scratch HOME, so its way to the registry is read here and handed over.
// With --all they also install from a git URL, and on the Node 24 in the folder WAYMARK_TEST_NODE24.
import { execSync, spawnSync } from "node:child_process";

const handedOver = ["registry", "nodedir", "cafile", "cache", "proxy", "https-proxy"];

const npmConfig = Object.fromEntries(
  handedOver
    .map((key) => [key, execSync(`npm config get ${key} --loglevel=error`, { encoding: "utf8" }).trim()])
    .filter(([, value]) => !["", "null", "undefined"].includes(value)),
);

const args = process.argv.slice(2);
const env = {
  ...process.env,
  WAYMARK_TEST_NPM_CONFIG: JSON.stringify(npmConfig),
  ...(args.includes("--all") && { WAYMARK_TEST_INSTALL: "all" }),
};
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project", "package"];
const rest = args.filter((arg) => arg !== "--all");
process.exitCode = spawnSync(process.execPath, [...vitest, ...rest], { env, stdio: "inherit" }).status ?? 1;
