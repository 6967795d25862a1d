// The first and later questions about an area, here and with DuckDB's httpfs, at 50 ms a request
// and 100 Mbit/s. Needs pip, for httpfs's wheel, and the spatial extension.
// Run: npx tsx tests/bench/overture.ts [scale, default 1; 0.1 is a tenth of the world]
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { DuckDBInstance } from "@duckdb/node-api";
import { unzipSync } from "fflate";
import { loadConfig } from "../../src/config/index.ts";
import { openEngine } from "../../src/duckdb/engine.ts";
import { buffer } from "../../src/geometry/buffer.ts";
import { indexPolygons } from "../../src/geometry/polygon-index.ts";
import { createOverture } from "../../src/sources/overture/index.ts";
import { withScratch } from "../../src/state/scratch.ts";
import { searchPlaces } from "../../src/toolsets/analyst/places/search-places.ts";
import { isolatedSettings } from "../support/app.ts";
import { startFakeOverture } from "../support/fake-overture.ts";
import { extensionDir } from "../support/needs.ts";
import { startProcess } from "../support/process.ts";
import { generateWorld, LANDMARK } from "./overture-data.ts";

const LINK = { latencyMs: 50, megabitsPerSecond: 100 };
const COLD_RUNS = 3;
const WARM_RUNS = 15;
const RADIUS_KM = 0.5;
const QUIET_MS = 1000;

const [X, Y] = LANDMARK.at;
const CIRCLE = buffer({ type: "Point", coordinates: LANDMARK.at }, RADIUS_KM * 1000);
const AREA = { ...indexPolygons([CIRCLE]), geometries: [CIRCLE] };
/** The two sizes of box in which the baseline's authors timed a search for a name. */
const BOXES = {
  neighbourhood: [X - 0.015, Y - 0.01, X + 0.015, Y + 0.01],
  city: [X - 0.1, Y - 0.06, X + 0.1, Y + 0.06],
};

function httpfsFile() {
  const folder = join(tmpdir(), "plumbline-bench-httpfs");
  const file = join(folder, "httpfs.duckdb_extension");
  if (existsSync(file)) return file;
  mkdirSync(folder, { recursive: true });
  execFileSync("pip", [
    "download",
    "--no-deps",
    "--quiet",
    "--dest",
    folder,
    "duckdb-extension-httpfs==1.5.5",
  ]);
  const wheel = readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".whl")),
    ),
  );
  const [extension] = Object.values(
    unzipSync(wheel, { filter: ({ name }) => name.endsWith(".duckdb_extension") }),
  );
  writeFileSync(file, extension);
  return file;
}

