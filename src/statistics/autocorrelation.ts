import { mean, shuffleInPlace, sum } from "simple-statistics";
import { normalP } from "./distributions.ts";

/** For each area, the places in the list of the others that count as next to it. */
export type Neighbours = number[][];

/** Each area's neighbours weigh 1 together, or 1 each. */
export type Weighting = "row" | "binary";

export interface Moran {
  i: number;
  expected: number;
  /** With the two-sided p, were the values dealt out at random. */
  z: number;
  p: number;
  /** The same, were they drawn from a normal distribution. */
  zNormal: number;
  pNormal: number;
}

interface Pattern {
  neighbours: Neighbours;
  /** Each value less the mean. */
  deviations: number[];
  squares: number;
  /** What each of an area's neighbours weighs. */
  weights: number[];
}

export function patternOf(values: number[], neighbours: Neighbours, weighting: Weighting): Pattern {
  const middle = mean(values);
  const deviations = values.map((value) => value - middle);
  return {
    neighbours,
    deviations,
    squares: sum(deviations.map((deviation) => deviation ** 2)),
    weights: neighbours.map(({ length }) => (weighting === "row" && length ? 1 / length : 1)),
  };
}

/** Getis and Ord's Gi* as a z-score. NaN for an area that is next to every other. */
export function giStar({ neighbours, deviations, squares }: Pattern): number[] {
  const n = deviations.length;
  return neighbours.map((others, at) => {
    const k = others.length + 1;
    const excess = (deviations[at] as number) + sumOver(others, deviations);
    return k === n ? Number.NaN : excess / Math.sqrt(((squares / n) * k * (n - k)) / (n - 1));
  });
}

/** Anselin's local I, and whether an area and then its neighbours are high or low. */
export function localMoran(pattern: Pattern): { i: number; quadrant: string | null }[] {
  const { neighbours, deviations, squares, weights } = pattern;
  return neighbours.map((others, at) => {
    const own = deviations[at] as number;
    const lag = (weights[at] as number) * sumOver(others, deviations);
    const quadrant = others.length ? [own, lag].map((z) => (z > 0 ? "H" : "L")).join("") : null;
    return { i: ((deviations.length - 1) * own * lag) / squares, quadrant };
  });
}

/** With Cliff and Ord's moments. */
export function moran(pattern: Pattern): Moran {
  const { deviations, squares } = pattern;
  const n = deviations.length;
  const { s0, s1, s2 } = weightSums(pattern);
  const i = ((n / s0) * crossProducts(pattern, deviations)) / squares;
  const expected = -1 / (n - 1);
  const kurtosis = (n * sum(deviations.map((deviation) => deviation ** 4))) / squares ** 2;
  const ifNormal = (n * n * s1 - n * s2 + 3 * s0 ** 2) / ((n * n - 1) * s0 ** 2);
  const ifDealt =
    (n * ((n * n - 3 * n + 3) * s1 - n * s2 + 3 * s0 ** 2) -
      kurtosis * ((n * n - n) * s1 - 2 * n * s2 + 6 * s0 ** 2)) /
    ((n - 1) * (n - 2) * (n - 3) * s0 ** 2);
  const score = (secondMoment: number) => (i - expected) / Math.sqrt(secondMoment - expected ** 2);
  const [z, zNormal] = [score(ifDealt), score(ifNormal)];
  return { i, expected, z, p: normalP(z), zNormal, pNormal: normalP(zNormal) };
}

/** One-sided, from the smaller tail. The shuffles are seeded, so a replay gives the same. */
export function permutationP(pattern: Pattern, shuffles: number): number {
  const observed = crossProducts(pattern, pattern.deviations);
  const dealt = [...pattern.deviations];
  // Park and Miller's generator.
  let state = 20_240_229;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  let [asHigh, asLow] = [0, 0];
  for (let run = 0; run < shuffles; run++) {
    const products = crossProducts(pattern, shuffleInPlace(dealt, random));
    if (products >= observed) asHigh++;
    if (products <= observed) asLow++;
  }
  return (Math.min(asHigh, asLow) + 1) / (shuffles + 1);
}

function crossProducts({ neighbours, weights }: Pattern, deviations: number[]): number {
  let total = 0;
  for (let at = 0; at < deviations.length; at++) {
    const lag = (weights[at] as number) * sumOver(neighbours[at] as number[], deviations);
    total += (deviations[at] as number) * lag;
  }
  return total;
}

function sumOver(places: number[], values: number[]): number {
  let total = 0;
  for (const at of places) total += values[at] as number;
  return total;
}

/** Nearest neighbours need not be each other's, so nothing here takes the weights as symmetric. */
function weightSums({ neighbours, weights }: Pattern): { s0: number; s1: number; s2: number } {
  const given = neighbours.map(({ length }, at) => length * (weights[at] as number));
  const received = neighbours.map(() => 0);
  const sets = neighbours.map((others) => new Set(others));
  let s1 = 0;
  for (const [at, others] of neighbours.entries()) {
    const weight = weights[at] as number;
    for (const other of others) {
      received[other] = (received[other] as number) + weight;
      s1 += weight * (weight + (sets[other]?.has(at) ? (weights[other] as number) : 0));
    }
  }
  const s2 = sum(given.map((out, at) => (out + (received[at] as number)) ** 2));
  return { s0: sum(given), s1, s2 };
}
