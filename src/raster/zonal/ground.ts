import { zoneArea } from "../../geometry/area.ts";
import { geocentric, metersPerDegree } from "../../geometry/ellipsoid.ts";
import type { Bbox } from "../../wire/values.ts";
import { type Grid, latticeOver, pairAt } from "../grid.ts";
import { AREA, densified, LINE, type Shape, signedArea } from "./shapes.ts";

/** In square metres, of the cell whose centre is there. */
export type CellArea = (x: number, y: number) => number;

/** True within `window`, which is in pixels. A projection is measured at `steps` places each way. */
export async function cellAreas(grid: Grid, window: Bbox, steps = 64): Promise<CellArea> {
  const [across, skew, , tilt, down, north] = grid.toWorld;
  if (grid.isInDegrees && !skew && !tilt) {
    const edge = (row: number) => zoneArea(Math.max(-90, Math.min(90, north + row * down)));
    const rows = new Float64Array(Math.ceil(window[3] - window[1]));
    for (let at = 0; at < rows.length; at++) {
      rows[at] = Math.abs(((edge(window[1] + at + 1) - edge(window[1] + at)) * across) / 360);
    }
    return (_x, y) => rows[Math.floor(y - window[1])] ?? 0;
  }
  const nodes = latticeOver(window, steps);
  const crosses = nodes.flatMap(([x, y]) => [x - 0.5, y, x + 0.5, y, x, y - 0.5, x, y + 0.5]);
  const degrees = await grid.toDegrees(Float64Array.from(crosses));
  const measured = nodes.map((_, node) => {
    const side = (from: number) => {
      const [start, end] = [from, from + 1].map((at) => geocentric(pairAt(degrees, 4 * node + at)));
      return end?.map((value, axis) => value - (start?.[axis] ?? 0)) ?? [];
    };
    const [[a = 0, b = 0, c = 0], [d = 0, e = 0, f = 0]] = [side(0), side(2)];
    return Math.hypot(b * f - c * e, c * d - a * f, a * e - b * d);
  });
  // Off the edge of a map of the world, where no shape lies.
  const usual = measured.filter(Number.isFinite).sort((a, b) => a - b);
  const areas = measured.map((area) =>
    Number.isFinite(area) ? area : (usual[usual.length >> 1] ?? 0),
  );
  const [left, top, right, bottom] = window;
  return (x, y) => {
    const u = ((x - left) / (right - left)) * steps;
    const v = ((y - top) / (bottom - top)) * steps;
    const at = Math.floor(v) * (steps + 1) + Math.floor(u);
    const along = (from: number) =>
      (areas[from] ?? 0) * (1 - (u % 1)) + (areas[from + 1] ?? 0) * (u % 1);
    return along(at) * (1 - (v % 1)) + along(at + steps + 1) * (v % 1);
  };
}

/** The side of a square of the middle cell's area. */
export async function cellMetresOf(grid: Grid): Promise<number> {
  const [x, y] = [grid.width >> 1, grid.height >> 1];
  const areaAt = await cellAreas(grid, [x, y, x + 1, y + 1], 1);
  return Math.sqrt(areaAt(x + 0.5, y + 0.5)) || 1;
}

/** The metres of each edge of a path in degrees, none of them long. */
export function edgeLengths(path: Float64Array): Float64Array {
  const lengths = new Float64Array(path.length / 2 - 1);
  for (let edge = 0; edge < lengths.length; edge++) {
    const [[x0, y0], [x1, y1]] = [pairAt(path, edge), pairAt(path, edge + 1)];
    const [east, north] = metersPerDegree((y0 + y1) / 2);
    lengths[edge] = Math.hypot((x1 - x0) * east, (y1 - y0) * north);
  }
  return lengths;
}

/** A shape's square metres, its metres, or the number of its points. */
export function groundOf({ dimension, parts }: Shape): number {
  if (dimension !== AREA && dimension !== LINE) return parts.length;
  let total = 0;
  for (const { paths } of parts) {
    for (const [at, path] of paths.map(densified).entries()) {
      if (dimension === LINE) total += edgeLengths(path).reduce((sum, metres) => sum + metres, 0);
      else total += ringArea(path) * (at === 0 ? 1 : -1);
    }
  }
  return total;
}

/** In square metres, and quick: good enough to choose a level by. */
export function roughArea({ dimension, parts }: Shape): number {
  if (dimension !== AREA) return 0;
  let total = 0;
  for (const { box, paths } of parts) {
    const [east, north] = metersPerDegree((box[1] + box[3]) / 2);
    for (const [at, ring] of paths.entries()) {
      total += Math.abs(signedArea(ring)) * east * north * (at === 0 ? 1 : -1);
    }
  }
  return total;
}

function ringArea(ring: Float64Array): number {
  let area = 0;
  for (let at = 2; at < ring.length; at += 2) {
    const middle = ((ring[at + 1] ?? 0) + (ring[at - 1] ?? 0)) / 2;
    area += ((ring[at] ?? 0) - (ring[at - 2] ?? 0)) * zoneArea(middle);
  }
  return Math.abs(area / 360);
}
