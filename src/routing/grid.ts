import { boxOf } from "../geometry/boxes.ts";
import { crossingAt, edgesOf, type Rings } from "../geometry/shapes.ts";

const MAX_CELLS = 16e6;
/** A narrower disc could fall between the grid's points, and break a street into specks. */
export const MIN_RADIUS_CELLS = 1;
/** A line is only drawn between neighbours, so depths past this many cells need not be exact. */
const RIM_CELLS = 1.5;
/** Keeps every line off the grid's points, where two rings could touch. In cells. */
const NUDGE = 0.01;

/** Points on a plane whose metres run east and south. */
export interface Grid {
  left: number;
  top: number;
  cell: number;
  width: number;
  height: number;
  /** How far inside the ground each point is, in cells. Negative outside. */
  depths: Float32Array;
}

/** `discs` has the x, y and radius of each. */
export function gridOver(discs: number[], polygons: Rings[], finestMeters: number): Grid {
  let [west, north, east, south] = boxOf(polygons.flatMap(([outer = []]) => outer));
  for (let at = 0; at < discs.length; at += 3) {
    const radius = discs[at + 2] ?? 0;
    west = Math.min(west, (discs[at] ?? 0) - radius);
    east = Math.max(east, (discs[at] ?? 0) + radius);
    north = Math.min(north, (discs[at + 1] ?? 0) - radius);
    south = Math.max(south, (discs[at + 1] ?? 0) + radius);
  }
  const cell = Math.max(finestMeters, Math.sqrt(((east - west) * (south - north)) / MAX_CELLS));
  const border = Math.ceil(RIM_CELLS + MIN_RADIUS_CELLS);
  const left = (Math.floor(west / cell) - border) * cell;
  const top = (Math.floor(north / cell) - border) * cell;
  const width = Math.ceil((east - left) / cell) + border + 1;
  const height = Math.ceil((south - top) / cell) + border + 1;
  const depths = new Float32Array(width * height).fill(-RIM_CELLS);
  return { left, top, cell, width, height, depths };
}

const PASSES = 8;

/** A few discs from all over cover most of the ground, and most of the rest can then be passed over. */
export function stampAll(grid: Grid, discs: number[]): void {
  const { left, top, cell } = grid;
  for (let pass = 0; pass < PASSES; pass++) {
    for (let at = 3 * pass; at < discs.length; at += 3 * PASSES) {
      const x = ((discs[at] ?? 0) - left) / cell;
      const y = ((discs[at + 1] ?? 0) - top) / cell;
      const radius = Math.max((discs[at + 2] ?? 0) / cell, MIN_RADIUS_CELLS);
      if (!isBuried(grid, x, y, radius)) stamp(grid, x, y, radius);
    }
  }
}

/** As x and y in turn: the centre, and points on the rim that are near enough to close it. */
const PROBES = Float64Array.from({ length: 2 * 17 }, (_, at) =>
  at < 2 ? 0 : (at % 2 ? Math.sin : Math.cos)(((at >> 1) * Math.PI) / 8),
);

/** Such a disc moves no outline. It could fill only a hole that is too small to be drawn. */
function isBuried({ width, depths }: Grid, x: number, y: number, radius: number): boolean {
  for (let at = 0; at < PROBES.length; at += 2) {
    const column = (x + radius * (PROBES[at] ?? 0) + 0.5) | 0;
    const row = (y + radius * (PROBES[at + 1] ?? 0) + 0.5) | 0;
    if ((depths[row * width + column] ?? 0) < RIM_CELLS) return false;
  }
  return true;
}

function stamp({ width, depths }: Grid, x: number, y: number, radius: number): void {
  const reach = radius + RIM_CELLS;
  for (let row = Math.ceil(y - reach) | 0; row <= y + reach; row++) {
    const rise = (row - y) * (row - y);
    const half = Math.sqrt(reach * reach - rise);
    const last = (x + half) | 0;
    for (let column = Math.ceil(x - half) | 0; column <= last; column++) {
      const at = row * width + column;
      const known = depths[at] ?? 0;
      if (known >= RIM_CELLS) continue;
      const depth = radius - Math.sqrt(rise + (column - x) * (column - x));
      if (depth > known) depths[at] = Math.abs(depth) < NUDGE ? NUDGE : depth;
    }
  }
}

export function fill({ left, top, cell, width, depths }: Grid, rings: Rings): void {
  const crossings = new Map<number, number[]>();
  for (const edge of rings.flatMap(edgesOf)) {
    const [[, from], [, to]] = edge;
    const last = (Math.max(from, to) - top) / cell + 1;
    for (let row = Math.floor((Math.min(from, to) - top) / cell); row <= last; row++) {
      const x = crossingAt(edge, top + row * cell);
      if (x !== undefined)
        crossings.set(row, [...(crossings.get(row) ?? []), Math.ceil((x - left) / cell)]);
    }
  }
  for (const [row, columns] of crossings) {
    columns.sort((a, b) => a - b);
    for (let at = 0; at < columns.length; at += 2)
      depths.fill(
        RIM_CELLS,
        row * width + (columns[at] ?? 0),
        row * width + (columns[at + 1] ?? 0),
      );
  }
}
