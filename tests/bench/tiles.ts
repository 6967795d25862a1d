// Tiles of large layers, and dragging a million points in the page, in this build and in another
// that is built at OTHER_CHECKOUT. Needs Linux and Chromium.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { startBrowser } from "../support/browser.ts";
import { drawnView, putMap } from "../support/map.ts";
import { startProcess } from "../support/process.ts";
import { childrenOf } from "../support/runaways.ts";
import { isolatedSettings } from "../support/settings.ts";
import { cpuMilliseconds, median, rounded, sum } from "./turns/measure.ts";

const LAYERS = {
  "1,000,000 points": `SELECT range AS id, hash(range) % 100 AS v,
    ST_Point(-120 + 45 * (range * 0.754877 % 1), 28 + 20 * (range * 0.5698403 % 1)) AS geometry FROM range(1000000)`,
  "100,000 polygons": `SELECT range AS id, hash(range) % 100 AS v,
    ST_Buffer(ST_Transform(ST_Point(-120 + range % 400 * 0.1, 28 + range // 400 * 0.08), 'EPSG:4326', 'EPSG:4326'), 0.04) AS geometry FROM range(100000)`,
};
/** Has the workers started and the built-in tables made before anything is timed. */
const WARM_UP = "SELECT population AS v, geometry FROM towns";
const ZOOMS = { "zoom 1 to 4": [1, 2, 3, 4], "zoom 5 to 7": [5, 6, 7], "zoom 8 to 10": [8, 9, 10] };
const DRAGS = 5;
const MOVES = 8;

/** Three tiles by two, as a screen takes, in the midst of the data. */
function screenAt(z) {
  const [x, y] = [Math.floor(0.2 * 2 ** z), Math.floor(0.38 * 2 ** z)];
  const all = [0, 1, 2].flatMap((east) => [0, 1].map((south) => [z, x + east, y + south]));
  return all.filter(([, ...place]) => Math.max(...place) < 2 ** z);
}

async function startSide(checkout) {
  const isolated = await isolatedSettings();
  // Each build makes its own built-in tables.
  await rm(join(isolated.env.DATA_DIR, "cache/built-in"));
  const command = checkout && [process.execPath, join(checkout, "dist/cli/main.js")];
  const server = await startProcess(isolated.env, { command });
  const pids = () => [server.pid, ...childrenOf(server.pid).map(({ pid }) => pid)];
  return { server, pids, stop: () => server.stop().then(isolated.remove) };
}

/** What each side gives for each item. They take turns, so that other work falls on both alike. */
async function alternate(sides, items, measure) {
  const found = new Map(sides.map((side) => [side, []]));
  for (const [round, item] of items.entries()) {
    for (const side of round % 2 ? sides : sides.toReversed())
      found.get(side).push(await measure(side, item));
  }
  return [...found.values()];
}

async function store(side, sql) {
  side.thread = side.server.thread();
  await side.thread.call("query", { sql });
  side.layer = `${side.thread.path}/values/rows_1`;
}

async function fetchTiles({ server, pids, layer }, tiles) {
  const [started, used] = [performance.now(), cpuMilliseconds(pids())];
  const sizes = await Promise.all(
    tiles.map(async (tile) => {
      const query = "field=v&break=20&break=40&break=60&break=80";
      const response = await server.request(`${layer}/tiles/${tile.join("/")}?${query}`);
      if (!response.ok) throw new Error(await response.text());
      return (await response.arrayBuffer()).byteLength;
    }),
  );
  const time = performance.now() - started;
  return { time, cpu: cpuMilliseconds(pids()) - used, bytes: Math.max(...sizes) };
}

async function openPage(browser, side) {
  const { server, thread } = side;
  await thread.call("show_layer", { layer: "@state:rows_1", color_by: "v" });
  await putMap(server, thread, { viewport: { bbox: [-119, 36, -112, 41], crs: "EPSG:4326" } });
  side.page = await browser.open(`${server.url}/t/${thread.id}`, {
    viewport: { width: 1200, height: 600 },
  });
  side.devTools = await side.page.context().newCDPSession(side.page);
  await side.devTools.send("Performance.enable", { timeDomain: "threadTicks" });
  await drawnView(side.page);
}

/** Onto tiles that the page has not seen. With no GPU, frames are slow, but script is not. */
async function drag({ page, devTools }) {
  const scriptTime = async () => {
    const { metrics } = await devTools.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "ScriptDuration").value;
  };
  const [started, before] = [performance.now(), await scriptTime()];
  await page.mouse.move(1100, 400);
  await page.mouse.down();
  await page.mouse.move(700, 400, { steps: MOVES });
  await page.mouse.up();
  await drawnView(page);
  return { time: performance.now() - started, script: ((await scriptTime()) - before) / MOVES };
}

export async function benchmarkTiles() {
  const { OTHER_CHECKOUT } = process.env;
  if (!OTHER_CHECKOUT) return [{ Skipped: "Set OTHER_CHECKOUT to the folder of another build." }];
  const rows = [];
  function add(Measure, found, key, combine = sum) {
    const [here, there] = found.map((all) => combine(all.map((one) => one[key])));
    const ratio = rounded(here / there);
    rows.push({ Measure, "This build": rounded(here), Other: rounded(there), Ratio: ratio });
  }
  const mean = (all) => sum(all) / all.length;

  const browser = await startBrowser();
  const sides = [];
  try {
    for (const checkout of [undefined, OTHER_CHECKOUT]) sides.push(await startSide(checkout));
    for (const side of sides) {
      await store(side, WARM_UP);
      for (const z of [2, 3, 4]) await fetchTiles(side, screenAt(z));
    }
    for (const [label, sql] of Object.entries(LAYERS).toReversed()) {
      for (const side of sides) await store(side, sql);
      const first = await alternate(sides, [screenAt(0)], fetchTiles);
      add(`${label}: index and first tile, CPU ms`, first, "cpu");
      const all = sides.map(() => []);
      for (const [zooms, levels] of Object.entries(ZOOMS)) {
        const found = await alternate(sides, levels.map(screenAt), fetchTiles);
        add(`A screen of tiles at ${zooms}, CPU ms`, found, "cpu", mean);
        for (const [at, screens] of found.entries()) all[at].push(...screens);
      }
      add("A screen at any of those, by the clock, ms", all, "time", mean);
      add("Largest tile before gzip, kB", all, "bytes", (sizes) => Math.max(...sizes) / 1000);
    }
    for (const side of sides) await openPage(browser, side);
    const drags = await alternate(sides, Array.from({ length: DRAGS }), drag);
    add("In the page: a drag until all is drawn, ms", drags, "time", median);
    add("In the page: script for each move of a drag, CPU ms", drags, "script", median);
    return rows;
  } finally {
    await Promise.all([browser.close(), ...sides.map(({ stop }) => stop())]);
  }
}
