import clipping, { type Polygon as Clippable } from "polygon-clipping";
import { boxOf } from "./boxes.ts";
import { type LonLat, longitudeNear } from "./ellipsoid.ts";
import type { Path, Rings } from "./shapes.ts";

/** The same path with no jump of more than 180°, so that it may run past ±180. */
export function unwrap(path: Path, start = path[0]?.[0] ?? 0): Path {
  let previous = start;
  return path.map(([longitude, latitude]) => {
    previous = longitudeNear(longitude, previous);
    return [previous, latitude];
  });
}

export function shifted(paths: Path[], degrees: number): Path[] {
  return paths.map((path) => path.map(([longitude, latitude]) => [longitude + degrees, latitude]));
}

/** A polygon that may run past ±180°, as one or more that do not. */
export function cutAtDateLine(rings: Rings): Rings[] {
  const [west, , east] = boxOf(rings[0] ?? []);
  if (west >= -180 && east <= 180) return [rings];
  const world: Path = [
    [-180, -90],
    [180, -90],
    [180, 90],
    [-180, 90],
  ];
  return [-360, 0, 360].flatMap((degrees) =>
    clipping.intersection(clippable(shifted(rings, degrees)), clippable([world])),
  );
}

/** A polygon whose edges take the short way round the globe, as plain longitudes and latitudes. */
export function flattenSpherical(rings: Rings): Rings[] {
  const isAtPole = (ring: Path) => ring.every(([, latitude]) => Math.abs(latitude) > 89.9);
  const [outer = [], ...holes] = rings
    .filter((ring) => !isAtPole(ring))
    .map((ring) => unwrap(ring));
  const [first, last] = [outer[0], outer.at(-1)];
  if (!first || !last) return [];
  // A ring that ends a whole turn from where it began goes round a pole.
  const pole = Math.sign(first[1]) * 90;
  const closing: LonLat[] = first[0] === last[0] ? [] : [[last[0], pole], [first[0], pole], first];
  return cutAtDateLine([[...outer, ...closing], ...holes]);
}

/** Merges what overlaps, and mends rings that cross themselves. */
export function union(polygons: Rings[]): Rings[] {
  return clipping.union(polygons.map(clippable));
}

function clippable(rings: Rings): Clippable {
  return rings.map((ring) => ring.map(([longitude, latitude]) => [longitude, latitude]));
}
