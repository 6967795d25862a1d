import type { ExpressionSpecification as Expression } from "maplibre-gl";
import { type Look, MIN_RADIUS, NO_DATA_COLOR, radiusFor, reachOf } from "../../../src/map/look.ts";
import { TILE_COUNT_FIELD, TILE_STAND_OUT_FIELD } from "../../../src/map/tiles.ts";

/** How many rows a feature stands for. */
export const STANDS_FOR: Expression = ["to-number", ["coalesce", ["get", TILE_COUNT_FIELD], 1]];

export const STANDS_OUT: Expression = ["has", TILE_STAND_OUT_FIELD];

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

export function radiusOf({ style: { size }, role, rows }: Look, extra = 0): Expression | number {
  if (size) {
    const reach = reachOf(size);
    const share: Expression = ["/", ["abs", ["to-number", ["get", size.field], 0]], reach];
    return ["+", extra, ["max", MIN_RADIUS, ["*", radiusFor(size, rows, reach), ["sqrt", share]]]];
  }
  if (role === "pin") return 8 + extra;
  const [far, near] = rows > 20_000 ? [1.5, 4] : rows > 500 ? [2.4, 5] : [4.5, 6];
  // In a thinned tile, points of one size would make every crowd look alike.
  const grown = (radius: number): Expression => [
    "+",
    extra + radius,
    ["case", STANDS_OUT, 1.75, ["*", 1.2, ["log10", STANDS_FOR]]],
  ];
  return ["interpolate", ["linear"], ["zoom"], 5, grown(far), 16, grown(near)];
}

/** A sized point with no value is hollow, so that it is not read as the smallest. */
export function unlessUnsized<Paint extends Expression | string | number>(
  { style: { size } }: Look,
  usual: Paint,
  hollow: Paint,
): Expression | Paint {
  return size ? ["case", isNumber(size.field), usual, hollow] : usual;
}
