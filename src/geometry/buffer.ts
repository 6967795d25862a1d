import { buffer as turfBuffer } from "@turf/buffer";
import type { Geometry, MultiPolygon, Polygon } from "geojson";
import { boxOf } from "./boxes.ts";
import { cutAtDateLine, union, unwrap } from "./date-line.ts";
import {
  type Course,
  courseBetween,
  destination,
  distanceMeters,
  type LonLat,
  METERS_PER_DEGREE,
  RADIANS,
} from "./ellipsoid.ts";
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

/** 128 sides: a circle's radius falls short by at most 0.03%. */
const STEPS_PER_QUARTER = 32;
/** Turf buffers on a plane through a shape's middle. This far out, that is 0.02% wrong. */
const TRUE_WITHIN_METERS = 220_000;
const MAX_REACH_METERS = 2_500_000;
/** How far an edge may bend from its true course, as a share of the buffer's width. */
const MAX_BEND = 0.0001;
const MIN_EDGE_DEGREES = 0.002;
const TURF_RADIUS = 6_371_008.8;

export type Refusal = "covers_pole" | "too_wide";

/** Everything within `meters`, on the ellipsoid, cut at ±180°. Null when that is no area at all. */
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
  const paths = pathsOf(part).map((path) => densify(path, meters));
  const [outline = []] = paths;
  const [, south, , north] = boxOf(outline);
  if (Math.max(north, -south) + meters / METERS_PER_DEGREE >= 90) return "covers_pole";
  const middle = middleOf(outline);
  const reach = outline.reduce((most, point) => Math.max(most, distanceMeters(middle, point)), 0);
  if (reach > MAX_REACH_METERS) return "too_wide";
  if (reach <= TRUE_WITHIN_METERS) return bufferNearby(part.type, paths, meters);

  const edges = paths
    .flatMap(stretchesOf)
    .flatMap((path) => bufferNearby("LineString", [path], meters));
  return union([...edges, ...polygonsOf(part).flatMap(cutAtDateLine)]);
}

/**
 * Turf knows only a sphere, and not the date line. So each point is moved to where it has the same
 * distance and bearing from 0°, 0° on that sphere as it has from the shape's middle, and back.
 */
function bufferNearby(type: SimpleShape["type"], paths: Path[], meters: number): Rings[] {
  const middle = middleOf(paths[0] ?? []);
  const moved = paths.map((path) => path.map((point) => onSphere(courseBetween(middle, point))));
  const result = turfBuffer(fromPaths(type, moved), meters, {
    units: "meters",
    steps: STEPS_PER_QUARTER,
  });
  const back = (ring: Path) => ring.map((point) => destination(middle, courseOnSphere(point)));
  return polygonsOf(result?.geometry ?? null).flatMap((rings) =>
    cutAtDateLine(rings.map((ring) => unwrap(back(ring), middle[0]))),
  );
}

function onSphere({ meters, bearing }: Course): LonLat {
  const [arc, heading] = [meters / TURF_RADIUS, bearing * RADIANS];
  return [
    Math.atan2(Math.sin(heading) * Math.sin(arc), Math.cos(arc)) / RADIANS,
    Math.asin(Math.cos(heading) * Math.sin(arc)) / RADIANS,
  ];
}

function courseOnSphere([longitude, latitude]: LonLat): Course {
  const across = Math.cos(latitude * RADIANS);
  const [east, north] = [across * Math.sin(longitude * RADIANS), Math.sin(latitude * RADIANS)];
  const arc = Math.atan2(Math.hypot(east, north), across * Math.cos(longitude * RADIANS));
  return { meters: arc * TURF_RADIUS, bearing: Math.atan2(east, north) / RADIANS };
}

function middleOf(path: Path): LonLat {
  const [west, south, east, north] = boxOf(path);
  return [(west + east) / 2, (south + north) / 2];
}

/** A long path as several, end to end, each of which is small enough to be buffered truly. */
function stretchesOf(path: Path): Path[] {
  const stretches: Path[] = [];
  let start = 0;
  for (const [at, point] of path.entries()) {
    const isFull = distanceMeters(path[start] ?? point, point) > TRUE_WITHIN_METERS;
    if (!isFull && at < path.length - 1) continue;
    stretches.push(path.slice(start, at + 1));
    start = at;
  }
  return stretches;
}

/** GeoJSON's edges are straight in degrees; on Turf's plane a long one would bend away. */
function densify(path: Path, meters: number): Path {
  const longest = Math.max(
    Math.sqrt((8 * MAX_BEND * meters) / TURF_RADIUS) / RADIANS,
    MIN_EDGE_DEGREES,
  );
  const between = edgesOf(path).flatMap(([from, to]) => {
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const steps = Math.ceil(Math.hypot(dx, dy) / longest);
    return Array.from(
      { length: steps },
      (_, step): LonLat => [from[0] + (dx * step) / steps, from[1] + (dy * step) / steps],
    );
  });
  return [...between, ...path.slice(-1)];
}