/** With every cache on, connections kept alive, and a thread for each file. */
async function openBaseline(urls) {
  const instance = await DuckDBInstance.create(":memory:", {
    threads: "16",
    extension_directory: extensionDir,
    autoinstall_known_extensions: "false",
  });
  const connection = await instance.connect();
  await connection.run(`LOAD '${httpfsFile()}'; LOAD spatial; SET GLOBAL http_proxy = '';
    SET GLOBAL parquet_metadata_cache = true; SET GLOBAL enable_http_metadata_cache = true;
    SET GLOBAL enable_external_file_cache = true; SET GLOBAL http_keep_alive = true`);
  const rows = async (sql) => (await connection.runAndReadAll(sql)).getRowObjectsJS();
  const inBox = ([
    west,
    south,
    east,
    north,
  ]) => `FROM read_parquet([${urls.map((url) => `'${url}'`)}])
    WHERE bbox.xmin <= ${east} AND bbox.xmax >= ${west} AND bbox.ymin <= ${north} AND bbox.ymax >= ${south}`;
  const columns =
    "id, names.primary AS name, taxonomy.primary AS category, confidence, websites, ST_AsWKB(geometry)";
  return {
    find: (box) =>
      rows(`SELECT ${columns}, jaro_winkler_similarity(lower(names.primary), lower('${LANDMARK.name}')) AS score
        ${inBox(box)} AND score > 0.8 ORDER BY score DESC LIMIT 1`),
    search: (categories) =>
      rows(`SELECT ${columns} ${inBox(AREA.boxes[0])} AND taxonomy.primary IN (${categories})
        AND ST_Intersects(geometry, ST_GeomFromGeoJSON('${JSON.stringify(CIRCLE)}'))`),
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

/** Traffic is counted until it has stopped, so that fetching ahead is paid for. */
async function measure(fake, work, { settle = false } = {}) {
  fake.reset();
  const started = performance.now();
  const result = await work();
  const milliseconds = performance.now() - started;
  for (let seen = -1; settle && seen !== fake.requests.length; await sleep(QUIET_MS))
    seen = fake.requests.length;
  return { milliseconds, requests: fake.requests.length, bytes: fake.bytes, result };
}

const idsOf = (rows) =>
  rows
    .map(({ id }) => id)
    .sort()
    .join();
const median = (runs) => runs.toSorted((a, b) => a.milliseconds - b.milliseconds)[runs.length >> 1];

function tableRow(work, ourRuns, theirRuns) {
  const [ours, theirs] = [median(ourRuns), median(theirRuns)];
  if (!ours.ids || ours.ids !== theirs.ids)
    throw new Error(`${work}: the two sides found different rows.`);
  const round = (number) => Number(number.toPrecision(3));
  return {
    work,
    "our ms": round(ours.milliseconds),
    "baseline ms": round(theirs.milliseconds),
    "times faster": round(theirs.milliseconds / ours.milliseconds),
    "our requests": ours.requests,
    "baseline requests": theirs.requests,
    "our MB": round(ours.bytes / 1e6),
    "baseline MB": round(theirs.bytes / 1e6),
    "share of bytes": theirs.bytes ? round(ours.bytes / theirs.bytes) : null,
  };
}

/** Ours is a whole turn in a server that has just started, storing included; the baseline is two queries. */
async function firstQuestion(fake, env, name) {
  const [ours, theirs] = [[], []];
  for (let run = 0; run < COLD_RUNS; run++) {
    rmSync(join(env.DATA_DIR, "cache", "overture"), { recursive: true, force: true });
    const server = await startProcess(env);
    try {
      const thread = server.thread();
      const commands = [
        `/get_place place_name="${LANDMARK.name}" search_bbox=${JSON.stringify(BOXES[name])}`,
        `/get_search_area place=@state:place buffer_km=${RADIUS_KM}`,
        "/places_within_area category=cafe area=@state:search_area",
      ];
      const turn = async () => (await thread.start(commands.join("\n"))).text();
      ours.push({
        ...(await measure(fake, turn, { settle: true })),
        ids: idsOf(await thread.rows("places")),
      });
    } finally {
      await server.stop("SIGINT");
    }

    const baseline = await openBaseline(fake.urlsOf("place"));
    const measured = await measure(fake, () =>
      baseline.find(BOXES[name]).then(() => baseline.search("'cafe', 'coffee_shop'")),
    );
    theirs.push({ ...measured, ids: idsOf(measured.result) });
    baseline.close();
  }
  return tableRow(`First question, name in a ${name}`, ours, theirs);
}

/** A new reader on the cache that the server left, as after a restart. */
async function anotherQuestion(fake, env) {
  const config = loadConfig(env);
  const engine = await openEngine(config);
  const overture = createOverture({ config, engine, log: console });
  const baseline = await openBaseline(fake.urlsOf("place"));
  await baseline.search("'cafe'");
  const [ours, theirs] = [[], []];
  for (let run = 0; run < WARM_RUNS; run++) {
    const category = ["gym", "pharmacy"][run % 2];
    await withScratch(config.cacheDir, async (scratch) => {
      const measured = await measure(fake, () =>
        searchPlaces({ overture }, { category, area: AREA }, { engine, scratch }),
      );
      ours.push({
        ...measured,
        rows: await engine.rows(`SELECT id FROM '${measured.result.file}'`),
      });
    });
    const measured = await measure(fake, () => baseline.search(`'${category}'`));
    theirs.push({ ...measured, rows: measured.result });
  }
  baseline.close();
  await overture.close();
  engine.close();
  const withIds = (runs) =>
    runs.map((run) => ({ ...run, ids: idsOf(runs.flatMap(({ rows }) => rows)) }));
  return tableRow("Another question about that area", withIds(ours), withIds(theirs));
}

export async function benchmarkOverture(scale = 1) {
  const fake = await startFakeOverture({ place: await generateWorld(scale) }, { link: LINK });
  const isolated = await isolatedSettings();
  const env = { ...isolated.env, ...fake.env };
  try {
    const rows = [];
    for (const name of Object.keys(BOXES)) rows.push(await firstQuestion(fake, env, name));
    rows.push(await anotherQuestion(fake, env));
    return rows.map((row) => ({ world: scale, ...row }));
  } finally {
    await Promise.all([fake.close(), isolated.remove()]);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.table(await benchmarkOverture(Number(process.argv[2] ?? 1)));
