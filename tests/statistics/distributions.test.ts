import { expect, test } from "vitest";
import { normalP, poissonLimit } from "../../src/statistics/distributions.ts";
import { smoothedRates } from "../../src/statistics/rates.ts";
import { expectAlike, PYSAL } from "./answers.ts";

test.each(PYSAL.normal)("the p of z = %d is SciPy's", (z, p) => {
  expectAlike([normalP(z), normalP(-z)], [p, p], 1e-10);
});

test.each(PYSAL.poisson)("the limits of a count of %d are SciPy's", (count, low, high) => {
  expectAlike([poissonLimit("low", count), poissonLimit("high", count)], [low, high], 1e-10);
});

test("rates that vary less than chance would are all smoothed to the overall one", () => {
  expect(smoothedRates([10, 11, 9], [100, 100, 100])).toEqual([0.1, 0.1, 0.1]);
});
