import { ckmeans } from "simple-statistics";
import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import type { Engine } from "../../../duckdb/engine.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { drawnCell, type StoredTable } from "../../../duckdb/stored-table.ts";
import { CATEGORY_COLORS, NO_DATA_COLOR } from "../../../map/look.ts";
import type { LayerStyle, StyleRequest } from "../../../wire/style.ts";
import type { Column } from "../../../wire/values.ts";
import { classColors, OTHER_COLOR } from "./palettes.ts";

const DEFAULT_CLASSES = 5;
/** Natural breaks are exact up to this many values, and found on this many quantiles past it. */
const NATURAL_SAMPLE = 5000;

export interface Variable {
  table: StoredTable;
  column: Column;
}

export interface Reader {
  engine: Engine;
  signal?: AbortSignal;
}

export interface Coloring {
  color: NonNullable<LayerStyle["color"]>;
  description: string;
}

/** The values of the rows that are on the map, as the column `v`. */
function valuesOf(variables: Variable[]): string {
  const selects = variables.map(
    ({ table, column }) =>
      `SELECT ${drawnCell(column)} AS v FROM ${readParquet(table.file)} WHERE geometry IS NOT NULL`,
  );
  return `(${selects.join(" UNION ALL ")})`;
}

async function aggregate<Shape>(select: string, variables: Variable[], { engine, signal }: Reader) {
  const [row] = await engine.rows<Shape>(`SELECT ${select} FROM ${valuesOf(variables)}`, {
    signal,
  });
  if (!row) throw new Error("An aggregate gave no row");
  return row;
}

export async function rangeOf(variables: Variable[], reader: Reader) {
  const range = await aggregate<{ min: number; max: number; known: number }>(
    "min(v) AS min, max(v) AS max, count(v) AS known",
    variables,
    reader,
  );
  if (range.known > 0) return range;
  const name = variables[0]?.column.name;
  throw new Problem("invalid_style", `${name} has no value in any row that is on the map.`);
}

/** The commonest values of all of `scale` get a colour each. The counts are of `own`. */
export async function byCategory(
  own: Variable,
  scale: Variable[],
  reader: Reader,
): Promise<Coloring> {
  const { engine, signal } = reader;
  const common = await engine.rows<{ v: string | number | boolean; here: number }>(
    `SELECT v, coalesce(here, 0) AS here
     FROM (SELECT v, count(*) AS everywhere FROM ${valuesOf(scale)} WHERE v IS NOT NULL GROUP BY v)
     LEFT JOIN (SELECT v, count(*) AS here FROM ${valuesOf([own])} GROUP BY v) USING (v)
     ORDER BY everywhere DESC, v LIMIT ${CATEGORY_COLORS.length}`,
    { signal },
  );
  const { known, missing } = await aggregate<{ known: number; missing: number }>(
    "count(v) AS known, count(*) - count(v) AS missing",
    [own],
    reader,
  );
  const others = common.reduce((left, { here }) => left - here, known);
  const listed = common.map(({ v, here }) => `${cut(String(v), 40)}: ${count(here, "row")}`);
  if (others) listed.push(`all others: ${count(others, "row")}`);
  return {
    color: {
      type: "category",
      field: own.column.name,
      classes: common.map(({ v }, index) => ({
        value: String(v),
        color: CATEGORY_COLORS[index] ?? OTHER_COLOR,
      })),
      other: others ? OTHER_COLOR : undefined,
      noData: missing ? NO_DATA_COLOR : undefined,
    },
    description: describe(`${own.column.name}, by category`, listed, missing),
  };
}

