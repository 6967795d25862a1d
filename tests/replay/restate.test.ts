import fc from "fast-check";
import { expect, test } from "vitest";
import { DATA } from "../../src/citations/facts.ts";
import { restate } from "../../src/replay/answers/restate.ts";

const resultOf = (value, name = "n") => ({
  sql: "",
  value,
  column: { name, type: "DOUBLE" },
  fact: { ...DATA, name },
});

test.each([
  ["4,820", 4820, 2953, "2,953"],
  ["about 3,100", 3115, 12_480, "about 12,500"],
  ["$1.3 million", 1_306_617, 42_000, "$0.042 million"],
  ["12.5%", 0.125, 0.3333, "33.3%"],
  ["2", 2, 2.64, "2.6"],
  ["999", 999, 1001, "1,001"],
  ["1200", 1200, 1240, "1240"],
  ["7", 7, 0, "0"],
  ["0", 0, 15, "15"],
  ["−4.0", -4, -12.26, "−12.3"],
  ["1.5 km", 1500, 2749, "2.7 km", "distance_m"],
  ["1.234,5", 1234.5, 98_765.43, "98.765,4", "n", ","],
  ["12%", 0.12, -0.03, undefined],
  ["−4", -4, 4, undefined],
])("%s for %d becomes, for %d, %s", (text, was, now, expected, name = "n", mark = ".") => {
  expect(restate(text, was, resultOf(now, name), mark)).toBe(expected);
});

test("a count that was exact stays exact", () => {
  const written = (count) => count.toLocaleString("en-US");
  fc.assert(
    fc.property(fc.nat(1e9), fc.nat(1e9), (was, now) => {
      expect(restate(written(was), was, resultOf(now), ".")).toBe(written(now));
    }),
    { seed: 1 },
  );
});
