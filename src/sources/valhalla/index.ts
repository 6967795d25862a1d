import pLimit from "p-limit";
import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { needsSpatial } from "../../duckdb/extensions.ts";
import { polygonsIn } from "../../duckdb/mend.ts";
import { selectToParquet } from "../../duckdb/parquet.ts";
import { readParquet } from "../../duckdb/sql.ts";
import type { LonLat } from "../../geometry/ellipsoid.ts";
import { fromPolygons } from "../../geometry/shapes.ts";
import { wkb } from "../../geometry/wkb.ts";
import type { Gaps, TravelArea, Trip, TripJob } from "../../routing/jobs.ts";
import { steadyKmh, type Traveller } from "../../routing/modes.ts";
import { isOnePoint, middleOf } from "../../routing/region.ts";
import type { Source } from "../../wire/values.ts";
import { groupBy } from "../group-by.ts";
import { writeAreas, writeTrips } from "../roads/results.ts";
import type { Router, RouterCall } from "../roads/router.ts";
import { valhallaClient } from "./client.ts";
import { isochronesOf } from "./isochrones.ts";
import { type End, fillMatrix, type Matrix, withRoute } from "./matrix.ts";

const REQUESTS_AT_ONCE = 4;
/** Each takes a request of its own. */
const MAX_ORIGINS = 2000;
const MAX_ROUTES = 1000;
const MAX_PAIRS = 250_000;

const SOURCE: Source = {
  name: "Valhalla router (ROUTER_URL)",
  licence: "ODbL, for OpenStreetMap's roads",
  credit: "© OpenStreetMap contributors",
  note: "The date of its roads is not recorded.",
};

export function createValhallaRouter(url: string): Router {
  return {
    // The server has its own limit, and names it.
    checkMinutes() {},

    async areas(job, traveller, call) {
      if (job.places.length > MAX_ORIGINS) throw tooMany(job.places.length, MAX_ORIGINS, "origin");
      if (job.merge && !call.engine.spatial) throw needsSpatial("Merging Valhalla's areas");
      const client = valhallaClient(url, traveller, call.signal);
      const found = await each(job.places.map(middleOf), call, async (point) =>
        point ? isochronesOf(client, point, job) : undefined,
      );
      const areas = found.flatMap((own, row) =>
        job.minutes.map((minutes, band): TravelArea => {
          const polygons = own?.bands[band] ?? [];
          return { row, minutes, shape: polygons.length > 0 ? wkb(fromPolygons(polygons)) : null };
        }),
      );
      const gaps = found.map((own) => own?.gap ?? null);
      const separate = await call.scratch("parquet");
      writeAreas(separate, areas, gaps);
      const file = job.merge ? await merged(separate, call) : separate;
      const doubts = [
        "A travel area is an outline, which fills blocks and may cross a river or a fence, so a count inside it is approximate.",
      ];
      if (job.places.some((place) => place && !isOnePoint(place)))
        doubts.push("Valhalla starts from the middle of a line or an area, not from its edge.");
      return { file, gaps, source: SOURCE, method: methodOf(traveller), doubts };
    },

    async trips(job, traveller, call) {
      const client = valhallaClient(url, traveller, call.signal);
      const [from, to] = [endsOf(job.from), endsOf(job.to)];
      const pairs = from.length * to.length;
      if (pairs > MAX_PAIRS) throw tooMany(pairs, MAX_PAIRS, "pair");
      const matrix: Matrix = {
        trips: [],
        fromGaps: job.from.map(() => null),
        toGaps: job.to.map(() => null),
      };
      let done = 0;
      await fillMatrix(client, [from, to], matrix, (settled) => {
        done += settled;
        call.progress(done, pairs);
      });
      // An end whose every request failed may be on no street, or may have had only such partners.
      const probed = async (ends: End[], gaps: Gaps) => {
        const unknown = ends.filter(({ row }) => gaps[row] === null);
        await each(unknown, call, (end) =>
          fillMatrix(client, [[end], [end]], { trips: [], fromGaps: gaps, toGaps: [] }, () => {}),
        );
      };
      await probed(from, matrix.fromGaps);
      await probed(to, matrix.toGaps);
      const chosen = quickest(matrix.trips, job.nearest);
      const trips =
        chosen.length > MAX_ROUTES
          ? chosen
          : await each(chosen, call, (trip) =>
              withRoute(client, trip, [job.from[trip.from], job.to[trip.to]] as LonLat[]),
            );
      const { fromGaps, toGaps } = matrix;
      const file = await call.scratch("parquet");
      writeTrips(file, trips, fromGaps, toGaps);
      return { file, fromGaps, toGaps, source: SOURCE, method: methodOf(traveller), doubts: [] };
    },
  };
}

function merged(areas: string, call: RouterCall): Promise<string> {
  const whole = `ST_Union_Agg(${polygonsIn("ST_GeomFromWKB(shape)")})`;
  return selectToParquet(
    `SELECT NULL::INTEGER AS place_row, minutes, NULL::DOUBLE AS gap, ST_AsWKB(${whole})::BLOB AS shape
     FROM ${readParquet(areas)} GROUP BY minutes`,
    call,
  );
}

function endsOf(points: TripJob["from"]): End[] {
  return points.flatMap((point, row) => (point ? [{ row, point }] : []));
}

function quickest(trips: Trip[], nearest: number | undefined): Trip[] {
  if (!nearest) return trips;
  return [...groupBy(trips, ({ from }) => from).values()].flatMap((own) =>
    own.sort((a, b) => a.seconds - b.seconds || a.to - b.to).slice(0, nearest),
  );
}

/** A few at a time. One failure stops the rest. */
async function each<Item, Result>(
  items: Item[],
  { progress }: RouterCall,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(REQUESTS_AT_ONCE);
  let done = 0;
  const tracked = (item: Item) => work(item).finally(() => progress(++done, items.length));
  return limit.map(items, tracked).finally(() => limit.clearQueue());
}

function tooMany(amount: number, limit: number, noun: string): Problem {
  return new Problem(
    "too_large",
    `That would ask the router (ROUTER_URL) about ${count(amount, noun)}, and the limit is ${count(limit, noun)}. Filter the places with query first.`,
  );
}

function methodOf(traveller: Traveller): string {
  const kmh = steadyKmh(traveller);
  const speed = kmh ? `${kmh} km/h` : "its speeds for each road";
  const doing = { walk: "Walking", bike: "Cycling", drive: "Driving" }[traveller.mode];
  return `${doing} by Valhalla at ${speed}, with its delays at turns. Not modelled: live traffic, parking, public transport, timed rules.`;
}
