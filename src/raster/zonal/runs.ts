import { Problem } from "../../base/problem.ts";
import type { Bbox } from "../../wire/values.ts";
import type { Tiling } from "../mesh.ts";

/** Of outlines, cut at each cell's sides. Each takes 16 bytes. */
const MAX_PIECES = 30e6;

export function checkPieces(count: number): void {
  if (count <= MAX_PIECES) return;
  const detail = `The shapes' outlines cross more than ${MAX_PIECES / 1e6} million cells. Take fewer rows at a time.`;
  throw new Problem("too_large", detail);
}

export function doubled<Numbers extends Int32Array | Float64Array>(numbers: Numbers): Numbers {
  const larger = new (numbers.constructor as new (length: number) => Numbers)(numbers.length * 2);
  larger.set(numbers);
  return larger;
}

/** The runs in one tile, four numbers each: shape, first cell in the tile, length and weight. */
export class TileRuns {
  end = 0;
  numbers = new Int32Array(16);
  /** The same memory, in which each fourth number is a weight. */
  weights = new Float32Array(this.numbers.buffer);

  add(shape: number, start: number, length: number, weight: number): void {
    if (this.end === this.numbers.length) {
      this.numbers = doubled(this.numbers);
      this.weights = new Float32Array(this.numbers.buffer);
    }
    this.numbers[this.end++] = shape;
    this.numbers[this.end++] = start;
    this.numbers[this.end++] = length;
    this.weights[this.end++] = weight;
  }
}

/** Shapes' runs of cells, sorted into a level's tiles so that each tile is read once. */
export class Runs {
  readonly tiles = new Map<number, TileRuns>();
  /** With those of the call's earlier files. */
  count = 0;
  readonly #tiling: Tiling;
  readonly #across: number;
  readonly #maxLength: number;
  readonly #onTile: (count: number) => void;
  #lastIndex = -1;
  #last = new TileRuns();

  /** `onTile` is told how many tiles there are, as each is first met. */
  constructor(tiling: Tiling, maxLength: number, onTile: (count: number) => void) {
    this.#onTile = onTile;
    this.#tiling = tiling;
    this.#across = Math.ceil(tiling.width / tiling.tileWidth);
    this.#maxLength = maxLength;
  }

  add(shape: number, row: number, column: number, length: number, weight: number): void {
    const { tileWidth, tileHeight } = this.#tiling;
    const down = Math.floor(row / tileHeight);
    for (let from = column, end = column + length; from < end; this.count++) {
      const along = Math.floor(from / tileWidth);
      const to = Math.min(end, (along + 1) * tileWidth, from + this.#maxLength);
      const start = (row - down * tileHeight - along) * tileWidth + from;
      this.#tile(down * this.#across + along).add(shape, start, to - from, weight);
      from = to;
    }
  }

  /** The pixel at a tile's top left. */
  cornerOf(index: number): [left: number, top: number] {
    const { tileWidth, tileHeight } = this.#tiling;
    return [(index % this.#across) * tileWidth, Math.floor(index / this.#across) * tileHeight];
  }

  /** The pixels of all the tiles that have runs. */
  window(): Bbox {
    const { width, height, tileWidth, tileHeight } = this.#tiling;
    let [left, top, right, bottom] = [width, height, 0, 0];
    for (const [x, y] of [...this.tiles.keys()].map((index) => this.cornerOf(index))) {
      [left, right] = [Math.min(left, x), Math.max(right, x + tileWidth)];
      [top, bottom] = [Math.min(top, y), Math.max(bottom, y + tileHeight)];
    }
    return [left, top, Math.min(right, width), Math.min(bottom, height)];
  }

  #tile(index: number): TileRuns {
    if (index === this.#lastIndex) return this.#last;
    this.#lastIndex = index;
    const known = this.tiles.get(index);
    this.#last = known ?? new TileRuns();
    if (!known) this.#onTile(this.tiles.set(index, this.#last).size);
    return this.#last;
  }
}
