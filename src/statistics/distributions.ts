import { gammaln } from "simple-statistics";

/** The normal deviate with 2.5% beyond it. */
export const Z_95 = 1.959_963_984_540_054;

/** From here on, the expansion alone is right to eleven digits. */
const LARGE_SHAPE = 100;
const PRECISION = 1e-15;
const MAX_STEPS = 500;

/** Two-sided. The normal of `simple-statistics` is a table that ends at 0.999, too soon for a test. */
export function normalP(z: number): number {
  return gammaTails(0.5, (z * z) / 2).above;
}

/** Garwood's exact 95% limits of a Poisson mean, given one count. */
export function poissonLimit(side: "low" | "high", count: number): number {
  if (side === "high") return gammaQuantile(count + 1, 0.975, Z_95);
  return count === 0 ? 0 : gammaQuantile(count, 0.025, -Z_95);
}

/** Cornish and Fisher's expansion about `z`, the normal's quantile, then Newton's steps in log x. */
function gammaQuantile(shape: number, share: number, z: number): number {
  const root = Math.sqrt(shape);
  const expansion = [
    z,
    (z ** 2 - 1) / 3,
    (z ** 3 - 7 * z) / 36,
    -(3 * z ** 4 + 7 * z ** 2 - 16) / 810,
    (9 * z ** 5 + 256 * z ** 3 - 433 * z) / 38_880,
    (12 * z ** 6 - 243 * z ** 4 - 923 * z ** 2 + 1472) / 204_120,
    -(3753 * z ** 7 + 4353 * z ** 5 - 289_517 * z ** 3 - 289_717 * z) / 146_966_400,
  ].reduce((sum, term, power) => sum + term * root ** (1 - power), shape);
  if (shape >= LARGE_SHAPE) return expansion;

  let x = shape < 1 ? Math.exp((Math.log(share) + gammaln(shape + 1)) / shape) : expansion;
  for (let step = 0; step < MAX_STEPS && x > 0; step++) {
    const { below, slope } = gammaTails(shape, x);
    const change = (below - share) / slope;
    x *= Math.exp(-change);
    if (Math.abs(change) < 1e-8) break;
  }
  return x;
}

/** The gamma distribution's mass on each side of `x`, and how fast it moves with log x. */
function gammaTails(shape: number, x: number): { below: number; above: number; slope: number } {
  const slope = Math.exp(shape * Math.log(x) - x - gammaln(shape));
  if (x < shape + 1) {
    let sum = 0;
    for (let step = 1, term = 1 / shape; term > sum * PRECISION; step++) {
      sum += term;
      term *= x / (shape + step);
    }
    return { below: slope * sum, above: 1 - slope * sum, slope };
  }
  // Legendre's continued fraction, from its far end.
  let rest = 0;
  for (let step = Math.ceil(20 + 120 / Math.sqrt(x) + shape); step > 0; step--) {
    rest = (step * (shape - step)) / (x + 2 * step + 1 - shape + rest);
  }
  const above = slope / (x + 1 - shape + rest);
  return { below: 1 - above, above, slope };
}
