// Contours and a matrix against Valhalla on central Boulder, and a city of ten Boulders against one.
import { ok, strictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { findAreas } from "../../src/routing/areas.ts";
import { buildNetwork } from "../../src/routing/network.ts";
import { regionAround } from "../../src/routing/region.ts";
import { hasFlag, nodePosition, STRANDED } from "../../src/routing/streets.ts";
import { findTrips } from "../../src/routing/trips.ts";
import { sharedData } from "../support/needs.ts";
import { parquetOf } from "../support/overture-files.ts";
import { startProcess } from "../support/process.ts";
import { childrenOf } from "../support/runaways.ts";
import { isolatedSettings } from "../support/settings.ts";
import { table } from "../support/sql.ts";
import { segmentsOf } from "../support/streets.ts";
import { cpuMilliseconds, median, rounded, sum } from "./turns/measure.ts";
import { startValhalla } from "./valhalla.ts";

const DOWNTOWN = [-105.2796155, 40.0168057];
const COSTINGS = { walk: "pedestrian", bike: "bicycle", drive: "auto" };
const located = ([lon, lat]) => ({ lon, lat });

/** Takes turns, so that both meet the same load. The first rounds only warm up. */
async function race(Work, rounds, ours, theirs) {
  const times = [[], []];
  for (let round = -Math.ceil(rounds / 3); round < rounds; round++) {
    const started = performance.now();
    const answer = ours();
    const milliseconds = performance.now() - started;
    const other = await theirs(answer);
    if (round >= 0) [milliseconds, other].forEach((time, side) => void times[side].push(time));
  }
  const [own, valhalla] = times.map(median);
  return {
    Work,
    "Our ms": rounded(own),
    "Valhalla ms": rounded(valhalla),
    "Times its time": rounded(own / valhalla),
  };
}

export async function benchmarkRouting() {
  const segments = await segmentsOf(sharedData("routing/boulder.parquet"));
  const valhalla = startValhalla(sharedData("routing/boulder.osm.pbf"));
  const coverage = { fetched: regionAround([[...DOWNTOWN, ...DOWNTOWN]], 5000) };
  const results = [];
  try {
    const walking = await buildNetwork(segments, { mode: "walk" });
    const job = {
      places: [{ type: "Point", coordinates: DOWNTOWN }],
      minutes: [5, 10, 15],
      direction: "from",
    };
    const request = {
      locations: [located(DOWNTOWN)],
      costing: "pedestrian",
      costing_options: { pedestrian: { walking_speed: 5 } },
      contours: job.minutes.map((time) => ({ time })),
      polygons: true,
    };
    const contours = async ({ areas }) => {
      const { milliseconds, reply } = await valhalla.ask("isochrone", request);
      strictEqual(areas.filter(({ shape }) => shape).length, reply.features.length);
      return milliseconds;
    };
    results.push(
      await race("Three walking contours", 60, () => findAreas(walking, job, coverage), contours),
    );

    for (const [mode, costing] of Object.entries(COSTINGS)) {
      const network = await buildNetwork(segments, { mode });
      const { streets } = network;
      const edges = [...streets.meters.keys()].filter((edge) => !hasFlag(streets, edge, STRANDED));
      const [from, to] = [0, 100].map((first) =>
        Array.from({ length: 100 }, (_, n) =>
          nodePosition(streets, streets.tails[2 * edges[((first + n) * 7919) % edges.length]]),
        ),
      );
      const matrix = async ({ trips }) => {
        const asked = {
          sources: from.map(located),
          targets: to.map(located),
          costing,
          verbose: false,
        };
        const { milliseconds, reply } = await valhalla.ask("matrix", asked);
        const ratios = trips.map(
          (trip) => trip.meters / 1000 / reply.sources_to_targets.distances[trip.from][trip.to],
        );
        strictEqual(trips.length, 10_000);
        ok(
          Math.abs(median(ratios.filter(Number.isFinite)) - 1) < 0.1,
          "The two disagree on distances.",
        );
        return milliseconds;
      };
      results.push(
        await race(
          `100 × 100 matrix, ${mode}`,
          3,
          () => findTrips(network, { from, to }, coverage),
          matrix,
        ),
      );
    }
    return results;
  } finally {
    valhalla.stop();
  }
}

/** Copies of all Boulder, five to a row and edge to edge, each with ids of its own. */
function boulders(copies) {
  const own = (id) => `${id} || '-' || copy`;
  const [east, north] = ["copy % 5 * 0.15", "copy // 5 * 0.11"];
  return parquetOf(
    `SELECT ${own("id")} AS id, subtype, class, access_restrictions, speed_limits, road_flags,
       [{connector_id: ${own("c.connector_id")}, "at": c."at"} FOR c IN connectors] AS connectors,
       [struct_update(ban, sequence := [{connector_id: ${own("s.connector_id")}, segment_id: ${own("s.segment_id")}}
          FOR s IN ban.sequence]) FOR ban IN prohibited_transitions] AS prohibited_transitions,
       {xmin: bbox.xmin + ${east}, xmax: bbox.xmax + ${east}, ymin: bbox.ymin + ${north}, ymax: bbox.ymax + ${north}} AS bbox,
       ('LINESTRING (' || array_to_string([
          (split_part(corner, ' ', 1)::DOUBLE + ${east}) || ' ' || (split_part(corner, ' ', 2)::DOUBLE + ${north})
          FOR corner IN string_split(ST_AsText(geometry)[13:-2], ', ')], ', ') || ')')::GEOMETRY AS geometry
     FROM '${sharedData("routing/boulder_segments.parquet")}', range(${copies}) AS copies(copy) ORDER BY copy, id`,
  );
}

const peakMegabytes = (pid) =>
  /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1000;

/** What a new server spends on each step, beyond what it took to start and to route round one block. */
async function costsOf(copies) {
  const settings = await isolatedSettings();
  const server = await startProcess({ ...settings.env, OVERTURE_ROADS: await boulders(copies) });
  const pids = () => [server.pid, ...childrenOf(server.pid).map(({ pid }) => pid)];
  try {
    const thread = server.thread();
    const scattered = async (each) => {
      const along = (axis, size) => `hash(n, ${each}, ${axis}) % 1000 / 1000 * ${size}`;
      const point = `ST_Point(-105.29 + copy % 5 * 0.15 + ${along(1, 0.13)}, 39.97 + copy // 5 * 0.11 + ${along(2, 0.09)})`;
      return `@state:${await table(thread, `SELECT ${point} AS geometry FROM range(${copies}) AS a(copy), range(${each}) AS b(n)`)}`;
    };
    const [shops, homes] = [await scattered(40), await scattered(2000)];
    const corner = `@state:${await table(thread, `SELECT ST_Point(${DOWNTOWN}) AS geometry`)}`;
    await thread.call("get_travel_area", { place: corner, minutes: 1, mode: "drive" });
    const idle = sum(pids().map(peakMegabytes));
    const costs = {};
    const measure = async (work, tool, parameters) => {
      const started = cpuMilliseconds(pids());
      await thread.call(tool, parameters);
      costs[`${work}, CPU ms`] = cpuMilliseconds(pids()) - started;
    };
    const area = { place: shops, minutes: 15, merge: true };
    await measure("Build the network, and one area round all shops", "get_travel_area", area);
    await measure("The same area again", "get_travel_area", area);
    await measure("Each home's walk to its nearest shop", "travel_times", {
      from: homes,
      to: shops,
      nearest: 1,
    });
    return { ...costs, "Peak memory added, MB": sum(pids().map(peakMegabytes)) - idle };
  } finally {
    await server.stop();
    await settings.remove();
  }
}

export async function benchmarkRoutingAtScale() {
  const [one, ten] = [await costsOf(1), await costsOf(10)];
  return Object.keys(one).map((Work) => ({
    Work,
    Boulder: rounded(one[Work]),
    "Ten Boulders": rounded(ten[Work]),
    "Times as much": rounded(ten[Work] / one[Work]),
  }));
}
