import { Problem } from "../base/problem.ts";
import { boxOf, frameOf, WORLD } from "../geometry/boxes.ts";
import type { Bbox } from "../wire/values.ts";
import type { Point } from "./frame.ts";
import type { Host } from "./host.ts";
import { projectionOf } from "./projection.ts";
import { DEGREES } from "./tiff/crs.ts";
import { type Affine, apply, coarsened, inverse } from "./tiff/georeference.ts";
import type { Level } from "./tiff/level.ts";
import type { Tiff } from "./tiff/open.ts";

/** Where one level's cells lie on Earth. Positions come many at once, as x, y, x, y… */
export interface Grid {
  width: number;
  height: number;
  /** Its coordinates are longitude and latitude, which may run past ±180°. */
  isInDegrees: boolean;
  toWorld: Affine;
  toPixels(degrees: Float64Array): Promise<Float64Array>;
  toDegrees(pixels: Float64Array): Promise<Float64Array>;
}

const EXTENT_STEPS = 32;

export function gridOf({ place, full }: Tiff, { width, height }: Level, host: Host): Grid {
  if (!place) throw new Problem("unplaced_raster", "The file holds no coordinates.");
  const { crs } = place;
  if (!crs) {
    const detail =
      "The file's coordinate system is missing or unknown. Save it in one that has an EPSG code.";
    throw new Problem("unplaced_raster", detail);
  }
  const toWorld = coarsened(place.toWorld, full.width / width, full.height / height);
  const fromWorld = inverse(toWorld);
  const projection = projectionOf(crs);
  const project = async (pairs: Float64Array, way: "fromDegrees" | "toDegrees") => {
    // Left as they are, since a projection would wrap longitudes past 180.
    if (crs === DEGREES || pairs.length === 0) return pairs;
    if (projection) return mapPairs(pairs, projection[way]);
    return way === "toDegrees"
      ? host.project(pairs, crs, DEGREES)
      : host.project(pairs, DEGREES, crs);
  };
  return {
    width,
    height,
    toWorld,
    isInDegrees: crs === DEGREES,
    toPixels: async (degrees) => transformed(await project(degrees, "fromDegrees"), fromWorld),
    toDegrees: (pixels) => project(transformed(pixels, toWorld), "toDegrees"),
  };
}

function transformed(pairs: Float64Array, [a, b, c, d, e, f]: Affine): Float64Array {
  const result = new Float64Array(pairs.length);
  for (let at = 0; at < pairs.length; at += 2) {
    const x = pairs[at] ?? 0;
    const y = pairs[at + 1] ?? 0;
    result[at] = a * x + b * y + c;
    result[at + 1] = d * x + e * y + f;
  }
  return result;
}

function mapPairs(pairs: Float64Array, convert: (point: Point) => Point): Float64Array {
  const result = new Float64Array(pairs.length).fill(Number.NaN);
  for (let at = 0; at < pairs.length; at += 2) {
    const point = pairAt(pairs, at / 2);
    if (point.every(Number.isFinite)) result.set(convert(point) ?? [], at);
  }
  return result;
}

export function pairAt(pairs: Float64Array, index: number): Point {
  return [pairs[2 * index] ?? Number.NaN, pairs[2 * index + 1] ?? Number.NaN];
}

export function pointsOf(pairs: Float64Array): Point[] {
  return Array.from({ length: pairs.length / 2 }, (_, index) => pairAt(pairs, index));
}

/** Evenly spaced points over a box, row by row, `steps` + 1 each way. */
export function latticeOver([left, top, right, bottom]: Bbox, steps: number): Point[] {
  const along = Array.from({ length: steps + 1 }, (_, step) => step / steps);
  return along.flatMap((down) =>
    along.map((across): Point => [left + (right - left) * across, top + (bottom - top) * down]),
  );
}

/** In degrees, with east past 180 if need be. Undefined if no part of it is on Earth. */
export async function extentOf(grid: Grid): Promise<Bbox | undefined> {
  const { width, height, toWorld } = grid;
  const pixels = latticeOver([0, 0, width, height], grid.isInDegrees ? 1 : EXTENT_STEPS);
  if (grid.isInDegrees) {
    const box = boxOf(pixels.map((pixel) => apply(toWorld, pixel)));
    return box.every((edge, at) => Math.abs(edge) <= (at % 2 ? 100 : 370)) ? box : undefined;
  }
  const degrees = await grid.toDegrees(Float64Array.from(pixels.flat()));
  const back = await grid.toPixels(Float64Array.of(...degrees, 0, -90, 0, 90));
  // The corners of a map of the whole world are off the Earth, and do not come back.
  const placed = pointsOf(degrees).filter((_, at) => {
    const [[x, y], [column = 0, row = 0] = []] = [pairAt(back, at), pixels[at]];
    return Math.hypot(x - column, y - row) < 1 + Math.max(width, height) / 1000;
  });
  const box = frameOf(placed.map((point) => boxOf([point])));
  if (!box) return undefined;
  if (placed.length < pixels.length) return WORLD;
  const [hasSouthPole, hasNorthPole] = [0, 1].map((pole) => {
    const [x, y] = pairAt(back, pixels.length + pole);
    return x >= 0 && x <= width && y >= 0 && y <= height;
  });
  const isAllRound = hasSouthPole || hasNorthPole || box[2] - box[0] > 330;
  return isAllRound ? [-180, hasSouthPole ? -90 : box[1], 180, hasNorthPole ? 90 : box[3]] : box;
}
