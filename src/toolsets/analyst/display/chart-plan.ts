import { Problem } from "../../../base/problem.ts";
import { cut } from "../../../base/text.ts";
import { identifier, readParquet } from "../../../duckdb/sql.ts";
import { findColumn, type StoredTable, typeOf } from "../../../duckdb/stored-table.ts";
import type { Column } from "../../../wire/values.ts";
import type { Spec } from "./chart-rows.ts";
import type { Reader } from "./variables.ts";

export interface ChartRequest {
  mark?: string;
  x?: string;
  y?: string;
  series?: string;
}

interface Axes {
  x: Column;
  /** Without one, rows are counted. */
  y?: Column;
  series?: Column;
  /** Whether the names in `x` are too many or too long to be read along the bottom. */
  crowded?: boolean;
}

const MAX_UPRIGHT_BARS = 12;
const MAX_UPRIGHT_LETTERS = 20;

const isNumber = (column?: Column) => column !== undefined && typeOf(column) === "number";

/** A separate bar or row for each value. Text keeps the order that the SQL gave it. */
function discrete(column: Column): Spec {
  const ordered = ["number", "time"].includes(typeOf(column));
  return {
    field: column.name,
    ...(ordered ? { type: "ordinal" } : { type: "nominal", sort: null }),
    ...(/^name$/i.test(column.name) && { axis: { title: null } }),
  };
}

function continuous(column: Column): Spec {
  if (typeOf(column) === "time") return { field: column.name };
  if (!isNumber(column)) return discrete(column);
  const isYear = /year/i.test(column.name) && { axis: { format: "d", tickMinStep: 1 } };
  return { field: column.name, scale: { zero: false }, ...isYear };
}

function amount(column: Column | undefined): Spec {
  return column ? { field: column.name } : { aggregate: "count", title: "rows" };
}

function colored(series: Column | undefined): Spec {
  return series ? { color: { field: series.name, type: "nominal" } } : {};
}

const overX =
  (mark: Spec) =>
  ({ x, y, series }: Axes): Spec => ({
    mark,
    encoding: { x: continuous(x), y: amount(y), ...colored(series) },
  });

const MARKS: Record<string, (axes: Axes) => Spec> = {
  bar: ({ x, y, series, crowded }) => {
    const swapped = y && isNumber(x) && !isNumber(y);
    const [name, size] = swapped ? [y, x] : [x, y];
    const sideways = swapped || crowded;
    const position = sideways
      ? { x: amount(size), y: discrete(name) }
      : { x: discrete(name), y: amount(size) };
    // Side by side: stacking would add up rates and averages.
    const offset = series &&
      series !== name && {
        [sideways ? "yOffset" : "xOffset"]: { field: series.name, type: "nominal" },
      };
    return { mark: { type: "bar" }, encoding: { ...position, ...colored(series), ...offset } };
  },
  line: overX({ type: "line", point: true }),
  area: overX({ type: "area" }),
  point: ({ x, y, series }) => ({
    mark: { type: "point", filled: true },
    encoding: { x: continuous(x), ...(y && { y: continuous(y) }), ...colored(series) },
  }),
  histogram: ({ x, series }) => ({
    mark: { type: "bar" },
    encoding: {
      x: isNumber(x) ? { field: x.name, bin: { maxbins: 30 } } : discrete(x),
      y: amount(undefined),
      ...colored(series),
    },
  }),
  arc: ({ x, y }) => ({ mark: { type: "arc" }, encoding: { theta: amount(y), ...colored(x) } }),
  boxplot: ({ x, y }) => ({
    mark: { type: "boxplot" },
    encoding: y ? { x: discrete(x), y: continuous(y) } : { x: continuous(x) },
  }),
  rect: ({ x, y, series }) => ({
    mark: { type: "rect" },
    encoding: { x: discrete(x), ...(y && { y: discrete(y) }), color: amount(series) },
  }),
};

const OTHER_NAMES = new Map([
  ["column", "bar"],
  ["scatter", "point"],
  ["circle", "point"],
  ["pie", "arc"],
  ["box", "boxplot"],
  ["heatmap", "rect"],
]);

/** A spec from column names. Those left out are taken from the table: a label, then a number. */
export async function planChart(
  table: StoredTable,
  request: ChartRequest,
  reader: Reader,
): Promise<Spec> {
  const named = (name?: string) => (name === undefined ? undefined : findColumn(table, name));
  const [givenX, givenY, series] = [request.x, request.y, request.series].map(named);
  const free = table.columns.filter(
    (column) => typeOf(column) !== "shape" && ![givenX, givenY, series].includes(column),
  );
  const asked = request.mark?.trim().toLowerCase();
  const wantsNumber = asked === "histogram";
  const x = givenX ?? free.find((column) => isNumber(column) === wantsNumber) ?? free[0] ?? givenY;
  if (!x) throw new Problem("invalid_chart", "There is no column to chart. Select one or two.");
  const y = givenY ?? free.find((column) => column !== x && isNumber(column));

  const mark = asked ? (OTHER_NAMES.get(asked) ?? asked) : likelyMark({ x, y });
  const build = Object.hasOwn(MARKS, mark) ? MARKS[mark] : undefined;
  if (!build) {
    const known = Object.keys(MARKS).join(", ");
    throw new Problem("invalid_chart", `There is no mark "${cut(mark, 40)}". Use one of ${known}.`);
  }
  const spec = build({ x, y, series, crowded: await isCrowded(table, x, reader) });
  return { ...spec, config: { mark: { tooltip: true }, axisXDiscrete: { labelAngle: -40 } } };
}

async function isCrowded({ file }: StoredTable, x: Column, { engine, signal }: Reader) {
  if (typeOf(x) !== "text") return false;
  const name = identifier(x.name);
  const [row] = await engine.rows<{ crowded: boolean | null }>(
    `SELECT count(DISTINCT ${name}) > ${MAX_UPRIGHT_BARS} OR max(length(${name})) > ${MAX_UPRIGHT_LETTERS} AS crowded
     FROM ${readParquet(file)}`,
    { signal },
  );
  return Boolean(row?.crowded);
}

function likelyMark({ x, y }: Axes): string {
  if (typeOf(x) === "time" || (y && /year/i.test(x.name))) return "line";
  if (!isNumber(x)) return "bar";
  if (!y) return "histogram";
  return isNumber(y) ? "point" : "bar";
}
