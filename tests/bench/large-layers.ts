// Pans and scrolls a million points and 100,000 polygons, against fetching each as GeoJSON,
// and compares a query in a kept box with one that must open a box first.
// Run: npx tsx tests/bench/large-layers.ts
import { createApp } from "../../src/app.ts";
import { loadConfig } from "../../src/config/index.ts";
import { createClient } from "../support/client.ts";
import { extensionDir } from "../support/needs.ts";
import { createStorage } from "../support/storage.ts";

const LAYERS = {
  "1,000,000 points": `SELECT range AS id, hash(range) % 100 AS v,
    ST_Point(-120 + 45 * (range * 0.754877 % 1), 28 + 20 * (range * 0.5698403 % 1)) AS geometry FROM range(1000000)`,
  "100,000 polygons": `SELECT range AS id, hash(range) % 100 AS v,
    ST_Buffer(ST_Transform(ST_Point(-120 + range % 400 * 0.1, 28 + range // 400 * 0.08), 'EPSG:4326', 'EPSG:4326'), 0.04) AS geometry FROM range(100000)`,
};

const storage = await createStorage();
const settings = { OFFLINE: "1", LOG_LEVEL: "error", DUCKDB_EXTENSION_DIR: extensionDir };
const app = await createApp(loadConfig({ ...settings, ...storage.env }));
const client = createClient(await app.listen("127.0.0.1", 0));
const thread = client.thread();

/** Processor time is shown too, as it says more than the clock on a busy machine. */
async function measure(label, work) {
  const [start, used] = [performance.now(), process.cpuUsage()];
  const bytes = await work();
  const { user, system } = process.cpuUsage(used);
  const size = typeof bytes === "number" ? `, ${Math.round(bytes / 1000)} kB` : "";
  console.log(
    `${label}: ${Math.round(performance.now() - start)} ms, ${Math.round((user + system) / 1000)} ms of CPU${size}`,
  );
}

async function fetchBytes(path, init) {
  const response = await client.request(path, init);
  if (!response.ok) throw new Error(await response.text());
  return (await response.arrayBuffer()).byteLength;
}

await thread.call("create_card");
await measure("First query", () => thread.call("query", { sql: "SELECT 1" }));
await measure("Next query", () => thread.call("query", { sql: "SELECT 2" }));

for (const [label, sql] of Object.entries(LAYERS)) {
  console.log(`\n${label}`);
  const path = `${thread.path}/values/${(await thread.call("query", { sql })).stored.rows}`;
  const tileAt = (z) =>
    `${path}/tiles/${z}/${Math.floor(0.22 * 2 ** z)}/${Math.floor(0.38 * 2 ** z)}?field=v`;
  await measure("  GeoJSON", () => fetchBytes(`${path}/features?field=v`));
  await measure("  Index and first tile", () => fetchBytes(tileAt(0)));
  for (const z of [2, 4, 5, 6, 8, 12])
    await measure(`  Tile at zoom ${z}`, () => fetchBytes(tileAt(z)));
  await measure("  The same tile again", () => fetchBytes(tileAt(4)));
  for (const json of [
    { offset: 90_000 },
    { offset: 90_000, sort: [{ column: "v" }] },
    { search: "4242" },
  ]) {
    await measure(`  Rows ${JSON.stringify(json)}`, () => fetchBytes(`${path}/rows`, { json }));
  }
}
await app.close();
await storage.remove();
