import { buffer as turfBuffer } from "@turf/buffer";
import type { Geometry, MultiPolygon, Polygon } from "geojson";
import { boxOf } from "./boxes.ts";
import { cutAtDateLine, shifted, union, unwrap } from "./date-line.ts";
import {
  edgesOf,
  fromPaths,
  fromPolygons,
  type Path,
  partsOf,
  pathsOf,
  polygonsOf,
  type Rings,
  type SimpleShape,
} from "./shapes.ts";
import { distanceMeters, type LonLat, METERS_PER_DEGREE } from "./sphere.ts";

/** 128 sides: a circle's radius falls short by at most 0.03%. */
const STEPS_PER_QUARTER = 32;
/** Turf buffers on a plane through the shape's middle. This far out, that is 2.6% wrong. */
const MAX_REACH_METERS = 2_500_000;
const MAX_EDGE_DEGREES = 0.1;

export type Refusal = "covers_pole" | "too_wide";

/** Everything within `meters`, on the sphere, cut at ±180°. Null when that is no area at all. */
export function buffer(
  geometry: Geometry | null,
  meters: number,
): Polygon | MultiPolygon | null | Refusal {
  const parts = meters === 0 ? [] : partsOf(geometry);
  const polygons = meters === 0 ? polygonsOf(geometry).flatMap(cutAtDateLine) : [];
  for (const part of parts) {
    const buffered = bufferPart(part, meters);
    if (typeof buffered === "string") return buffered;
    polygons.push(...buffered);
  }
  if (polygons.length === 0) return null;
  return fromPolygons(parts.length > 1 ? union(polygons) : polygons);
}

function bufferPart(part: SimpleShape, meters: number): Rings[] | Refusal {
  const paths = pathsOf(part).map(densify);
  const [outline = []] = paths;
  const [west, south, east, north] = boxOf(outline);
  if (Math.max(north, -south) + meters / METERS_PER_DEGREE >= 90) return "covers_pole";
  const middle: LonLat = [(west + east) / 2, (south + north) / 2];
  if (outline.some((point) => distanceMeters(middle, point) > MAX_REACH_METERS)) return "too_wide";

  // Turf cannot work across the date line, so the shape is moved to Greenwich and back.
  const moved = shifted(paths, -middle[0]);
  const result = turfBuffer(fromPaths(part.type, moved), meters, {
    units: "meters",
    steps: STEPS_PER_QUARTER,
  });
  return polygonsOf(result?.geometry ?? null).flatMap((rings) => {
    const unwrapped = rings.map((ring) => unwrap(ring));
    return cutAtDateLine(shifted(unwrapped, middle[0]));
  });
}

/** GeoJSON's edges are straight in degrees; on Turf's plane a long one would bend away. */
function densify(path: Path): Path {
  const between = edgesOf(path).flatMap(([from, to]) => {
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const steps = Math.ceil(Math.hypot(dx, dy) / MAX_EDGE_DEGREES);
    return Array.from(
      { length: steps },
      (_, step): LonLat => [from[0] + (dx * step) / steps, from[1] + (dy * step) / steps],
    );
  });
  return [...between, ...path.slice(-1)];
}
