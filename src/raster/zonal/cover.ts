import { checkPieces, doubled } from "./runs.ts";
import { signedArea } from "./shapes.ts";

/** The cells that count: columns from `left` up to `right`, and rows from 0 up to `height`. */
export interface Window {
  left: number;
  right: number;
  height: number;
}

/** `length` cells of a row, each with that weight: the share covered, a line's metres, or points. */
export type OnRun = (row: number, column: number, length: number, weight: number) => void;

/** Less than this is rounding, where an edge runs along the side of a cell. */
const SLIVER = 1e-7;

/**
 * Finds exactly how much of each cell a shape covers, as a font's outline is filled: each piece of
 * an edge adds the area to its right. The work follows the outline, not the area within it.
 * Paths are x, y, x, y… in pixels. Add a shape's paths, then `flush`.
 */
export class Cover {
  #count = 0;
  #rows: Int32Array = new Int32Array(1024);
  #columns: Int32Array = new Int32Array(1024);
  /** What a piece adds to its own cell, and to every cell to the right of that. */
  #own: Float64Array = new Float64Array(1024);
  #onward: Float64Array = new Float64Array(1024);
  #order: Int32Array = new Int32Array(1024);
  #spare: Int32Array = new Int32Array(1024);
  #area = 0;

  addRing(ring: Float64Array, isHole: boolean, window: Window): void {
    const area = signedArea(ring);
    const sign = area > 0 === isHole ? 1 : -1;
    this.#area += Math.abs(area) * (isHole ? -1 : 1);
    for (let at = 2; at < ring.length; at += 2) this.#walk(ring, at, window, sign, 0);
  }

  /** `lengths` has the metres of each edge. */
  addLine(line: Float64Array, lengths: Float64Array, window: Window): void {
    for (let at = 2; at < line.length; at += 2) {
      this.#walk(line, at, window, 0, lengths[at / 2 - 1] ?? 0);
    }
  }

  addPoint([x = 0, y = 0]: Float64Array, { left, right, height }: Window): void {
    if (x >= left && x < right && y >= 0 && y < height)
      this.#add(Math.floor(y), Math.floor(x), 1, 0);
  }

  /** Gives the runs row by row, and starts afresh. */
  flush({ left, right }: Window, onRun: OnRun): void {
    const isArea = this.#area !== 0;
    const least = SLIVER * (isArea ? Math.min(1, Math.abs(this.#area)) : 1);
    const [rows, columns, own, onward] = [this.#rows, this.#columns, this.#own, this.#onward];
    const [order, count] = [this.#order, this.#count];
    sortInto(this.#spare, order, columns, count);
    sortInto(order, this.#spare, rows, count);
    let carried = 0;
    for (let at = 0; at < count; ) {
      let piece = order[at] ?? 0;
      const row = rows[piece] ?? 0;
      const column = columns[piece] ?? 0;
      let weight = carried;
      do {
        weight += own[piece] ?? 0;
        carried += onward[piece] ?? 0;
        piece = order[++at] ?? 0;
      } while (at < count && rows[piece] === row && columns[piece] === column);
      if (weight > least && column >= left && column < right) {
        onRun(row, column, 1, isArea && weight > 1 - SLIVER ? 1 : weight);
      }
      if (at === count || rows[piece] !== row) carried = 0;
      const between = (columns[piece] ?? 0) - column - 1;
      if (carried > 0.5 && between > 0) onRun(row, column + 1, between, 1);
    }
    this.#count = 0;
    this.#area = 0;
  }

  /** Cuts the edge that ends at `at` where it crosses the grid. Beyond the window is one cell. */
  #walk(path: Float64Array, at: number, window: Window, sign: number, metres: number): void {
    const { left, right, height } = window;
    const x = path[at - 2] ?? 0;
    const y = path[at - 1] ?? 0;
    const across = (path[at] ?? 0) - x;
    const down = (path[at + 1] ?? 0) - y;
    let column = Math.max(left - 1, Math.min(right, Math.floor(x)));
    let row = Math.max(-1, Math.min(height, Math.floor(y)));
    for (let from = 0; from < 1; ) {
      const side = across > 0 ? column + 1 : column;
      const floor = down > 0 ? row + 1 : row;
      const toSide = across !== 0 && side >= left && side <= right ? (side - x) / across : 2;
      const toFloor = down !== 0 && floor >= 0 && floor <= height ? (floor - y) / down : 2;
      const to = Math.min(toSide, toFloor, 1);
      if (row >= 0 && row < height) {
        const rise = sign * down * (to - from);
        const toTheRight = column + 1 - (x + (across * (from + to)) / 2);
        this.#add(row, column, rise * toTheRight + metres * (to - from), rise);
      }
      if (toSide <= toFloor) column += across > 0 ? 1 : -1;
      else row += down > 0 ? 1 : -1;
      from = to;
    }
  }

  #add(row: number, column: number, own: number, onward: number): void {
    const last = this.#count - 1;
    if (last >= 0 && this.#rows[last] === row && this.#columns[last] === column) {
      this.#own[last] = (this.#own[last] ?? 0) + own;
      this.#onward[last] = (this.#onward[last] ?? 0) + onward;
      return;
    }
    if (this.#count === this.#rows.length) {
      checkPieces(this.#count);
      this.#rows = doubled(this.#rows);
      this.#columns = doubled(this.#columns);
      this.#own = doubled(this.#own);
      this.#onward = doubled(this.#onward);
      this.#order = doubled(this.#order);
      this.#spare = doubled(this.#spare);
    }
    this.#order[this.#count] = this.#count;
    this.#rows[this.#count] = row;
    this.#columns[this.#count] = column;
    this.#own[this.#count] = own;
    this.#onward[this.#count++] = onward;
  }
}

/** A counting sort of places by their keys, from one list into another. Equals keep their order. */
function sortInto(sorted: Int32Array, places: Int32Array, keys: Int32Array, count: number): void {
  let least = keys[0] ?? 0;
  let most = least;
  for (let at = 1; at < count; at++) {
    least = Math.min(least, keys[at] ?? 0);
    most = Math.max(most, keys[at] ?? 0);
  }
  const starts = new Array<number>(most - least + 2).fill(0);
  for (let at = 0; at < count; at++) {
    const next = (keys[at] ?? 0) - least + 1;
    starts[next] = (starts[next] ?? 0) + 1;
  }
  for (let key = 1; key < starts.length; key++) {
    starts[key] = (starts[key] ?? 0) + (starts[key - 1] ?? 0);
  }
  for (let at = 0; at < count; at++) {
    const place = places[at] ?? 0;
    const key = (keys[place] ?? 0) - least;
    const slot = starts[key] ?? 0;
    sorted[slot] = place;
    starts[key] = slot + 1;
  }
}
