// The first and later questions about an area, here and with DuckDB's httpfs, at 50 ms a request
// and 100 Mbit/s. Needs pip, for httpfs's wheel, and the spatial extension.
// Run: npx tsx tests/bench/overture.ts [scale, default 1; 0.1 is a tenth of the world]
import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { withScratch } from "../../src/base/scratch.ts";
import { loadConfig } from "../../src/config/index.ts";
import { openEngine } from "../../src/duckdb/engine.ts";
import { buffer } from "../../src/geometry/buffer.ts";
import { indexPolygons } from "../../src/geometry/polygon-index.ts";
import { createOverture } from "../../src/sources/overture/index.ts";
import { searchPlaces } from "../../src/toolsets/analyst/places/search-places.ts";
import { startFakeOverture } from "../support/fake-overture.ts";
import { startProcess } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";
import { intersects, openBaseline } from "./overture-baseline.ts";
import { generateWorld, LANDMARK } from "./overture-data.ts";

const LINK = { latencyMs: 50, megabitsPerSecond: 100 };
const COLD_RUNS = 3;
const WARM_RUNS = 15;
const RADIUS_KM = 0.5;
const QUIET_MS = 500;
/** One for each file, so that the baseline waits for all the footers at once. */
const FETCHING_THREADS = 16;

const [X, Y] = LANDMARK.at;
const CIRCLE = buffer({ type: "Point", coordinates: LANDMARK.at }, RADIUS_KM * 1000);
const AREA = { ...indexPolygons([CIRCLE]), geometries: [CIRCLE] };
/** The two sizes of box in which the baseline's authors timed a search for a name. */
const BOXES = {
  neighbourhood: [X - 0.015, Y - 0.01, X + 0.015, Y + 0.01],
  city: [X - 0.1, Y - 0.06, X + 0.1, Y + 0.06],
};

async function untilQuiet(fake) {
  for (let seen = -1; seen !== fake.requests.length; await sleep(QUIET_MS))
    seen = fake.requests.length;
}

/** Traffic is counted until it has stopped, so that fetching ahead is paid for. */
async function measure(fake, work, { settle = false } = {}) {
  fake.reset();
  const started = performance.now();
  const result = await work();
  const milliseconds = performance.now() - started;
  if (settle) await untilQuiet(fake);
  return { milliseconds, requests: fake.requests.length, bytes: fake.bytes, result };
}

const idsOf = (rows) =>
  rows
    .map(({ id }) => id)
    .sort()
    .join();
const median = (runs) => runs.toSorted((a, b) => a.milliseconds - b.milliseconds)[runs.length >> 1];

