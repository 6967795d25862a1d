import { identifier, readParquet } from "../../duckdb/sql.ts";
import { type StoredTable, storedTable, typeOf } from "../../duckdb/stored-table.ts";
import type { Page, ThreadValues } from "../../state/values.ts";
import type { Column, Source, Value } from "../../wire/values.ts";

/** The rows to write, and what a file should say about them. */
export interface ExportTable extends StoredTable {
  /** SQL for the rows that were asked for. */
  from: string;
  title?: string;
  /** One line for each source. */
  credits: string[];
}

export async function exportTable(
  values: ThreadValues,
  value: Value,
  { offset = 0, limit }: Page = {},
): Promise<ExportTable> {
  const table = await storedTable(values, value);
  // Even a page of all the rows would keep DuckDB to one thread.
  const page = offset || limit !== undefined ? ` LIMIT ${limit ?? "ALL"} OFFSET ${offset}` : "";
  return {
    ...table,
    rows: Math.max(0, Math.min(table.rows - offset, limit ?? Infinity)),
    from: `(FROM ${readParquet(table.file)}${page})`,
    title: value.title,
    credits: value.origin.sources.map(creditLine),
  };
}

/** "US Census counties (2017). US Census Bureau. Public domain". */
export function creditLine({ name, release, credit, licence }: Source): string {
  return [release ? `${name} (${release})` : name, credit, licence].filter(Boolean).join(". ");
}

export const isLayerShape = (column: Column): boolean =>
  column.name === "geometry" && typeOf(column) === "shape";

/** SQL for a cell as text: ISO times, WKT shapes, and JSON for lists and structs. */
export function asText(column: Column): string {
  const cell = identifier(column.name);
  if (column.type.startsWith("TIMESTAMP"))
    return `replace(replace(${cell}::VARCHAR, ' ', 'T'), '+00', 'Z')`;
  return /[\])]$/.test(column.type) && typeOf(column) === "other"
    ? `to_json(${cell})::VARCHAR`
    : `${cell}::VARCHAR`;
}

/** `sql` gives a value of the column's own type. */
export interface FlatColumn extends Column {
  sql: string;
}

/** For formats without shapes. GDAL finds them in a column named WKT, and people want two numbers. */
export function flatColumns({ columns, geometryTypes }: ExportTable): FlatColumn[] {
  const has = (pattern: RegExp) => columns.some(({ name }) => pattern.test(name));
  return columns.flatMap((column) => {
    if (!isLayerShape(column)) return [{ ...column, sql: identifier(column.name) }];
    const coordinate = (name: string, position: number) => ({
      name,
      type: "DOUBLE",
      sql: `TRY_CAST(split_part(trim(geometry::VARCHAR, 'POINT ZM()'), ' ', ${position}) AS DOUBLE)`,
    });
    const needsNumbers =
      geometryTypes?.join() === "Point" && !has(/^(lat|lon|lng|long|latitude|longitude)$/i);
    return [
      ...(needsNumbers ? [coordinate("longitude", 1), coordinate("latitude", 2)] : []),
      { name: has(/^wkt$/i) ? "geometry" : "WKT", type: column.type, sql: "geometry" },
    ];
  });
}

export function flatRows(table: ExportTable, columns: FlatColumn[]): string {
  return `(SELECT ${columns.map(({ sql, name }) => `${sql} AS ${identifier(name)}`).join(", ")} FROM ${table.from})`;
}
