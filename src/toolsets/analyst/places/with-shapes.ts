import { copyToParquet, identifier, readParquet } from "../../../duckdb/sql.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Value } from "../../../wire/values.ts";

export interface Addition {
  /** DuckDB's type for each new column. */
  columns: Record<string, "VARCHAR" | "DOUBLE">;
  /** One for each row of the table, in its order. `shape` is WKB. */
  rows: { cells: (string | number | undefined)[]; shape: Uint8Array | null | undefined }[];
}

/** Writes a table's rows with a new geometry and further columns, which replace any of their names. */
export async function withShapes(
  table: Value,
  { columns, rows }: Addition,
  context: ToolContext,
): Promise<string> {
  const [from, to] = [await context.thread.values.file(table), await context.scratch("parquet")];
  const replaced = ["geometry", ...Object.keys(columns)];
  const kept = (table.table?.columns ?? [])
    .filter(({ name }) => !replaced.includes(name.toLowerCase()))
    .map(({ name }) => `original.${identifier(name)}, `);
  const select = `SELECT ${kept.join("")} added.* EXCLUDE (shape), ST_GeomFromWKB(added.shape) AS geometry
    FROM ${readParquet(from)} AS original POSITIONAL JOIN added`;
  const given = {
    name: "added",
    columns: { ...columns, shape: "BLOB" },
    rows: rows.map(({ cells, shape }) => [...cells, shape]),
  };
  await context.engine.run(copyToParquet(select, to), { given, signal: context.signal });
  return to;
}
