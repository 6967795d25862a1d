import { isRecord } from "../../../base/json.ts";
import { Problem } from "../../../base/problem.ts";
import type { Engine } from "../../../duckdb/engine.ts";
import type { Row } from "../../../duckdb/rows.ts";
import { identifier } from "../../../duckdb/sql.ts";
import {
  drawnCell,
  numbered,
  ROW,
  type StoredTable,
  storedTable,
  typeOf,
} from "../../../duckdb/stored-table.ts";
import { CHART_ROW_FIELD, MAX_DRAWN_ROWS } from "../../../map/tiles.ts";
import { TABULAR, type ThreadValues } from "../../../state/values.ts";
import type { BoundChart } from "../../../wire/rows.ts";
import type { Column, Value } from "../../../wire/values.ts";

export type Spec = Record<string, unknown>;

export interface ChartField extends Column {
  /** Its name in the chart's rows. Vega-Lite reads a dot or a bracket in a name as a path. */
  field: string;
}

export function chartFields(columns: Column[]): ChartField[] {
  const plain = columns.filter((column) => typeOf(column) !== "shape");
  const taken = new Set([CHART_ROW_FIELD, ...plain.map(({ name }) => name.toLowerCase())]);
  return plain.map((column) => {
    let field = column.name.replace(/[^\p{L}\p{N}_]/gu, "_");
    if (field !== column.name || field === CHART_ROW_FIELD || field in {}) {
      while (taken.has(field.toLowerCase()) || field in {}) field += "_";
      taken.add(field.toLowerCase());
    }
    return { ...column, field };
  });
}

/** The columns that a spec mentions, under their safe names, with each row's number. */
export function chartRows(
  engine: Engine,
  table: StoredTable,
  spec: Spec,
  signal?: AbortSignal,
): Promise<Row[]> {
  const text = JSON.stringify(spec);
  const cells = chartFields(table.columns)
    .filter(({ field }) => text.includes(field))
    .map((column) => `, ${chartCell(column)} AS ${identifier(column.field)}`);
  return engine.rows(
    `SELECT ${ROW} AS ${CHART_ROW_FIELD}${cells.join("")} FROM ${numbered(table)} LIMIT ${MAX_DRAWN_ROWS}`,
    { signal },
  );
}

/** A browser reads a time that has no zone as its own local time. */
function chartCell(column: Column): string {
  if (typeOf(column) !== "time" || column.type === "DATE") return drawnCell(column);
  return `strftime(${identifier(column.name)}::TIMESTAMP, '%Y-%m-%dT%H:%M:%S.%gZ')`;
}

/** A stored chart with the rows of the table that it names. */
export async function bindChart(
  engine: Engine,
  values: ThreadValues,
  chart: Value,
  signal?: AbortSignal,
): Promise<BoundChart> {
  const spec = await values.read(chart);
  if (chart.role !== "chart" || !isRecord(spec) || !isRecord(spec.data)) {
    throw new Problem("wrong_kind", `${chart.name} is not a chart.`);
  }
  const table = await storedTable(values, await values.get(String(spec.data.name), TABULAR));
  const rows = spec.data.values ?? (await chartRows(engine, table, spec, signal));
  return { spec: { ...spec, data: { name: table.name, values: rows } }, table: table.name };
}
