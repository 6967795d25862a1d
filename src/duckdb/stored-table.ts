import { Problem } from "../base/problem.ts";
import { cut, nearest } from "../base/text.ts";
import type { Column, TableFacts, Value } from "../wire/values.ts";
import { identifier, readParquet } from "./sql.ts";

/** A table's facts, and the Parquet file that holds it. */
export interface StoredTable extends TableFacts {
  name: string;
  file: string;
}

export async function storedTable(
  values: { file(value: Value): Promise<string> },
  value: Value,
): Promise<StoredTable> {
  if (!value.table) throw new Problem("wrong_kind", `${value.name} is not a table.`);
  return { ...value.table, name: value.name, file: await values.file(value) };
}

/** The column that `numbered` adds: a row's place in the file, from 0. */
export const ROW = "plumbline_row";

export function numbered({ file, columns }: StoredTable): string {
  // DuckDB cannot add its own row numbers beside a column that has their name.
  return columns.some(({ name }) => name.toLowerCase() === "file_row_number")
    ? `(SELECT *, row_number() OVER () - 1 AS ${ROW} FROM ${readParquet(file)})`
    : `(SELECT * RENAME (file_row_number AS ${ROW}) FROM ${readParquet(file, { rowNumbers: true })})`;
}

export type ColumnType = "number" | "time" | "boolean" | "text" | "shape" | "other";

export function typeOf({ type }: Column): ColumnType {
  if (/^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))$/.test(type)) {
    return "number";
  }
  if (/^(DATE|TIMESTAMP[\w ]*)$/.test(type)) return "time";
  if (/^GEOMETRY(\(.*\))?$/.test(type)) return "shape";
  if (type === "BOOLEAN") return "boolean";
  return type === "VARCHAR" ? "text" : "other";
}

export function isFloat({ type }: Column): boolean {
  return type === "DOUBLE" || type === "FLOAT";
}

/** By name in any letter case, as SQL would. Refuses with the nearest names. */
export function findColumn(table: Pick<StoredTable, "name" | "columns">, name: string): Column {
  const found = table.columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
  if (found) return found;
  const names = table.columns.map((column) => column.name);
  const listed = [...new Set([...nearest(name, names), ...names])].join(", ");
  throw new Problem(
    "unknown_column",
    `${table.name} has no column ${JSON.stringify(cut(name, 80))}. It has: ${cut(listed, 400)}.`,
  );
}

/**
 * A cell as a map sees it: a finite number, a boolean or text. Tiles, GeoJSON and legends all
 * use this, so that a class always matches its features.
 */
export function drawnCell(column: Column): string {
  const cell = identifier(column.name);
  const type = typeOf(column);
  if (type === "number") return `CASE WHEN isfinite(${cell}::DOUBLE) THEN ${cell}::DOUBLE END`;
  return type === "boolean" ? cell : `nullif(${cell}::VARCHAR, '')`;
}
