import { count, cut } from "../../../base/text.ts";
import { CATEGORY_COLORS, NO_DATA_COLOR, rangeLabels } from "../../../map/look.ts";
import type { LayerStyle, StyleRequest } from "../../../wire/style.ts";
import { classEdges } from "./breaks.ts";
import { classColors, OTHER_COLOR } from "./palettes.ts";
import { aggregate, type Reader, type Variable, valuesOf } from "./variables.ts";

export interface Coloring {
  color: NonNullable<LayerStyle["color"]>;
  description: string;
}

const METHODS = {
  quantile: "by quantiles",
  equal: "of equal steps",
  natural: "by natural breaks",
  given: "at the breaks given",
};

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
  if (others) listed.push(`All others: ${count(others, "row")}`);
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
    description: describe(own.column.name, listed, missing),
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
  const labels = rangeLabels(edges, method === "given");
  const listed = counts.map((rows, index) => `${labels[index]}: ${count(rows, "row")}`);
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
      `${own.column.name}, in ${count(counts.length, "class", "classes")} ${METHODS[method]}`,
      listed,
      missing,
    ),
  };
}

function describe(scheme: string, classes: string[], missing: number): string {
  const noData = missing ? [`No data (grey): ${count(missing, "row")}`] : [];
  return [`Coloured by ${scheme}:`, ...classes, ...noData].join("\n- ");
}

export function figure(number: number): string {
  const digits =
    Math.abs(number) < 10_000 ? { maximumSignificantDigits: 5 } : { maximumFractionDigits: 0 };
  return number.toLocaleString("en-US", digits);
}
