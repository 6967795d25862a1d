import type { ExpressionSpecification as Expression } from "maplibre-gl";
import type { LayerStyle } from "../../../src/wire/style.ts";
import { type Look, NO_DATA_COLOR } from "./layer.ts";

type Size = NonNullable<LayerStyle["size"]>;

const SMALLEST_RADIUS = 2.5;

const isNumber = (field: string): Expression => ["==", ["typeof", ["get", field]], "number"];

export function colorOf({ style: { color }, color: plain }: Look): Expression | string {
  if (color?.type === "category") {
    const byValue = Object.fromEntries(
      color.classes.map(({ value, color }) => [`=${value}`, color]),
    );
    const text: Expression = ["concat", "=", ["to-string", ["get", color.field]]];
    return [
      "case",
      ["==", ["typeof", ["get", color.field]], "null"],
      color.noData ?? NO_DATA_COLOR,
      ["to-color", ["coalesce", ["get", text, ["literal", byValue]], color.other ?? NO_DATA_COLOR]],
    ];
  }
  if (color?.type === "graduated") {
    // `step` refuses equal breaks, which a column of few distinct values can have.
    const graded = color.colors.reduce<Expression | string>(
      (below, own, index) =>
        index === 0
          ? own
          : ["case", [">=", ["get", color.field], color.breaks[index] ?? 0], own, below],
      NO_DATA_COLOR,
    );
    return ["case", isNumber(color.field), graded, color.noData ?? NO_DATA_COLOR];
  }
  return plain;
}

/** The radius in pixels of a sized point, whose area grows with its value. */
export function radiusFor({ min, max }: Size, rows: number, value: number): number {
  const largest = rows > 1000 ? 10 : rows > 100 ? 16 : 22;
  const share = max > min ? (value - min) / (max - min) : 0.25;
  return Math.sqrt(SMALLEST_RADIUS ** 2 + share * (largest ** 2 - SMALLEST_RADIUS ** 2));
}

export function radiusOf({ style: { size }, role, rows }: Look, extra = 0): Expression | number {
  if (size) {
    const area = (value: number) => radiusFor(size, rows, value) ** 2;
    const { field, min, max } = size;
    const sized: Expression | number =
      max > min
        ? ["sqrt", ["interpolate", ["linear"], ["get", field], min, area(min), max, area(max)]]
        : radiusFor(size, rows, min);
    return ["+", extra, ["case", isNumber(field), sized, SMALLEST_RADIUS]];
  }
  if (role === "pin") return 8 + extra;
  const [far, near] = rows > 20_000 ? [1.3, 4] : rows > 500 ? [2.4, 5] : [4.5, 6];
  return ["interpolate", ["linear"], ["zoom"], 5, far + extra, 16, near + extra];
}

/** A sized point with no value is hollow, so that it is not read as the smallest. */
export function unlessUnsized<Paint extends Expression | string | number>(
  { style: { size } }: Look,
  usual: Paint,
  hollow: Paint,
): Expression | Paint {
  return size ? ["case", isNumber(size.field), usual, hollow] : usual;
}
