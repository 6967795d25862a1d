import fc from "fast-check";
import { expect, test } from "vitest";
import { findFigures } from "../../../src/agent/grounding/figures.ts";
import { roundsFrom } from "../../../src/agent/grounding/rounding.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 200 });
const locales = fc.constantFrom("en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "nl-NL", "pt-BR");
const wholes = fc.integer({ min: 1000, max: 2_000_000_000 });

test("a number reads back as itself, whatever the locale's separators", () => {
  holds(fc.nat(), fc.constantFrom(0, 1, 2), locales, (digits, decimals, locale) => {
    const value = digits / 10 ** decimals;
    const written = value.toLocaleString(locale, { minimumFractionDigits: decimals });
    const [figure, ...others] = findFigures(`Alfama: ${written} km²`);
    expect(others).toEqual([]);
    expect(figure.readings.map((reading) => reading.value)).toContain(value);
    expect(figure.unit).toEqual({ dimension: "area", size: 1e6 });
  });
});

test("an honest rounding stands for its number, and not for one twice as large", () => {
  const styles = fc.constantFrom(
    {},
    { notation: "compact" },
    { notation: "compact", compactDisplay: "long" },
  );
  holds(wholes, fc.constantFrom(2, 3, 4), styles, (value, maximumSignificantDigits, style) => {
    const written = value.toLocaleString("en-US", { maximumSignificantDigits, ...style });
    const [figure] = findFigures(`There are about ${written} trees.`);
    expect([roundsFrom(figure, value), roundsFrom(figure, value * 2)]).toEqual([true, false]);
  });
});

test("an exact count stands for no other", () => {
  holds(
    wholes.filter((value) => value % 10 > 0),
    (value) => {
      const [figure] = findFigures(`There are ${value.toLocaleString("en-US")} trees.`);
      expect([-1, 0, 1].map((off) => roundsFrom(figure, value + off))).toEqual([
        false,
        true,
        false,
      ]);
    },
  );
});

test("any text gives finite figures that lie within it", () => {
  const unit = fc.constantFrom(..."0123456789.,-' \n%kM$|", " million", " km", "twenty");
  holds(fc.string({ unit, maxLength: 60 }), (text) => {
    for (const { start, end, readings } of findFigures(text)) {
      expect(start >= 0 && start < end && end <= text.length).toBe(true);
      expect(readings.every(({ value, step }) => Number.isFinite(value) && step > 0)).toBe(true);
    }
  });
});
