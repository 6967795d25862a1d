import { contours } from "d3-contour";
import { cutAtDateLine } from "../geometry/date-line.ts";
import { type LonLat, longitudeNear, metersPerDegree } from "../geometry/ellipsoid.ts";
import { crossingAt, edgesOf, type Path, type Rings } from "../geometry/shapes.ts";

const MAX_CELLS = 16e6;
/** A line is only drawn between neighbours, so depths past this many cells need not be exact. */
const RIM_CELLS = 1.5;
/** Keeps every line off the grid's points, where two rings could touch. In cells. */
const NUDGE = 0.01;
/** A hole of fewer cells than this is filled: it is finer than the method. */
const MIN_HOLE_CELLS = 25;

/** Ground that is covered by discs and polygons, traced on a grid. */
export class Outline {
  readonly #origin: LonLat;
  readonly #scale: [east: number, north: number];
  /** Metres east, metres south and radius. */
  readonly #discs: number[] = [];
  readonly #polygons: Rings[] = [];

  /** Distances are true near `origin`. */
  constructor(origin: LonLat) {
    this.#origin = origin;
    this.#scale = metersPerDegree(origin[1]);
  }

  addDisc(centre: LonLat, radius: number): void {
    const [x, y] = this.#toPlane(centre);
    this.#discs.push(x, y, radius);
  }

  addPolygon(rings: Rings): void {
    this.#polygons.push(rings.map((ring) => ring.map((corner) => this.#toPlane(corner))));
  }

  trace(finestMeters: number): Rings[] {
    if (this.#discs.length === 0) return [];
    const grid = this.#gridFor(finestMeters);
    const { left, top, cell, width, height, depths } = grid;
    for (let at = 0; at < this.#discs.length; at += 3) {
      const x = ((this.#discs[at] ?? 0) - left) / cell;
      const y = ((this.#discs[at + 1] ?? 0) - top) / cell;
      stamp(grid, x, y, Math.max((this.#discs[at + 2] ?? 0) / cell, MIN_RADIUS_CELLS));
    }
    for (const rings of this.#polygons)
      fill(
        grid,
        rings.map((ring) => ring.map(([x, y]) => [(x - left) / cell, (y - top) / cell])),
      );

    const traced = contours()
      .size([width, height])
      .contour(depths as unknown as number[], 0).coordinates as unknown as Rings[];
    // The library puts a value at the middle of its cell.
    const toGlobe = ([x, y]: LonLat): LonLat => [
      rounded(this.#origin[0] + (left + (x - 0.5) * cell) / this.#scale[0]),
      rounded(this.#origin[1] - (top + (y - 0.5) * cell) / this.#scale[1]),
    ];
    return traced
      .map((rings) => rings.filter((ring, at) => at === 0 || cellsIn(ring) >= MIN_HOLE_CELLS))
      .flatMap((rings) => cutAtDateLine(rings.map((ring) => ring.map(toGlobe))));
  }

  #toPlane([longitude, latitude]: LonLat): LonLat {
    const [x, y] = this.#origin;
    return [(longitudeNear(longitude, x) - x) * this.#scale[0], (y - latitude) * this.#scale[1]];
  }

  #gridFor(finestMeters: number): Grid {
    let [west, north, east, south] = [Infinity, Infinity, -Infinity, -Infinity];
    const include = (x = 0, y = 0, radius = 0) => {
      west = Math.min(west, x - radius);
      east = Math.max(east, x + radius);
      north = Math.min(north, y - radius);
      south = Math.max(south, y + radius);
    };
    const discs = this.#discs;
    for (let at = 0; at < discs.length; at += 3) include(discs[at], discs[at + 1], discs[at + 2]);
    for (const [outer = []] of this.#polygons) for (const [x, y] of outer) include(x, y);

    const cell = Math.max(finestMeters, Math.sqrt(((east - west) * (south - north)) / MAX_CELLS));
    const border = Math.ceil(RIM_CELLS + MIN_RADIUS_CELLS);
    const [left, top] = [west, north].map((edge) => (Math.floor(edge / cell) - border) * cell) as [
      number,
      number,
    ];
    const width = Math.ceil((east - left) / cell) + border + 1;
    const height = Math.ceil((south - top) / cell) + border + 1;
    const depths = new Float32Array(width * height).fill(-RIM_CELLS);
    return { left, top, cell, width, height, depths };
  }
}

/** A narrower disc could fall between the grid's points, and break a street into specks. */
export const MIN_RADIUS_CELLS = 1;

interface Grid {
  left: number;
  top: number;
  cell: number;
  width: number;
  height: number;
  /** How far inside the ground each point is, in cells. Negative outside. */
  depths: Float32Array;
}

function stamp({ width, depths }: Grid, x: number, y: number, radius: number): void {
  const reach = radius + RIM_CELLS;
  for (let row = Math.ceil(y - reach); row <= y + reach; row++) {
    const rise = (row - y) ** 2;
    const half = Math.sqrt(reach * reach - rise);
    for (let column = Math.ceil(x - half); column <= x + half; column++) {
      const at = row * width + column;
      const known = depths[at] ?? 0;
      if (known >= RIM_CELLS) continue;
      const depth = radius - Math.sqrt(rise + (column - x) ** 2);
      if (depth > known) depths[at] = Math.abs(depth) < NUDGE ? NUDGE : depth;
    }
  }
}

function fill({ width, depths }: Grid, rings: Rings): void {
  const crossings = new Map<number, number[]>();
  for (const edge of rings.flatMap(edgesOf)) {
    const [[, from], [, to]] = edge;
    for (let row = Math.ceil(Math.min(from, to)); row < Math.max(from, to); row++)
      crossings.set(row, [...(crossings.get(row) ?? []), crossingAt(edge, row) ?? 0]);
  }
  for (const [row, xs] of crossings) {
    xs.sort((a, b) => a - b);
    for (let at = 0; at < xs.length; at += 2) {
      const [from, to] = [Math.ceil(xs[at] ?? 0), Math.ceil(xs[at + 1] ?? 0)];
      depths.fill(RIM_CELLS, row * width + from, row * width + to);
    }
  }
}

function cellsIn(ring: Path): number {
  const twice = edgesOf(ring).reduce((sum, [a, b]) => sum + a[0] * b[1] - a[1] * b[0], 0);
  return Math.abs(twice) / 2;
}

/** To a centimetre. */
const rounded = (degrees: number) => Math.round(degrees * 1e7) / 1e7;
