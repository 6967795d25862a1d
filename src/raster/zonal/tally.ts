import { Problem } from "../../base/problem.ts";
import type { Samples } from "../tiff/samples.ts";

const MAX_CLASSES = 256;
/** Of a share for each row and class. */
const MAX_SHARES = 50e6;

const TOTALS = [
  "sum",
  "whole",
  "touched",
  "weighted",
  "measured",
  "reached",
  "min",
  "max",
] as const;

/**
 * For each shape, where ground is square metres, metres or a number of points:
 * - `sum` of each value times the share of its cell that is covered
 * - `whole` and `touched`: sums of the cells that are wholly covered, and of those that are at all
 * - `weighted`: the sum of each value times its ground
 * - `measured` and `reached`: the ground that has data, and that lies on the grid
 */
export type Tally = Record<(typeof TOTALS)[number], Float64Array> & {
  /** The ground of each class, by its value. */
  classes: Map<number, Float64Array>;
};

export function createTally(shapes: number): Tally {
  const totals = Object.fromEntries(TOTALS.map((name) => [name, new Float64Array(shapes)]));
  const tally = { ...totals, classes: new Map() } as Tally;
  tally.min.fill(Number.POSITIVE_INFINITY);
  tally.max.fill(Number.NEGATIVE_INFINITY);
  return tally;
}

/** How stored numbers become values. */
export interface Reading {
  nodata: number;
  scale: number;
  offset: number;
  /** A stored number below this is no data. */
  least: number;
  /** The last that `isMarker` found, and which was left out. */
  marker?: number;
}

/** Programs round float32's extremes in different ways, and all mean no data by them. */
export const HUGE = 3.4e38;

/** Numbers that stand for no data in many files that forget to say so. */
export function isMarker(stored: number): boolean {
  return stored === -9999 || stored === -32767 || stored === -32768 || stored === -99999;
}

export interface Run {
  shape: number;
  start: number;
  length: number;
  /** The share of each cell that counts towards a sum. */
  share: number;
  /** In each cell. */
  ground: number;
}

export function addAmounts(tally: Tally, values: Samples, reading: Reading, run: Run): void {
  const { nodata, scale, offset, least } = reading;
  const { shape, start, length, share, ground } = run;
  let stored = 0;
  let count = 0;
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (let at = start; at < start + length; at++) {
    const value = values[at] ?? Number.NaN;
    if (!(value >= least && value < HUGE) || value === nodata) continue;
    if (value <= -9999 && isMarker(value)) {
      reading.marker = value;
      continue;
    }
    stored += value;
    count++;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  add(tally.reached, shape, length * ground);
  if (count === 0) return;
  const sum = stored * scale + count * offset;
  add(tally.sum, shape, sum * share);
  add(tally.touched, shape, sum);
  if (share === 1) add(tally.whole, shape, sum);
  add(tally.weighted, shape, sum * ground);
  add(tally.measured, shape, count * ground);
  tally.min[shape] = Math.min(tally.min[shape] ?? 0, (scale < 0 ? high : low) * scale + offset);
  tally.max[shape] = Math.max(tally.max[shape] ?? 0, (scale < 0 ? low : high) * scale + offset);
}

export function addClasses(tally: Tally, values: Samples, reading: Reading, run: Run): void {
  const { shape, start, length, ground } = run;
  add(tally.reached, shape, length * ground);
  for (let at = start, end = start + length; at < end; ) {
    const from = at;
    const value = values[at++] ?? Number.NaN;
    while (at < end && values[at] === value) at++;
    if (!hasData(value, reading)) continue;
    if (isMarker(value)) {
      reading.marker = value;
      continue;
    }
    add(tally.classes.get(value) ?? newClass(tally, value), shape, (at - from) * ground);
    add(tally.measured, shape, (at - from) * ground);
  }
}

export function hasData(stored: number, { least, nodata }: Reading): boolean {
  return stored >= least && stored < HUGE && stored !== nodata;
}

function newClass({ classes, sum }: Tally, value: number): Float64Array {
  if (classes.size === MAX_CLASSES || !Number.isInteger(value)) {
    throw new Problem(
      "not_classes",
      `The raster has fractions or more than ${MAX_CLASSES} values there, so they are not classes.`,
      { fixHint: 'Call again with {"holds":"levels"}.' },
    );
  }
  if (classes.size * sum.length > MAX_SHARES) {
    throw new Problem(
      "too_large",
      "There are too many rows for so many classes. Take fewer at a time.",
    );
  }
  const grounds = new Float64Array(sum.length);
  classes.set(value, grounds);
  return grounds;
}

function add(totals: Float64Array, shape: number, amount: number): void {
  totals[shape] = (totals[shape] ?? 0) + amount;
}
