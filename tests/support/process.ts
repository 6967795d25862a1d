import { spawn } from "node:child_process";
import { once } from "node:events";
import { packagePath } from "../../src/base/package.ts";
import { createClient } from "./client.ts";

/** An npm script has just built the package; run by hand, the source may be newer. */
const BUILT = /^(test|test:e2e|bench|soak|eval)$/.test(process.env.npm_lifecycle_event ?? "");

/** A test's processes take the WebAssembly flags of vitest.config.ts. A benchmark's have none. */
const NODE_FLAGS = process.execArgv.filter((flag) => flag.includes("wasm"));

export const plumbline = BUILT
  ? [process.execPath, ...NODE_FLAGS, packagePath("dist/cli/main.js")]
  : [
      process.execPath,
      ...NODE_FLAGS,
      "--import",
      packagePath("node_modules/tsx/dist/loader.mjs"),
      packagePath("src/cli/main.ts"),
    ];

/** Runs in DATA_DIR unless told otherwise, so that a developer's own `.env` is not read. */
function launch(args, env, { command = plumbline, cwd = env.DATA_DIR } = {}) {
  const child = spawn(command[0], [...command.slice(1), ...args], {
    env: { PATH: process.env.PATH, ...env },
    cwd,
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  return { child, output, exited: once(child, "close").then(([code]) => ({ code, ...output })) };
}

/** Runs the executable to its end: `{code, stdout, stderr}`. */
export function runCommand(args, env, { input, ...options } = {}) {
  const { child, exited } = launch(args, env, options);
  child.stdin.end(input);
  return exited;
}

/** `plumbline serve` as a process of its own, with a client for it. */
export async function startProcess(env, options) {
  const { child, output, exited } = launch(["serve"], env, options);
  const url = await new Promise((resolve, reject) => {
    child.stdout.on("data", () => {
      const found = output.stdout.match(/is at (\S+)\n/);
      if (found) resolve(found[1]);
    });
    exited.then(({ stderr }) => reject(new Error(`The server did not start: ${stderr}`)));
  });
  return {
    ...createClient(url),
    url,
    output,
    pid: child.pid,
    stop(signal = "SIGKILL") {
      child.kill(signal);
      return exited;
    },
  };
}
