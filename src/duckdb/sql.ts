/** DuckDB reads another dialect's backticks as operators, and its error then misleads. */
export const QUOTING_HINT =
  'Remove the backticks. A name that needs quotes takes double ones: "my column".';

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** With `rowNumbers`, the column `file_row_number` counts from 0: a row's identity in its value. */
export function readParquet(file: string, { rowNumbers = false } = {}): string {
  return `read_parquet(${literal(file)}, hive_partitioning = false, file_row_number = ${rowNumbers})`;
}

export function readTable(table: { file: string } | { sharedFiles: string[] }): string {
  if ("file" in table) return readParquet(table.file);
  return `read_parquet([${table.sharedFiles.map(literal).join(", ")}], union_by_name = true)`;
}

/** `BOTH` keeps the geometry's type even when no row has one, and still writes GeoParquet 1.0. */
const PARQUET_OPTIONS = "FORMAT parquet, COMPRESSION zstd, GEOPARQUET_VERSION 'BOTH'";

export function copyToParquet(select: string, file: string): string {
  return `COPY (${select}\n) TO ${literal(file)} (${PARQUET_OPTIONS})`;
}
