import { createRequire } from "node:module";
import { z } from "zod";
import { distanceMeters, type LonLat } from "../../geometry/ellipsoid.ts";
import { wkb } from "../../geometry/wkb.ts";
import type { Gaps, Trip } from "../../routing/jobs.ts";
import type { Client } from "./client.ts";

/** Node and bundlers disagree on what importing this CommonJS package gives. */
const polyline: typeof import("@googlemaps/polyline-codec") = createRequire(import.meta.url)(
  "@googlemaps/polyline-codec",
);

/** A server's default limit. */
const PAIRS_AT_ONCE = 2500;
const SHAPE_DIGITS = 6;

const snapped = z.array(z.object({ lon: z.number(), lat: z.number() }));
const matrixSchema = z.object({
  sources_to_targets: z.array(
    z.array(z.object({ time: z.number().nullable(), distance: z.number().nullable() })),
  ),
  sources: snapped,
  targets: snapped,
});
const routeSchema = z.object({
  trip: z.object({
    summary: z.object({ time: z.number(), length: z.number() }),
    legs: z.array(z.object({ shape: z.string() })),
  }),
});

export interface End {
  row: number;
  point: LonLat;
}

export interface Matrix {
  trips: Trip[];
  fromGaps: Gaps;
  toGaps: Gaps;
}

/** Adds each pair that can be travelled to `matrix`, and tells `onPairs` of those that it settles. */
export async function fillMatrix(
  client: Client,
  [from, to]: [End[], End[]],
  matrix: Matrix,
  onPairs: (pairs: number) => void,
): Promise<void> {
  const pairs = from.length * to.length;
  const locations = (ends: End[]) => ends.map(({ point }) => client.location(point));
  const asked = { sources: locations(from), targets: locations(to) };
  const reply =
    pairs <= PAIRS_AT_ONCE && (await client.ask("sources_to_targets", asked, matrixSchema));
  if (!reply && pairs > 1) {
    // One point that is on no street fails a whole request, so it is narrowed down by halves.
    const parts =
      from.length > to.length
        ? halves(from).map((half): [End[], End[]] => [half, to])
        : halves(to).map((half): [End[], End[]] => [from, half]);
    for (const part of parts) await fillMatrix(client, part, matrix, onPairs);
    return;
  }
  onPairs(pairs);
  if (!reply) return;

  const measure = (ends: End[], streets: z.output<typeof snapped>, gaps: Gaps) => {
    for (const [at, { row, point }] of ends.entries()) {
      const street = streets[at];
      gaps[row] = street ? distanceMeters(point, [street.lon, street.lat]) : 0;
    }
  };
  measure(from, reply.sources, matrix.fromGaps);
  measure(to, reply.targets, matrix.toGaps);
  for (const [i, origin] of from.entries()) {
    for (const [j, end] of to.entries()) {
      const { time, distance } = reply.sources_to_targets[i]?.[j] ?? {};
      if (time == null || distance == null) continue;
      const trip = { from: origin.row, to: end.row, seconds: time, meters: distance * 1000 };
      matrix.trips.push({ ...trip, shape: null });
    }
  }
}

function halves<Item>(items: Item[]): Item[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}

/** A matrix has no shapes. The figures are taken anew, so that they are those of the line. */
export async function withRoute(client: Client, trip: Trip, ends: LonLat[]): Promise<Trip> {
  const asked = { locations: ends.map(client.location), directions_type: "none" };
  const route = (await client.ask("route", asked, routeSchema))?.trip;
  if (!route) return trip;
  const coordinates = route.legs
    .flatMap(({ shape }) => polyline.decode(shape, SHAPE_DIGITS))
    .map(([latitude, longitude]) => [longitude, latitude]);
  const { time, length } = route.summary;
  const shape = wkb({ type: "LineString", coordinates });
  return { ...trip, seconds: time, meters: length * 1000, shape };
}
