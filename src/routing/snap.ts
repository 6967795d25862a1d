import Flatbush from "flatbush";
import { boxesAround } from "../geometry/boxes.ts";
import { type LonLat, longitudeNear, metersPerDegree } from "../geometry/ellipsoid.ts";
import { MODES } from "./modes.ts";
import type { Network } from "./network.ts";
import { ENCLOSED, hasFlag, PRIVATE, STRANDED, STRIDE, type Streets } from "./streets.ts";

/** Where a place joins the streets. */
export interface Stop {
  edge: number;
  /** Metres from the start of the edge. */
  along: number;
  /** Metres from the place. */
  gap: number;
}

/** A stranded or an enclosed edge gives way to any other that is up to this much further off. */
const PASSED_OVER_METERS = 200;
/** A place this near a motorway, a bridge or a tunnel is on it. */
const ON_ROAD_METERS = 10;
const FIRST_LOOK_METERS = 40;

/** Gives the nearest point on a public street, which is seldom a node. */
export function snapperOf({ mode, streets, index }: Network) {
  const edges = index && Flatbush.from(index);

  function within(point: LonLat, meters: number): { stop?: Stop; score: number } {
    let best: { stop?: Stop; score: number } = { score: Infinity };
    for (const box of boxesAround(point, meters)) {
      for (const edge of edges?.search(...box) ?? []) {
        if (hasFlag(streets, edge, PRIVATE)) continue;
        const stop = nearestOn(streets, edge, point);
        const isPoor =
          hasFlag(streets, edge, STRANDED) ||
          (hasFlag(streets, edge, ENCLOSED) && stop.gap > ON_ROAD_METERS);
        const score = stop.gap + (isPoor ? PASSED_OVER_METERS : 0);
        if (stop.gap <= meters && score < best.score) best = { stop, score };
      }
    }
    return best;
  }

  return (point: LonLat, maxGap = MODES[mode].maxGapMeters): Stop | undefined => {
    for (let meters = FIRST_LOOK_METERS; ; meters *= 3) {
      const { stop, score } = within(point, Math.min(meters, maxGap));
      if (score <= meters || meters >= maxGap) return stop;
    }
  };
}

function nearestOn({ firstCorner, corners }: Streets, edge: number, point: LonLat): Stop {
  const [east, north] = metersPerDegree(point[1]);
  const first = firstCorner[edge] ?? 0;
  const longitude = longitudeNear(point[0], corners[first]);
  let [least, along] = [Infinity, 0];
  for (let to = first + STRIDE; to < (firstCorner[edge + 1] ?? 0); to += STRIDE) {
    const from = to - STRIDE;
    const x = ((corners[from] ?? 0) - longitude) * east;
    const y = ((corners[from + 1] ?? 0) - point[1]) * north;
    const dx = ((corners[to] ?? 0) - longitude) * east - x;
    const dy = ((corners[to + 1] ?? 0) - point[1]) * north - y;
    const share = Math.max(0, Math.min(1, -(x * dx + y * dy) / (dx * dx + dy * dy || 1)));
    const squared = (x + share * dx) ** 2 + (y + share * dy) ** 2;
    if (squared >= least) continue;
    least = squared;
    along = (corners[from + 2] ?? 0) * (1 - share) + (corners[to + 2] ?? 0) * share;
  }
  return { edge, along, gap: Math.sqrt(least) };
}
