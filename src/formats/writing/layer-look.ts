import {
  beneath,
  type Look,
  lookOf,
  NO_DATA_COLOR,
  rangeLabels,
  roleOf,
  tintsRaster,
} from "../../map/look.ts";
import type { MapIntent } from "../../wire/map.ts";
import type { Value } from "../../wire/values.ts";

/** One line of a legend, and the cells that belong to it. With no test, it takes all that are left. */
export interface ColorClass {
  label: string;
  color: string;
  test?: { equals: string } | { from?: number; below?: number } | "empty";
}

/** A layer as the page draws it. `values` are the thread's, oldest first. */
export function lookIn(intent: MapIntent, values: Value[], layer: Value): Look {
  const listed = intent["plumbline:layers"];
  const at = listed.findIndex(({ id }) => id === layer.name);
  const style = listed[at]?.style;
  const earlier = values.filter(
    (value) => value.seq < layer.seq && value.kind === "layer" && roleOf(value) === "data",
  );
  const look = lookOf(layer, style, "light", earlier.length);
  return !style && at > 0 && tintsRaster(look, listed.slice(0, at), values) ? beneath(look) : look;
}

/** Undefined for a layer of one colour. */
export function classesOf({
  style: { color: by },
}: Look): { field: string; classes: ColorClass[] } | undefined {
  if (by?.type !== "category" && by?.type !== "graduated") return undefined;
  const empty: ColorClass[] = by.noData
    ? [{ label: "No data", color: by.noData, test: "empty" }]
    : [];
  if (by.type === "category") {
    const listed = by.classes.map(({ value, color, label = value }) => ({
      label,
      color,
      test: { equals: value },
    }));
    const other = by.other ? [{ label: "Other", color: by.other }] : [];
    return { field: by.field, classes: [...listed, ...empty, ...other] };
  }
  const ranges = rangeLabels(by.breaks, by.method === "given").map((label, index, all) => ({
    label,
    color: by.colors[index] ?? NO_DATA_COLOR,
    test: {
      from: index > 0 ? by.breaks[index] : undefined,
      below: index < all.length - 1 ? by.breaks[index + 1] : undefined,
    },
  }));
  return { field: by.field, classes: [...ranges, ...empty] };
}

export function belongsTo({ test }: ColorClass, cell: unknown): boolean {
  if (!test || test === "empty") return !test || cell === null;
  if ("equals" in test) return cell !== null && String(cell) === test.equals;
  return (
    typeof cell === "number" && cell >= (test.from ?? -Infinity) && cell < (test.below ?? Infinity)
  );
}
