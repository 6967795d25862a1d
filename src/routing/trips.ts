import type { LonLat } from "../geometry/ellipsoid.ts";
import type { Bbox } from "../wire/values.ts";
import { type Coverage, Frontier, insideOf, type Unsure } from "./frontier.ts";
import type { Graph } from "./graph.ts";
import type { Gaps, Trip, TripJob } from "./jobs.ts";
import { arrivals } from "./legs.ts";
import type { Network } from "./network.ts";
import { lengthOf, reversed, routeWriter } from "./route.ts";
import { snapperOf } from "./snap.ts";
import { type Placed, targetFinder } from "./targets.ts";

export interface Trips {
  trips: Trip[];
  fromGaps: Gaps;
  toGaps: Gaps;
  unsure: Unsure;
}

/** Past this, trips are given without their routes. */
const MAX_ROUTE_BYTES = 200e6;

export function findTrips(
  network: Network,
  job: TripJob,
  coverage: Coverage,
  progress: (done: number, total: number) => void = () => {},
): Trips {
  const snap = snapperOf(network);
  const isFetched = insideOf(coverage.fetched);
  const place = (points: TripJob["from"]) =>
    points.map((point, row) => {
      const stop = point && isFetched(point) ? snap(point) : undefined;
      return stop && { ...stop, row };
    });
  const [from, to] = [place(job.from), place(job.to)];
  const trips = search(network, present(from), present(to), job.nearest, progress);
  const gapsOf = (points: TripJob["from"], stops: Answer["from"]) =>
    points.map((point, row) =>
      point && !isFetched(point) ? undefined : (stops[row]?.gap ?? null),
    );
  const unsureOf = (boxes?: Bbox[]) =>
    boxes ? countUnsure(network, new Frontier(network, boxes), { job, from, to, trips }) : 0;
  return {
    trips,
    fromGaps: gapsOf(job.from, from),
    toGaps: gapsOf(job.to, to),
    unsure: { fetched: unsureOf(coverage.fetched), extract: unsureOf(coverage.extract) },
  };
}

const present = (stops: (Placed | undefined)[]) => stops.filter((stop) => stop !== undefined);

/** Searches from whichever end takes fewer searches. Everyone's one nearest is a single search. */
function search(
  { streets, forward, backward }: Network,
  from: Placed[],
  to: Placed[],
  nearest: number | undefined,
  progress: (done: number, total: number) => void,
): Trip[] {
  const isBackward = nearest ? nearest === 1 : to.length < from.length;
  const find = targetFinder(streets, isBackward ? backward : forward, isBackward ? from : to);
  const searches = nearest === 1 ? [to] : (isBackward ? to : from).map((stop) => [stop]);
  const wanted = isBackward ? from.length : Math.min(nearest ?? Infinity, to.length);
  const write = routeWriter(streets);
  let bytes = 0;
  const trips = searches.flatMap((sources, index) => {
    progress(index, searches.length);
    return find(sources, wanted).map(({ source, target, seconds, route }): Trip => {
      const shape = bytes > MAX_ROUTE_BYTES ? null : write(isBackward ? reversed(route) : route);
      bytes += shape?.length ?? 0;
      const [start, end] = isBackward ? [target, source] : [source, target];
      return { from: start.row, to: end.row, seconds, meters: lengthOf(streets, route), shape };
    });
  });
  return bytes > MAX_ROUTE_BYTES ? trips.map((trip) => ({ ...trip, shape: null })) : trips;
}

interface Answer {
  job: TripJob;
  from: (Placed | undefined)[];
  to: (Placed | undefined)[];
  trips: Trip[];
}

/**
 * Counts the origins that could have a quicker trip by unknown roads. Such a trip would take at
 * least the time from its origin out to the frontier, and from the frontier in to its end.
 */
function countUnsure(network: Network, frontier: Frontier, { job, from, to, trips }: Answer) {
  function secondsBetween(graph: Graph, points: (LonLat | null)[], stops: Answer["from"]) {
    const seconds = frontier.secondsFrom(graph);
    return points.map((point, row) => {
      const stop = stops[row];
      if (point && !frontier.contains(point)) return 0;
      const legs = stop ? arrivals(network.streets, graph, stop) : [];
      return Math.min(...legs.map((leg) => (seconds[leg.state] ?? 0) + leg.seconds));
    });
  }
  const outward = secondsBetween(network.backward, job.from, from);
  const inward = secondsBetween(network.forward, job.to, to);
  const soonestIn = inward.reduce((least, seconds) => Math.min(least, seconds), Infinity);
  const tripsFrom = from.map(() => new Map<number, number>());
  for (const trip of trips) tripsFrom[trip.from]?.set(trip.to, trip.seconds);

  return tripsFrom.filter((found, row) => {
    const out = outward[row] ?? 0;
    if (!from[row]) return false;
    if (found.size === job.nearest) return [...found.values()].some((s) => s > out + soonestIn);
    return out < Infinity && inward.some((back, end) => (found.get(end) ?? Infinity) > out + back);
  }).length;
}
