import { execFileSync, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import pRetry from "p-retry";
import { createClient } from "../../support/client.ts";
import { freePort } from "../../support/cluster.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const PREFIX = join(tmpdir(), "plumbline-bench-runtime");
const PYTHON = join(PREFIX, "bin", "python");
const PACKAGES =
  "mcp-toolsets-runtime[api]==0.12.0 langchain-openai duckdb pyproj shapely uvloop httptools";

function install() {
  const run = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", 2, 2] });
  if (!existsSync(PYTHON))
    run("micromamba", "create", "-y", "-p", PREFIX, "-c", "conda-forge", "python=3.12", "pip");
  if (!existsSync(join(PREFIX, "bin", "mcp-serve")))
    run(PYTHON, "-m", "pip", "install", "--quiet", ...PACKAGES.split(" "));
}

/** The two processes of mcp-toolsets-runtime: a toolset server, and the agent, with threads in memory. */
export async function startBaseline({ model, places }) {
  install();
  const [toolsUrl, agentUrl] = [await freePort(), await freePort()].map(
    (port) => new URL(`http://127.0.0.1:${port}`),
  );
  const env = {
    PATH: process.env.PATH,
    PYTHONDONTWRITEBYTECODE: "1",
    OVERTURE_PLACES: places,
    MCP_URL: `${toolsUrl}mcp`,
    PROVIDER_MODEL: "openai:scripted",
    PROVIDER_API_KEY: "none",
    OPENAI_BASE_URL: model.url,
  };
  const children = [];
  const stop = () => {
    for (const child of children) child.kill("SIGKILL");
  };
  async function serve(args, health) {
    children.push(spawn(PYTHON, args, { env, cwd: HERE, stdio: ["ignore", 2, 2] }));
    await pRetry(() => createClient(health).json(""), {
      retries: 240,
      factor: 1,
      minTimeout: 250,
    });
  }
  try {
    await serve(["baseline_server.py", toolsUrl.port], `${toolsUrl}health`);
    await serve(
      ["-m", "uvicorn", "mcp_agent_api.app:app", "--port", agentUrl.port, "--log-level", "warning"],
      `${agentUrl}health/readiness`,
    );
  } catch (error) {
    stop();
    throw error;
  }
  return { ...createClient(agentUrl.origin), pids: () => children.map(({ pid }) => pid), stop };
}
