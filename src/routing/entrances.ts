import { distanceMeters, type LonLat } from "../geometry/ellipsoid.ts";
import { edgesOf, type Path, pathsOf, type SimpleShape } from "../geometry/shapes.ts";
import type { Stop } from "./snap.ts";

/** A line or an outline is tried at this spacing, and joins every street that comes this near. */
const ENTRANCE_METERS = 30;

type Snap = (point: LonLat, maxGap?: number) => Stop | undefined;

/** Where a place joins the streets. A park is reached at its edge, not at its middle. */
export function entrancesOf(shape: SimpleShape, snap: Snap): Stop[] {
  const points = pathsOf(shape).flatMap(pointsAlong);
  const near = shape.type === "Point" ? [] : points.flatMap((p) => snap(p, ENTRANCE_METERS) ?? []);
  if (near.length > 0) return near;
  const stops = points.flatMap((point) => snap(point) ?? []);
  return stops.sort((a, b) => a.gap - b.gap).slice(0, 1);
}

function pointsAlong(path: Path): Path {
  const between = edgesOf(path).flatMap(([from, to]) => {
    const steps = Math.ceil(distanceMeters(from, to) / ENTRANCE_METERS);
    return Array.from({ length: steps }, (_, step): LonLat => {
      const share = (step + 1) / steps;
      return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
    });
  });
  return [...path.slice(0, 1), ...between];
}
