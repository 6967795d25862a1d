import type { Job } from "../../duckdb/parquet.ts";
import { literal, readParquet } from "../../duckdb/sql.ts";
import type { Grid, Table } from "./table.ts";

export type GridTable = Table & { grid: Grid };

export interface GridRow {
  /** As a spreadsheet or an editor shows it, from 1. */
  number: number;
  /** An empty cell is "", and a long one is cut. */
  cells: string[];
}

/** What recognisers see of a grid. Whatever they conclude, DuckDB checks on every row. */
export interface Sample {
  /** The first rows, the last ones and some between, in order. */
  rows: GridRow[];
  /** The number of the last row. */
  last: number;
  isWhole: boolean;
}

const SAMPLE_CELLS = 20_000;
export const END_ROWS = 100;
const CELL_CHARACTERS = 400;

/** Copies a grid to Parquet, where each further pass over a column is quick. */
export async function stored(table: Table, { engine, scratch, signal }: Job): Promise<Table> {
  const { grid } = table;
  if (!grid) return table;
  const file = await scratch("parquet");
  const blank = grid.gaps ? `, coalesce(${cellNames(grid)}) IS NULL AS blank` : "";
  await engine.run(
    `COPY (SELECT *${blank} FROM (${table.select})) TO ${literal(file)} (FORMAT parquet, COMPRESSION uncompressed)`,
    { signal },
  );
  if (!grid.gaps) return { ...table, select: `FROM ${readParquet(file)}` };
  const skipped = grid.gaps.map((gap, before) => ` + (file_row_number >= ${gap - before})::INT`);
  const select = `SELECT *, file_row_number + 1${skipped.join("")} AS row
    FROM ${readParquet(file, { rowNumbers: true })} WHERE NOT blank`;
  return { ...table, select };
}

export const cellNames = ({ width }: Grid): string[] =>
  Array.from({ length: width }, (_, at) => `c${at}`);

/** The rows that meet a condition in SQL, in the file's order. */
export function rowsWhere(
  { select, grid }: GridTable,
  condition: string,
  limit: number,
  { engine, signal }: Job,
): Promise<GridRow[]> {
  return engine.rows<GridRow>(
    `SELECT row AS number, list_transform([${cellNames(grid)}]::VARCHAR[],
       lambda cell: left(coalesce(cell, ''), ${CELL_CHARACTERS})) AS cells
     FROM (${select}) WHERE ${condition} LIMIT ${limit}`,
    { signal },
  );
}

export async function sampleOf(table: GridTable, job: Job, headerRow = 0): Promise<Sample> {
  const wanted = Math.min(500, Math.max(END_ROWS, Math.floor(SAMPLE_CELLS / table.grid.width)));
  const head = await rowsWhere(table, "true", headerRow + wanted, job);
  const reached = head.at(-1)?.number ?? 0;
  if (head.length < headerRow + wanted) return { rows: head, last: reached, isWhole: true };
  const [{ last = 0 } = {}] = await job.engine.rows<{ last: number }>(
    `SELECT max(row) AS last FROM (${table.select})`,
    { signal: job.signal },
  );
  const spread = `row > ${last - END_ROWS} OR hash(row) % ${Math.ceil(last / wanted)} = 0`;
  const rest = await rowsWhere(table, `row > ${reached} AND (${spread})`, wanted * 4, job);
  return { rows: [...head, ...rest], last, isWhole: false };
}
