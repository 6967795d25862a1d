import type { Figure } from "./figures.ts";
import type { Measure } from "./units.ts";

/** How many digits a chance match would have to get right. */
export function significantDigits({ readings }: Figure): number {
  const [{ value, step } = { value: 0, step: 1 }] = readings;
  return String(Math.round(Math.abs(value) / step)).replace(/0+$/, "").length;
}

/** The furthest that a rounded figure may be from the truth, as a share of it. */
const LOOSEST_ROUNDING = 0.1;

/** Whether a figure is an honest way to write `truth`, which is in the figure's own unit. */
export function roundsFrom(figure: Figure, truth: number): boolean {
  return figure.readings.some(({ value, step }) => {
    const gap = truth - value;
    const slack = step * 1e-6;
    if (
      Math.abs(gap) <= step / 2 + slack &&
      (value !== 0 || step < 1 || truth === 0 || figure.unit)
    )
      return true;

    // Trailing zeros are rounding only where a reader would take them so: "40 cafes" is exact.
    const zeros = step < 1 ? 0 : (/0*$/.exec(String(Math.round(value / step)))?.[0].length ?? 0);
    const place = step * 10 ** zeros;
    if (figure.hedge === "over" || figure.hedge === "under") {
      const beyond = figure.hedge === "over" ? gap : -gap;
      // "Over 175" speaks in fives.
      const stride = Math.round(value / place) % 5 === 0 ? place * 5 : place;
      return beyond >= 0 && beyond < stride && beyond <= Math.abs(truth) * LOOSEST_ROUNDING * 2;
    }
    const readsAsRounded =
      figure.hedge ||
      figure.isScaled ||
      (significantDigits(figure) > 1 && (figure.unit || zeros > 1));
    return (
      Boolean(readsAsRounded) &&
      Math.abs(gap) <= Math.min(place / 2, Math.abs(truth) * LOOSEST_ROUNDING)
    );
  });
}

/** Whether a figure says `value`, which is measured as `measure` says. Units must be of one kind. */
export function agrees(figure: Figure, value: number, measure: Measure): boolean {
  // "Fell by 12" and "122.4° W" say the sign in words.
  return says(figure, value, measure) || (value < 0 && says(figure, -value, measure));
}

function says(figure: Figure, value: number, { unit, per, scale }: Measure): boolean {
  let truth = value * scale;
  if (figure.per !== undefined && per !== undefined) {
    if (Math.sign(figure.per) !== Math.sign(per)) return false;
    truth *= figure.per / per;
  }
  if (figure.unit && unit) {
    return (
      figure.unit.dimension === unit.dimension &&
      roundsFrom(figure, (truth * unit.size) / figure.unit.size)
    );
  }
  if (figure.unit?.dimension === "share" && roundsFrom(figure, truth * 100))
    return Math.abs(truth) <= 10;
  return roundsFrom(figure, truth) || (scale > 1 && roundsFrom(figure, value));
}

/** Whether `value` is on the side of a figure that "over 50" or "50 or less" speaks of. */
export function isWithin(
  { readings, unit, bound }: Figure,
  value: number,
  measure: Measure,
): boolean {
  const conversion = unit && measure.unit ? measure.unit.size / unit.size : 1;
  const gap = value * measure.scale * conversion - (readings[0]?.value ?? Number.NaN);
  return bound !== undefined && { ">": gap > 0, "≥": gap >= 0, "<": gap < 0, "≤": gap <= 0 }[bound];
}
