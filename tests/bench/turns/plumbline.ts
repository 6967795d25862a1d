import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { startCluster } from "../../support/cluster.ts";
import { startProcess } from "../../support/process.ts";
import { childrenOf } from "../../support/runaways.ts";
import { isolatedSettings } from "../../support/settings.ts";

/** A server on a Postgres of its own, which syncs every commit to disk. */
export async function startPlumbline({ model, places, command }, settings = {}) {
  const [cluster, isolated] = await Promise.all([startCluster(), isolatedSettings("none")]);
  const remove = () => Promise.all([cluster.remove(), isolated.remove()]);
  const server = await startProcess(
    {
      ...isolated.env,
      DATABASE_URL: cluster.url,
      OVERTURE_PLACES: places,
      PROVIDER_MODEL: "openai:scripted",
      PROVIDER_BASE_URL: model.url,
      ...settings,
    },
    { command },
  ).catch((error) => remove().then(() => Promise.reject(error)));

  async function query(sql, parameters) {
    const client = new pg.Client(cluster.url);
    await client.connect();
    return (await client.query(sql, parameters).finally(() => client.end())).rows;
  }
  const [{ data_directory }] = await query("SHOW data_directory");
  const postmaster = Number.parseInt(readFileSync(join(data_directory, "postmaster.pid")), 10);
  const backends = () =>
    readFileSync(`/proc/${postmaster}/task/${postmaster}/children`, "utf8").match(/\d+/g);

  async function stop() {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    await server.stop();
    await remove();
  }
  // Postgres leaves our process group, so Ctrl+C would not reach it.
  const interrupt = () => stop().finally(() => process.exit(130));
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);

  return {
    ...server,
    query,
    pids: () => [
      server.pid,
      ...childrenOf(server.pid).map(({ pid }) => pid),
      postmaster,
      ...backends(),
    ],
    stop,
  };
}
