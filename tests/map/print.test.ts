import { expect, test } from "vitest";
import { scaleOf } from "../../web/print/scale.ts";
import { inWords } from "../../web/ui/words.ts";

test.each([
  ["evictions_per_1000", "Evictions per 1,000"],
  ["crashes_per_10k_residents", "Crashes per 10,000 residents"],
  ["pop_per_km2", "Population per km²"],
  ["distance_m", "Distance (m)"],
  ["medianIncome", "Median income"],
  ["rent_2020", "Rent 2020"],
  ["temp_min", "Temp min"],
  ["Sea Surface Temperature (°C)", "Sea Surface Temperature (°C)"],
])("the column %s is headed %j", (name, words) => expect(inWords(name)).toBe(words));

// A degree of longitude on WGS 84 is 111,320 m at the equator, and 55,800 m at 60°.
test.each([
  [[0, -0.5, 1, 0.5], "10 km", 10_000 / 111.32, undefined],
  [[0, 59.9, 1, 60.1], "5 km", 5000 / 55.8, undefined],
  [[0, 50, 100, 70], "500 km", 500_000 / 5580, "60° N"],
  [[0, 59.999, 0.01, 60.001], "50 m", 50 / 0.558, undefined],
])("the scale bar of %j is %s", (view, label, length, holdsAt) => {
  const scale = scaleOf(view, 1000, 130);
  expect(scale.bars[0]).toEqual({ label, length: expect.closeTo(length, 1) });
  expect(scale.holdsAt).toBe(holdsAt);
});
