import { isRecord } from "../../../../base/json.ts";
import { overlap } from "../../../../geometry/boxes.ts";
import type { LonLat } from "../../../../geometry/ellipsoid.ts";
import type { Bbox } from "../../../../wire/values.ts";
import { inDegrees } from "../../degrees.ts";
import type { LinkJob, Page } from "../../service.ts";

/** A stated extent is often rounded, or out of date. */
const EXTENT_MARGIN_DEGREES = 0.5;

/** The same shape with its first two axes exchanged. */
export function swapped<Shape>(shape: Shape): Shape {
  if (Array.isArray(shape))
    return (
      typeof shape[0] === "number" ? [shape[1], shape[0], ...shape.slice(2)] : shape.map(swapped)
    ) as Shape;
  if (!isRecord(shape)) return shape;
  return {
    ...shape,
    coordinates: swapped(shape.coordinates),
    geometries: swapped(shape.geometries),
  };
}

/** One corner of each row's shape, in degrees. */
export function cornersOf({ rows, crs }: Page, job: LinkJob): Promise<LonLat[]> {
  const first = (item: unknown): LonLat[] => {
    if (isRecord(item)) return first(item.coordinates ?? item.geometries);
    if (!Array.isArray(item)) return [];
    return typeof item[0] === "number" ? [[item[0], item[1]]] : first(item[0]);
  };
  return inDegrees(
    rows.flatMap(({ shape }) => first(shape)),
    crs,
    job,
  );
}

export function boxAround([x, y]: LonLat, degrees: number): Bbox {
  return [x - degrees, y - degrees, x + degrees, y + degrees];
}

export function withAxesSwapped(page: Page): Page {
  return { ...page, rows: page.rows.map((row) => ({ ...row, shape: swapped(row.shape) })) };
}

/** Whether some of a page's shapes lie in a box, or it has none. */
export async function liesIn(extent: Bbox, page: Page, job: LinkJob): Promise<boolean> {
  const corners = await cornersOf(page, job);
  const isNear = (corner: LonLat) => overlap(boxAround(corner, EXTENT_MARGIN_DEGREES), extent);
  return corners.length === 0 || corners.some(isNear);
}
