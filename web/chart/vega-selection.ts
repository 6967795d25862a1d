import type { Item } from "vega";
import { isRecord } from "../../src/base/json.ts";
import { CHART_ROW_FIELD } from "../../src/map/tiles.ts";

export type Spec = Record<string, unknown>;

/** A parameter that holds `{ [row number]: true }`, or null when nothing is selected. */
export const SELECTED = "plumbline_selected";

const ROW = `datum['${CHART_ROW_FIELD}']`;
const FADE = {
  condition: { test: `${SELECTED} && isValid(${ROW}) && !${SELECTED}[${ROW}]`, value: 0.25 },
  value: 1,
};

export function rowsOf({ data }: Spec): Spec[] {
  return isRecord(data) && Array.isArray(data.values) ? data.values.filter(isRecord) : [];
}

/** Lines and areas are one mark for many rows, so they cannot fade row by row. */
function hasMarkPerRow({ mark }: Spec): boolean {
  const type = isRecord(mark) ? mark.type : mark;
  return ["bar", "point", "circle", "square", "tick", "rect", "arc"].includes(String(type));
}

/** Makes the marks of unselected rows fade. */
export function linkSelection(spec: Spec): Spec {
  const params = [
    ...(Array.isArray(spec.params) ? spec.params : []),
    { name: SELECTED, value: null },
  ];
  const { encoding } = spec;
  if (!isRecord(encoding) || !hasMarkPerRow(spec)) return { ...spec, params };
  return { ...spec, params, encoding: { opacity: FADE, ...encoding } };
}

/** The rows that a mark stands for: its own, or all in its group or bin. */
export function rowsBehind({ datum, mark }: Item, spec: Spec): number[] {
  const isWhole = mark.marktype === "line" || mark.marktype === "area";
  if (mark.role !== "mark" || isWhole || !isRecord(datum)) return [];
  const own = datum[CHART_ROW_FIELD];
  if (typeof own === "number") return [own];
  const rows = rowsOf(spec);
  const tests = Object.keys(rows[0] ?? {}).flatMap((field) => {
    if (field in datum) return [(row: Spec) => row[field] === datum[field]];
    const bin = Object.keys(datum).find(
      (key) => key.startsWith("bin_") && key.endsWith(`_${field}`),
    );
    if (!bin) return [];
    const [from, to] = [Number(datum[bin]), Number(datum[`${bin}_end`])];
    // The last bin also holds its upper edge.
    const isLast = rows.every((row) => Number(row[field]) <= to);
    return [
      ({ [field]: cell }: Spec) =>
        typeof cell === "number" && cell >= from && (cell < to || isLast),
    ];
  });
  if (tests.length === 0) return [];
  return rows
    .filter((row) => tests.every((test) => test(row)))
    .map((row) => Number(row[CHART_ROW_FIELD]));
}
