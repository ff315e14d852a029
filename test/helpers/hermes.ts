import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { bin, cleanEnv, projectRoot, scratchMachine } from "./scratch.ts";

const venv = resolve(projectRoot, process.env.WAYMARK_TEST_HERMES ?? ".cache/hermes-venv");

/** A program in Hermes's virtual environment. */
export function hermesProgram(name) {
  if (existsSync(join(venv, "bin", "hermes"))) return join(venv, "bin", name);
  throw new Error(
    `Hermes is not in ${venv}. Set WAYMARK_TEST_HERMES to its virtual environment, or make one:\n` +
      `  python3 -m venv ${venv} && ${venv}/bin/pip install 'hermes-agent[mcp]==0.19.0'`,
  );
}

/** What puts a command in a network namespace that has only loopback; empty where the system has none to give. */
function isolation() {
  const prefix = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  return spawnSync(prefix[0], [...prefix.slice(1), "true"]).status === 0 ? prefix : [];
}

/** A scratch machine where Hermes talks to a scripted model. Run one command at a time, and `dispose` of it. */
export async function hermesMachine() {
  const hermes = hermesProgram("hermes");
  const machine = scratchMachine();
  const server = join(projectRoot, "test", "hermes", "sandbox.mjs");
  const [file, ...args] = [...isolation(), process.execPath, server];
  const sandbox = spawn(file, args, { env: machine.env, stdio: ["ignore", "inherit", "inherit", "ipc"] });
  const [{ url }] = await once(sandbox, "message");
  // Without a namespace these keep everything off the network: the model's server refuses to tunnel.
  const offline = { HTTPS_PROXY: new URL(url).origin, NO_PROXY: "127.0.0.1", HF_ENDPOINT: url };

  const config = `# A comment that must survive.
model: {provider: custom, default: mock-model, base_url: "${url}", api_key: test, context_length: 128000}
security: {tirith_enabled: false, allow_lazy_installs: false}
agent: {verify_on_stop: false, environment_probe: false}
`;
  const configPath = machine.write(".hermes/config.yaml", config);

  /** `steps` are the model's replies in order: a text, or `{tool, arguments}`. */
  async function run(file, args, { env = {}, steps = [] } = {}) {
    const options = { cwd: machine.home, env: cleanEnv(machine.home, { ...offline, ...env }) };
    sandbox.send({ file, args, options, steps });
    const [result] = await once(sandbox, "message");
    if (result.code !== 0)
      throw new Error(`${args[0]} exited ${result.code}: ${result.stdout}${result.stderr}`);
    return result;
  }

  const waymark = async (...args) =>
    JSON.parse((await run(process.execPath, [bin, ...args, "--json"])).stdout);

  return {
    home: machine.home,
    waymarkHome: machine.waymarkHome,
    write: machine.write,
    modelUrl: url,
    config,
    configPath,
    run,
    waymark,
    /** Hermes gets a service's bare PATH. */
    hermes: (args, options = {}) =>
      run(hermes, args, { ...options, env: { PATH: "/usr/bin:/bin", ...options.env } }),
    async dispose() {
      try {
        await waymark("stop");
      } finally {
        sandbox.disconnect();
        // Not `machine.dispose`: outside the namespace, the port in daemon.json is not the daemon's.
        rmSync(machine.home, { recursive: true, force: true, maxRetries: 3 });
      }
    },
  };
}
