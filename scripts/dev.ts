// The page reloads in place through Vite, which passes every other request to a server that restarts.
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { createServer } from "vite";
import { loadConfig, readEnvironment } from "../src/config/index.ts";
import "./copy-reference.ts";

const { PORT } = loadConfig(readEnvironment());
const serverPort = PORT + 1;
const tsx = fileURLToPath(import.meta.resolve("tsx/cli"));

const server = spawn(
  process.execPath,
  [tsx, "watch", "--include=prompts", "src/cli/main.ts", "serve"],
  {
    env: {
      ...process.env,
      HOST: "127.0.0.1",
      PORT: String(serverPort),
      SHUTDOWN_GRACE_SECONDS: "0",
    },
    stdio: ["ignore", "inherit", "inherit"],
  },
);
process.on("exit", () => server.kill());

const SERVER_PATHS =
  "^/(api/|auth/|s/|runs|threads|views/[^/]+/[^/.]+$|health|metrics|docs|openapi|(.+/)?mcp)";
const vite = await createServer({
  server: {
    host: "127.0.0.1",
    port: PORT,
    strictPort: true,
    proxy: { [SERVER_PATHS]: { target: `http://127.0.0.1:${serverPort}` } },
  },
});
await vite.listen();
console.log(`The page, which reloads as you edit, is at http://127.0.0.1:${PORT}`);
