import { Problem } from "../../../base/problem.ts";
import type { Engine } from "../../../duckdb/engine.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { drawnCell, type StoredTable } from "../../../duckdb/stored-table.ts";
import type { Column } from "../../../wire/values.ts";

export interface Variable {
  table: StoredTable;
  column: Column;
}

export interface Reader {
  engine: Engine;
  signal?: AbortSignal;
}

/** The values of the rows that are on the map, as the column `v`. */
export function valuesOf(variables: Variable[]): string {
  const selects = variables.map(
    ({ table, column }) =>
      `SELECT ${drawnCell(column)} AS v FROM ${readParquet(table.file)} WHERE geometry IS NOT NULL`,
  );
  return `(${selects.join(" UNION ALL ")})`;
}

export async function aggregate<Shape>(
  select: string,
  variables: Variable[],
  { engine, signal }: Reader,
) {
  const [row] = await engine.rows<Shape>(`SELECT ${select} FROM ${valuesOf(variables)}`, {
    signal,
  });
  if (!row) throw new Error("An aggregate gave no row");
  return row;
}

export async function rangeOf(variables: Variable[], reader: Reader) {
  const range = await aggregate<{ min: number; max: number; known: number; negative: number }>(
    "min(v) AS min, max(v) AS max, count(v) AS known, count(*) FILTER (v < 0) AS negative",
    variables,
    reader,
  );
  if (range.known > 0) return range;
  const name = variables[0]?.column.name;
  throw new Problem("invalid_style", `${name} has no value in any row that is on the map.`);
}
