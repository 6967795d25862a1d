import type { Geometry } from "geojson";
import { boxOf, boxOfBoxes, overlap } from "../geometry/boxes.ts";
import {
  distanceMeters,
  type LonLat,
  longitudeNear,
  metersPerDegree,
} from "../geometry/ellipsoid.ts";
import { indexNearest } from "../geometry/nearest.ts";
import {
  centreOf,
  edgesOf,
  interiorPointOf,
  type Path,
  partsOf,
  pathsOf,
} from "../geometry/shapes.ts";
import type { Bbox } from "../wire/values.ts";
import type { TripJob } from "./jobs.ts";

/** Boxes are rounded out to this many to a degree, so that like questions share a network. */
const STEPS_PER_DEGREE = 100;

/** Boxes that hold all within `meters` of the given ones, and do not touch. They may pass ±180°. */
export function regionAround(boxes: Bbox[], meters: number): Bbox[] {
  const reference = boxes[0]?.[0];
  let region: Bbox[] = [];
  for (const box of boxes) {
    const turn = longitudeNear(box[0], reference) - box[0];
    let joined = roundedOut(grown([box[0] + turn, box[1], box[2] + turn, box[3]], meters));
    for (;;) {
      const met = region.filter((other) => overlap(other, joined));
      if (met.length === 0) break;
      region = region.filter((other) => !met.includes(other));
      joined = boxOfBoxes([joined, ...met]);
    }
    region.push(joined);
  }
  return region;
}

/** One for each point, line and polygon. */
export function boxesOf(shapes: (Geometry | null)[]): Bbox[] {
  return shapes.flatMap(partsOf).map((part) => boxOf(pathsOf(part)[0] ?? []));
}

/** It shrinks if `meters` is negative. */
export function grown([west, south, east, north]: Bbox, meters: number): Bbox {
  const height = meters / metersPerDegree(0)[1];
  const polemost = Math.min(89, Math.max(-south, north) + Math.abs(height));
  const width = meters / metersPerDegree(polemost)[0];
  return [west - width, Math.max(-90, south - height), east + width, Math.min(90, north + height)];
}

function roundedOut(box: Bbox): Bbox {
  const round = (edge: number, at: number) =>
    (at < 2 ? Math.floor : Math.ceil)(edge * STEPS_PER_DEGREE) / STEPS_PER_DEGREE;
  return box.map(round) as Bbox;
}

/** A box round each origin and the ends that its trips are likely to have, and the longest way to one. */
export function spanOfTrips({ from, to, nearest }: TripJob): { boxes: Bbox[]; meters: number } {
  const ends = to.filter((point) => point !== null);
  const spots = ends.map((point, id) => ({ id, point, radius: 0 }));
  const near = nearest && nearest < ends.length ? indexNearest(spots, nearest) : undefined;
  let meters = 0;
  const boxes = from.flatMap((origin) => {
    if (!origin) return [];
    const ids = near?.({ id: -1, point: origin, radius: 0 });
    const own = ids?.map((id) => ends[id] ?? origin) ?? ends;
    for (const end of own) meters = Math.max(meters, distanceMeters(origin, end));
    return [boxOf([origin, ...own.map(([x, y]): LonLat => [longitudeNear(x, origin[0]), y])])];
  });
  return { boxes, meters };
}

export const isOnePoint = (shape: Geometry) =>
  String(partsOf(shape).map(({ type }) => type)) === "Point";

/** The one point that stands for a shape. It is on the shape, which a centre need not be. */
export function middleOf(shape: Geometry | null): LonLat | null {
  const inside = interiorPointOf(shape);
  if (inside) return inside;
  const paths = partsOf(shape).map((part) => pathsOf(part)[0] ?? []);
  const [longest] = paths
    .map((path) => ({ path, meters: lengthOf(path) }))
    .sort((a, b) => b.meters - a.meters);
  if (longest?.meters) return pointAlong(longest.path, longest.meters / 2);
  const centre = centreOf(shape);
  if (!centre) return null;
  return paths
    .flat()
    .reduce((a, b) => (distanceMeters(b, centre) < distanceMeters(a, centre) ? b : a));
}

const lengthOf = (path: Path) =>
  edgesOf(path).reduce((meters, edge) => meters + distanceMeters(...edge), 0);

function pointAlong(path: Path, along: number): LonLat | null {
  let left = along;
  for (const [from, to] of edgesOf(path)) {
    const meters = distanceMeters(from, to);
    const between = (axis: 0 | 1) => from[axis] + (left / meters) * (to[axis] - from[axis]);
    if (left < meters) return [between(0), between(1)];
    left -= meters;
  }
  return null;
}
