import { isGeometry } from "../../duckdb/parquet.ts";
import { identifier } from "../../duckdb/sql.ts";
import type { Column } from "../../wire/values.ts";
import type { TypedTable } from "../reading/interpret.ts";
import type { ImportJob } from "../reading/job.ts";

/** A typed column, with its first cells as text. */
export interface Sampled extends Column {
  cells: string[];
}

export const asText = ({ name, type }: Column): string =>
  /^STRUCT|\]$/.test(type)
    ? `to_json(${identifier(name)})::VARCHAR`
    : `${identifier(name)}::VARCHAR`;

const SAMPLE_ROWS = 1000;
const SAMPLE_CELLS = 100;

/** Each column with the first of its cells that are not empty. A layer's own shapes need none. */
export async function sampled(
  { select, columns }: TypedTable,
  { engine, signal, reading }: ImportJob,
): Promise<Sampled[]> {
  const isSettled =
    columns.some(isGeometry) && !(reading.geometry || reading.longitude || reading.latitude);
  if (isSettled) return columns.map((column) => ({ ...column, cells: [] }));
  const texts = columns.map((column) =>
    isGeometry(column) || column.type === "BLOB" ? "NULL" : `left(${asText(column)}, 1000)`,
  );
  const found = await engine.rows<{ place: number; cells: string[] }>(
    `SELECT place, list(cell)[:${SAMPLE_CELLS}] AS cells
     FROM (SELECT unnest([${texts}]::VARCHAR[]) AS cell, unnest(range(${columns.length})) AS place
       FROM (FROM (${select}) LIMIT ${SAMPLE_ROWS}))
     WHERE cell <> '' GROUP BY place`,
    { signal },
  );
  const cells = new Map(found.map(({ place, cells }) => [place, cells]));
  return columns.map((column, at) => ({ ...column, cells: cells.get(at) ?? [] }));
}
