import { polygonsIn } from "../../../duckdb/mend.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { boxOfBoxes } from "../../../geometry/boxes.ts";
import { metersPerDegree } from "../../../geometry/ellipsoid.ts";
import type { Bbox } from "../../../wire/values.ts";

// SQL for laying one area over another. Each result is polygons alone, with no stray line or point.

export const inside = (a: string, b: string) =>
  `ST_CollectionExtract(ST_Intersection(${a}, ${b}), 3)`;

export const outside = (a: string, b: string) =>
  `ST_CollectionExtract(ST_Difference(${a}, ${b}), 3)`;

/** A router's area, from its file read as `areas`. */
export const DRAWN = polygonsIn("ST_GeomFromWKB(areas.shape)");

/** All of a layer's polygons as one, which may be empty. */
export function unionOf(file: string): string {
  const all = `coalesce(ST_Union_Agg(${polygonsIn("geometry")}), 'POLYGON EMPTY'::GEOMETRY)`;
  return `(SELECT ${all} FROM ${readParquet(file)})`;
}

/** At least all that is within `meters` of a shape that lies in `boxes`. */
export function widened(shape: string, boxes: Bbox[], meters: number): string {
  const [, south, , north] = boxOfBoxes(boxes);
  const [east] = metersPerDegree(Math.min(89, Math.max(-south, north) + meters / 1e5));
  const [, up] = metersPerDegree(0);
  const flat = `ST_Affine(${shape}, ${east}, 0, 0, ${up}, 0, 0)`;
  // The extra makes up for the buffer's straight sides, and for the simplifying.
  const wide = `ST_Buffer(ST_SimplifyPreserveTopology(${flat}, ${meters / 100}), ${meters * 1.02})`;
  return `ST_Affine(${wide}, ${1 / east}, 0, 0, ${1 / up}, 0, 0)`;
}