/** Breaks are worked out over all of `scale`. The counts are of `own`. */
export async function byClass(
  own: Variable,
  scale: Variable[],
  request: StyleRequest,
  reader: Reader,
): Promise<Coloring> {
  const { method, edges } = await classEdges(scale, request, reader);
  const inner = edges.slice(1, -1);
  const tests = edges.slice(1).map((_, index) => {
    const [from, to] = [inner[index - 1] ?? -Infinity, inner[index] ?? Infinity];
    return `count(*) FILTER (v >= '${from}'::DOUBLE AND v < '${to}'::DOUBLE)`;
  });
  const { counts, missing } = await aggregate<{ counts: number[]; missing: number }>(
    `[${tests.join(", ")}] AS counts, count(*) - count(v) AS missing`,
    [own],
    reader,
  );
  const listed = counts.map((rows, index) => {
    const [from, to] = edges.slice(index).map(figure);
    const open = method === "given" && inner.length > 0;
    if (open && index === inner.length) return `${from} or more: ${count(rows, "row")}`;
    return `${open && index === 0 ? "under" : `${from} to`} ${to}: ${count(rows, "row")}`;
  });
  return {
    color: {
      type: "graduated",
      field: own.column.name,
      method,
      breaks: edges,
      palette: request.palette,
      colors: classColors(request.palette ?? "blues", edges),
      noData: missing ? NO_DATA_COLOR : undefined,
    },
    description: describe(
      `${own.column.name}, in ${count(counts.length, "class", "classes")} with ${method} breaks`,
      listed,
      missing,
    ),
  };
}

type Method = "quantile" | "equal" | "natural" | "given";

async function classEdges(
  scale: Variable[],
  request: StyleRequest,
  reader: Reader,
): Promise<{ method: Method; edges: number[] }> {
  const { min, max, known } = await rangeOf(scale, reader);
  if (request.breaks?.length)
    return { method: "given", edges: givenEdges(request.breaks, min, max) };
  const classes = request.classes ?? DEFAULT_CLASSES;
  const shares = (parts: number) => Array.from({ length: parts - 1 }, (_, at) => (at + 1) / parts);
  const listOf = async (select: string) =>
    (await aggregate<{ list: number[] }>(`${select} AS list`, scale, reader)).list;
  const between = (breaks: number[]) => [min, ...new Set(breaks.filter((at) => at > min)), max];
  // Interpolation leaves noise in the last digits, which would put a value on the wrong side.
  const tidy = (at: number) => Math.min(Number(at.toPrecision(12)), max);

  if (request.method === "equal") {
    const breaks = shares(classes).map((share) => tidy(min + share * (max - min)));
    return { method: "equal", edges: between(breaks) };
  }
  if (request.method !== "natural") {
    const breaks = await listOf(`quantile_cont(v, [${shares(classes)}]::DOUBLE[])`);
    const edges = between(breaks.map(tidy));
    // Ties merge quantiles. Unless they were asked for, natural breaks show such data better.
    if (request.method || edges.length > classes) return { method: "quantile", edges };
  }
  const sample = await listOf(
    known <= NATURAL_SAMPLE
      ? "list(v) FILTER (v IS NOT NULL)"
      : `quantile_disc(v, [0, ${shares(NATURAL_SAMPLE)}, 1]::DOUBLE[])`,
  );
  const clusters = ckmeans(sample, Math.min(classes, new Set(sample).size));
  return { method: "natural", edges: between(clusters.map(([first = min]) => first)) };
}

/** Empty classes at either end stay, so that the same breaks always give the same colours. */
function givenEdges(given: number[], min: number, max: number): number[] {
  const breaks = [...new Set(given)].sort((a, b) => a - b);
  if (breaks[0] === 0 && min >= 0 && breaks.length > 1) breaks.shift();
  return [Math.min(min, ...breaks), ...breaks, Math.max(max, ...breaks)];
}

function describe(scheme: string, classes: string[], missing: number): string {
  const noData = missing ? [`no data (grey): ${count(missing, "row")}`] : [];
  return `Coloured by ${scheme}. ${[...classes, ...noData].join("; ")}.`;
}

export function figure(number: number): string {
  const digits =
    Math.abs(number) < 10_000 ? { maximumSignificantDigits: 5 } : { maximumFractionDigits: 0 };
  return number.toLocaleString("en-US", digits);
}
