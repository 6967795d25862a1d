import { Problem } from "../../base/problem.ts";
import { longitudeNear } from "../../geometry/ellipsoid.ts";
import type { Grid } from "../grid.ts";
import type { Samples } from "../tiff/samples.ts";
import { writeColumns } from "./columns.ts";
import { hasData, type Reading, type Run } from "./tally.ts";

const MAX_LISTED_CELLS = 1e6;
/** Anticlockwise on a grid whose rows run south. */
const CORNERS = [
  [0, 0],
  [0, 1],
  [1, 1],
  [1, 0],
] as const;

/** The cells above zero that one shape covers, and what each gives to its sum. */
export class CellList {
  readonly shape: number;
  readonly #file: string;
  readonly #cells = {
    x: [] as number[],
    y: [] as number[],
    amount: [] as number[],
    share: [] as number[],
  };

  constructor(file: string, shape: number) {
    this.#file = file;
    this.shape = shape;
  }

  add(values: Samples, reading: Reading, run: Run, column: number, row: number): void {
    const { x, y, amount, share } = this.#cells;
    for (let at = 0; at < run.length; at++) {
      const stored = values[run.start + at] ?? Number.NaN;
      const value = stored * reading.scale + reading.offset;
      if (!hasData(stored, reading) || value <= 0) continue;
      x.push(column + at);
      y.push(row);
      amount.push(value * run.share);
      share.push(run.share);
    }
    if (x.length > MAX_LISTED_CELLS) {
      throw new Problem(
        "too_large",
        "More than a million cells there have people, which is too many to list.",
        {
          fixHint: "Leave out cells, or take a smaller area.",
        },
      );
    }
  }

  /** As `x`, `y`, `amount` and `share`, with the corners in degrees as `lon0`, `lat0` to `lat3`. */
  async write(grid: Grid | undefined): Promise<void> {
    const { x, y } = this.#cells;
    const pixels = new Float64Array(x.length * 8);
    for (const [cell, column] of x.entries()) {
      for (const [corner, [across, down]] of CORNERS.entries()) {
        pixels[cell * 8 + corner * 2] = column + across;
        pixels[cell * 8 + corner * 2 + 1] = (y[cell] ?? 0) + down;
      }
    }
    const degrees = (await grid?.toDegrees(pixels)) ?? pixels;
    const longitude = (cell: number, corner: number) =>
      longitudeNear(degrees[cell * 8 + corner * 2] ?? 0, longitudeNear(degrees[cell * 8] ?? 0));
    const corners = CORNERS.flatMap((_, corner) => [
      [`lon${corner}`, x.map((_, cell) => longitude(cell, corner))],
      [`lat${corner}`, x.map((_, cell) => degrees[cell * 8 + corner * 2 + 1])],
    ]);
    writeColumns({ file: this.#file, columns: { ...this.#cells, ...Object.fromEntries(corners) } });
  }
}
