import { afterAll, beforeAll } from "vitest";
import { createApp } from "../../src/app.ts";
import { loadConfig } from "../../src/config/index.ts";
import { createClient } from "./client.ts";
import { isolatedSettings } from "./settings.ts";

/**
 * The real app on a free port, with an empty database: `{url, thread(), request, json, restart, close}`.
 * `database` is "embedded" or "server"; the default is the server when TEST_DATABASE_URL is set.
 */
export async function startApp(settings = {}, { database } = {}) {
  const isolated = await isolatedSettings(database);
  let app;
  const handle = {
    ...createClient(() => handle.url),
    /** Stops and starts on the same data and port, with any changed settings. */
    async restart(changed = {}) {
      await app?.close();
      handle.env = { ...isolated.env, ...settings, ...changed };
      app = await createApp(loadConfig(handle.env, isolated.env.DATA_DIR));
      handle.services = app.services;
      handle.url = await app.listen(undefined, handle.url ? Number(new URL(handle.url).port) : 0);
    },
    async close() {
      await app?.close();
      await isolated.remove();
    },
  };
  await handle.restart().catch(async (error) => {
    await handle.close();
    throw error;
  });
  return handle;
}

/** One app for a whole file or `describe`. `settings` may be a function, run after earlier hooks. */
export function useApp(settings = {}, options = {}) {
  let app;
  beforeAll(async () => {
    app = await startApp(typeof settings === "function" ? await settings() : settings, options);
  });
  afterAll(() => app?.close());
  return new Proxy({}, { get: (_target, name) => app?.[name] });
}
