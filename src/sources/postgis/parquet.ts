import { type Job, selectToParquet } from "../../duckdb/parquet.ts";
import { identifier, literal } from "../../duckdb/sql.ts";
import { isShape } from "./table.ts";
import type { Arrived, ArrivedColumn } from "./transfer.ts";

/** Any other type stays as the text that PostgreSQL writes for it. */
const TYPES: Record<string, string> = {
  bool: "BOOLEAN",
  int2: "INTEGER",
  int4: "INTEGER",
  int8: "BIGINT",
  float4: "DOUBLE",
  float8: "DOUBLE",
  date: "DATE",
  timestamp: "TIMESTAMP",
  timestamptz: "TIMESTAMPTZ",
};
const BIGINT_DIGITS = 18;

export function toParquet({ file, columns, longestLine }: Arrived, job: Job): Promise<string> {
  const cells = columns.map(
    (column, index) => `${typed(`cells[${index + 1}]`, column)} AS ${identifier(column.name)}`,
  );
  // A character may take three bytes.
  return selectToParquet(
    `SELECT ${cells.join(", ")} FROM read_json(${literal(file)}, format = 'newline_delimited', records = false,
       columns = {cells: 'VARCHAR[]'}, maximum_object_size = ${3 * longestLine + 1024})`,
    job,
  );
}

function typed(cell: string, column: ArrivedColumn): string {
  const { type, hasFraction, digits = 0 } = column;
  if (isShape(column)) return `ST_GeomFromWKB(from_hex(${cell}))`;
  // PostgreSQL pads `char(n)`, and ignores the padding in comparisons.
  if (type === "bpchar") return `rtrim(${cell})`;
  if (/^(date|timestamp)/.test(type))
    return `regexp_replace(${cell}, '^(\\S+)(.*) BC$', '\\1 (BC)\\2')::${TYPES[type] ?? "VARCHAR"}`;
  if (type !== "numeric") return `${cell}::${TYPES[type] ?? "VARCHAR"}`;
  if (hasFraction || digits === 0) return `${cell}::DOUBLE`;
  // A whole number as long as that is an id, and a double would merge it with its neighbours.
  return digits > BIGINT_DIGITS ? cell : `${cell}::BIGINT`;
}
