import { readFileSync, writeFileSync } from "node:fs";
import pg from "pg";
import { startCluster } from "./cluster.ts";

export const READER_PASSWORD = "open-sesame-4471";

/**
 * PostGIS on a cluster of its own, filled by `script`. It is kept out of the search path, as on hosted
 * databases. `readerUrl` is of a role that has a password, and only what the script grants it.
 */
export async function startPostgis(script) {
  const cluster = await startCluster();
  const owner = new pg.Client(cluster.url);
  const remove = () => owner.end().finally(cluster.remove);
  try {
    await owner.connect();
    const { rows } = await owner.query("SHOW hba_file");
    const rules = readFileSync(rows[0].hba_file, "utf8");
    writeFileSync(rows[0].hba_file, `host all reader 127.0.0.1/32 scram-sha-256\n${rules}`);
    await owner.query(`
      SELECT pg_reload_conf();
      SET synchronous_commit = off;
      CREATE ROLE reader LOGIN PASSWORD '${READER_PASSWORD}';
      CREATE SCHEMA gis; CREATE EXTENSION postgis SCHEMA gis; GRANT USAGE ON SCHEMA gis TO reader;
      SET search_path = public, gis;`);
    await owner.query(script);
  } catch (error) {
    await remove();
    throw error;
  }
  return {
    ownerUrl: cluster.url,
    readerUrl: cluster.url.replace("postgres@", `reader:${READER_PASSWORD}@`),
    /** Runs SQL as the superuser, and gives its rows. */
    sql: async (text, values) => (await owner.query(text, values)).rows,
    remove,
  };
}
