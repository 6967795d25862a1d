import { startLoopback } from "./loopback.ts";
import { extensionDir } from "./needs.ts";
import { createStorage } from "./storage.ts";

/** The settings of a server that reaches nothing the test did not start. */
export async function isolatedSettings(database) {
  const [storage, noOllama] = await Promise.all([
    createStorage(database),
    startLoopback(() => Response.json({ models: [] })),
  ]);
  return {
    env: {
      OFFLINE: "1",
      PORT: "0",
      LOG_LEVEL: "error",
      PATH: process.env.PATH,
      DUCKDB_EXTENSION_DIR: extensionDir,
      OLLAMA_BASE_URL: noOllama.url,
      ...storage.env,
    },
    remove: () => Promise.all([storage.remove(), noOllama.close()]),
  };
}
