import { contours } from "d3-contour";
import { cutAtDateLine } from "../geometry/date-line.ts";
import { type LonLat, longitudeNear, metersPerDegree } from "../geometry/ellipsoid.ts";
import { edgesOf, type Path, type Rings } from "../geometry/shapes.ts";
import { fill, gridOver, stampAll } from "./grid.ts";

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
    this.#discs.push(this.#east(centre[0]), this.#south(centre[1]), radius);
  }

  addPolygon(rings: Rings): void {
    this.#polygons.push(rings.map((ring) => ring.map(([x, y]) => [this.#east(x), this.#south(y)])));
  }

  trace(finestMeters: number): Rings[] {
    if (this.#discs.length === 0) return [];
    const grid = gridOver(this.#discs, this.#polygons, finestMeters);
    const { left, top, cell, width, height, depths } = grid;
    stampAll(grid, this.#discs);
    for (const rings of this.#polygons) fill(grid, rings);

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

  #east(longitude: number): number {
    return (longitudeNear(longitude, this.#origin[0]) - this.#origin[0]) * this.#scale[0];
  }

  #south(latitude: number): number {
    return (this.#origin[1] - latitude) * this.#scale[1];
  }
}

function cellsIn(ring: Path): number {
  const twice = edgesOf(ring).reduce((sum, [a, b]) => sum + a[0] * b[1] - a[1] * b[0], 0);
  return Math.abs(twice) / 2;
}

/** To a centimetre. */
const rounded = (degrees: number) => Math.round(degrees * 1e7) / 1e7;