function tableRow(work, ourRuns, theirRuns) {
  if (
    ourRuns.some(
      ({ result }, run) => !idsOf(result) || idsOf(result) !== idsOf(theirRuns[run].result),
    )
  )
    throw new Error(`${work}: the two sides found different rows.`);
  const [ours, theirs] = [median(ourRuns), median(theirRuns)];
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

/** A release that no cache has seen, on disk or in memory. */
async function publishRelease(fake, env) {
  rmSync(join(env.DATA_DIR, "cache", "overture"), { recursive: true, force: true });
  const release = fake.releases[0].replace(/\d+$/, (patch) => Number(patch) + 1);
  fake.releases = [release];
  // The fake makes its index on demand, which is not our time.
  await fetch(`${env.OVERTURE_STAC_URL}/${release}/collections.parquet`);
}

/** A whole turn over HTTP: three tools, with their results stored and streamed. */
async function ourFirst(fake, env, server, box) {
  await publishRelease(fake, env);
  const thread = server.thread();
  const commands = [
    `/get_place place_name="${LANDMARK.name}" search_bbox=${JSON.stringify(box)}`,
    `/get_search_area place=@state:place buffer_km=${RADIUS_KM}`,
    "/places_within_area category=cafe area=@state:search_area",
  ];
  const turn = async () => (await thread.start(commands.join("\n"))).text();
  const measured = await measure(fake, turn, { settle: true });
  return { ...measured, result: await thread.rows("places") };
}

/** Two queries, with the extensions loaded and the URLs and the circle given. */
async function theirFirst(fake, box) {
  const baseline = await openBaseline(fake.urlsOf("place"), FETCHING_THREADS);
  return measure(fake, async () => {
    await baseline.find(LANDMARK.name, box);
    return baseline.search(["cafe", "coffee_shop"], AREA);
  }).finally(baseline.close);
}

/** Process start counts for neither side. Only the first row charges us for modules loaded late. */
async function firstQuestion(fake, env) {
  const [ours, theirs] = [
    { fresh: [], neighbourhood: [], city: [] },
    { neighbourhood: [], city: [] },
  ];
  for (let run = 0; run < COLD_RUNS; run++) {
    const server = await startProcess(env);
    try {
      await untilQuiet(fake);
      ours.fresh.push(await ourFirst(fake, env, server, BOXES.neighbourhood));
      for (const [size, box] of Object.entries(BOXES)) {
        ours[size].push(await ourFirst(fake, env, server, box));
        theirs[size].push(await theirFirst(fake, box));
      }
    } finally {
      await server.stop("SIGINT");
    }
  }
  return [
    tableRow("First question of a new process, neighbourhood", ours.fresh, theirs.neighbourhood),
    ...Object.keys(BOXES).map((size) =>
      tableRow(`First question, ${size}`, ours[size], theirs[size]),
    ),
  ];
}

async function repeatedly(ask) {
  const runs = [];
  for (let run = 0; run < WARM_RUNS; run++) runs.push(await ask(["gym", "pharmacy"][run % 2]));
  return runs;
}

/** In the process that has fetched the area, with whichever number of threads is quicker. */
async function theirNext(fake) {
  const tries = [];
  for (const threads of [availableParallelism(), FETCHING_THREADS]) {
    const baseline = await openBaseline(fake.urlsOf("place"), threads);
    await baseline.search(["cafe"], AREA);
    tries.push(
      await repeatedly((category) => measure(fake, () => baseline.search([category], AREA))),
    );
    baseline.close();
  }
  return tries.sort((a, b) => median(a).milliseconds - median(b).milliseconds)[0];
}

/** Ours is a new reader on the cache that the server left, as after a restart. */
async function anotherQuestion(fake, env) {
  const config = loadConfig(env);
  const engine = await openEngine(config);
  const overture = createOverture({ config, engine, log: console });
  const queries = await repeatedly((category) =>
    measure(fake, async () => {
      const { sql } = await overture.select("places", AREA.boxes);
      return engine.rows(`SELECT id, name, category, confidence, websites, ST_AsWKB(geometry)
        FROM ${sql} WHERE category = '${category}' AND ${intersects(AREA)}`);
    }),
  );
  const searches = await repeatedly((category) =>
    withScratch(config.cacheDir, async (scratch) => {
      const measured = await measure(fake, () =>
        searchPlaces({ overture }, { category, area: AREA }, { engine, scratch }),
      );
      return { ...measured, result: await engine.rows(`SELECT id FROM '${measured.result.file}'`) };
    }),
  );
  await overture.close();
  await engine.close();
  const theirs = await theirNext(fake);
  return [
    tableRow("Another question, the same query", queries, theirs),
    tableRow("Another question, our whole search", searches, theirs),
  ];
}

export async function benchmarkOverture(scale = 1) {
  const fake = await startFakeOverture({ place: await generateWorld(scale) }, { link: LINK });
  const isolated = await isolatedSettings();
  const env = { ...isolated.env, ...fake.env };
  try {
    const rows = [...(await firstQuestion(fake, env)), ...(await anotherQuestion(fake, env))];
    return rows.map((row) => ({ world: scale, ...row }));
  } finally {
    await Promise.all([fake.close(), isolated.remove()]);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.table(await benchmarkOverture(Number(process.argv[2] ?? 1)));
