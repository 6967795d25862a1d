// Records what a release stores and serves: `npx tsx tests/upgrades/generate.ts <built checkout>`.
// The server, the client and the scripted model are all that checkout's. 0.1.0 is commit d7fd914.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { brotliCompressSync, constants } from "node:zlib";

const release = resolve(process.argv[2]);
const require = createRequire(join(release, "package.json"));
const support = (name) => import(pathToFileURL(join(release, `tests/support/${name}.ts`)).href);
const [{ startProcess, runCommand }, { startScriptedModel }, { extensionDir }] = await Promise.all(
  ["process", "scripted-model", "needs"].map(support),
);
const out = join(import.meta.dirname, require("./package.json").version);
const save = (name, content) => writeFileSync(join(out, name), content);
const calling = (name, parameters) => ({ calls: [{ name, arguments: parameters }] });

const CLINICS = `name,district,patients,opened,lon,lat
Hôpital Quai,Harbour,1200,2011-03-04,-9.14,38.71
Mill Lane,Harbour,345,2019-11-30,-9.15,38.72
"Ridge, Upper",Hillside,780,2004-07-19,-9.19,38.76
Meadow Road,Meadow,,2022-01-10,-9.10,38.78
`;
// biome-ignore format: a ring to a line
const HARBOUR = [[-9.16, 38.7], [-9.13, 38.7], [-9.13, 38.73], [-9.16, 38.73], [-9.16, 38.7]];

async function work(server, model) {
  const thread = server.thread("clinics");
  await thread.upload("clinics.csv", CLINICS);
  const geojson = { type: "Polygon", coordinates: [HARBOUR] };
  await server.json(`${thread.path}/drawings`, { json: { geojson, title: "The harbour" } });
  await server.json(`${thread.path}/selections`, {
    json: { table: "clinics", rowNumbers: [0, 2] },
  });

  const sql = "SELECT district, sum(patients) AS patients FROM clinics GROUP BY 1 ORDER BY 1";
  const answer = "Harbour has 1,545 patients and Hillside has 780. Meadow has 9,999 patients.";
  model.script(
    calling("query", { sql: "SELECT visitors FROM clinics" }),
    calling("query", { sql, title: "Patients by district" }),
    calling("chart", { sql, title: "Patients" }),
    answer,
    answer,
  );
  await thread.ask("How many patients has each district?");
  await thread.call("show_layer", { layer: "@state:clinics", color_by: "district" });

  model.script(
    calling("query", { sql: "SELECT sum(patients) AS patients FROM selection_1" }),
    "These have 1,980 patients.",
  );
  await thread.ask("And these?", { forwardedProps: { refersTo: ["selection_1", "drawing_1"] } });

  const options = ["Harbour", "Hillside"];
  model.script(calling("ask_user", { question: "Which district?", options }));
  await thread.ask("List the district's clinics");
  return thread;
}

/** Work on built-in outlines, some of which have been redrawn since. */
async function countyWork(server) {
  const thread = server.thread();
  await thread.upload("homes.csv", "fips,homes\n09001,410\n02261,45\n44007,270\n99999,1\n");
  await thread.call("join_table", { table: "@state:homes", boundaries: "us_counties" });
  await thread.upload("sites.csv", "lon,lat\n-72.68,41.76\n-105.5,40.992\n");
  await thread.call("join_table", { table: "@state:sites", boundaries: "us_counties" });
  await thread.call("query", { sql: "SELECT count(*) AS counties FROM us_counties" });
  await thread.call("get_place", { place_name: "Hartford County" });
  const recipe = await (await server.request(`${thread.path}/recipe`)).text();
  await server.request(thread.path, { method: "DELETE" });
  return recipe;
}

/** A download with rows of Overture's, from a server of its own. */
async function placesDownload(env, options) {
  const [{ startFakeOverture }, { worldFiles }] = await Promise.all(
    ["fake-overture", "overture-world"].map(support),
  );
  const fake = await startFakeOverture(await worldFiles());
  const server = await startProcess(
    { ...env, ...fake.env, DATA_DIR: join(env.DATA_DIR, "places") },
    { ...options, cwd: env.DATA_DIR },
  );
  try {
    const thread = server.thread();
    await thread.call("get_place", { place_name: "Springfield, Illinois" });
    await thread.call("places_within_area", { category: "pharmacies", area: "@state:place" });
    await thread.call("get_place", { place_name: "Ferry Building", near: "San Francisco" });
    await thread.call("get_search_area", { place: "@state:place", buffer_km: 0.5 });
    await thread.call("places_within_area", { category: "cafes", area: "@state:search_area" });
    return Buffer.from(await (await server.request(`${thread.path}/bundle`)).arrayBuffer());
  } finally {
    await Promise.all([server.stop(), fake.close()]);
  }
}

/** Each route's answer, by its path. */
async function record(server, thread) {
  const values = await thread.values();
  const paths = [
    ...["", "/turns", "/values", "/map", "/map?turn=1"],
    ...values.map(({ name }) => `/state/${name}`),
    "/values/spec_1/chart",
  ].map((path) => thread.path + path);
  const served = {};
  for (const path of ["/threads", ...paths]) served[path] = await server.json(path);
  return served;
}

/** The real folder, less its cache and the log that a checkpoint has made needless. */
async function pack(dataDir) {
  const { PGlite } = require("@electric-sql/pglite");
  const folder = join(dataDir, "postgres");
  const startParams = [...PGlite.defaultStartParams, "-c", "wal_recycle=off"];
  const database = await PGlite.create(folder, { startParams });
  await database.exec("SELECT pg_switch_wal(); CHECKPOINT");
  const { rows } = await database.query("SELECT pg_walfile_name(pg_current_wal_insert_lsn())");
  await database.close();
  for (const name of readdirSync(join(folder, "pg_wal")))
    if (/^[\dA-F]{24}$/.test(name) && name !== rows[0].pg_walfile_name)
      rmSync(join(folder, "pg_wal", name));
  const tar = execFileSync("tar", ["-cf", "-", "postgres"], { cwd: dataDir, maxBuffer: 1e9 });
  return brotliCompressSync(tar, { params: { [constants.BROTLI_PARAM_LGWIN]: 24 } });
}

const model = await startScriptedModel();
const DATA_DIR = mkdtempSync(join(tmpdir(), "plumbline-upgrade-"));
const env = { ...model.env, DATA_DIR, OFFLINE: "1", PORT: "0", DUCKDB_EXTENSION_DIR: extensionDir };
const options = { command: [process.execPath, join(release, "dist/cli/main.js")] };
const server = await startProcess(env, options);
try {
  mkdirSync(out, { recursive: true });
  save("places.zip", await placesDownload(env, options));
  save("counties.json", await countyWork(server));
  const thread = await work(server, model);
  const download = async (path) =>
    Buffer.from(await (await server.request(thread.path + path)).arrayBuffer());
  save("served.json", `${JSON.stringify(await record(server, thread), null, 1)}\n`);
  save("recipe.json", await download("/recipe"));
  save("download.zip", await download("/bundle"));
  await server.stop("SIGTERM");

  const replayed = await runCommand(["replay", join(out, "recipe.json"), "--json"], env, options);
  save("replayed.json", replayed.stdout);
  await runCommand(["backup", "backup.gz"], env, options);
  save("backup.gz", readFileSync(join(DATA_DIR, "backup.gz")));
  save("data.tar.br", await pack(DATA_DIR));
} finally {
  await Promise.all([server.stop(), model.close()]);
  rmSync(DATA_DIR, { recursive: true });
}
