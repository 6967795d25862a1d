import { isRecord, parseJson } from "../../base/json.ts";
import { count } from "../../base/text.ts";
import { literal, readParquet } from "../../duckdb/sql.ts";
import type { ImportJob } from "../reading/job.ts";
import { newTable, type Table } from "../reading/table.ts";

/** Parquet can hold billions of repeated rows in a few kilobytes. */
const MAX_ROWS = 100_000_000;

export async function readParquetFile(
  file: string,
  { engine, signal }: ImportJob,
): Promise<Table[]> {
  const [footer] = await engine.rows<{ rows: number; geo: string | null }>(
    `SELECT (SELECT num_rows FROM parquet_file_metadata(${literal(file)})) AS rows,
       (SELECT decode(value) FROM parquet_kv_metadata(${literal(file)}) WHERE key = 'geo') AS geo`,
    { signal },
  );
  if ((footer?.rows ?? 0) > MAX_ROWS)
    throw new Error(`It has more than ${count(MAX_ROWS, "row")}.`);
  const geo = parseJson(footer?.geo ?? "");
  const primary =
    isRecord(geo) && typeof geo.primary_column === "string" ? geo.primary_column : undefined;
  return [newTable(`FROM ${readParquet(file)}`, { reading: { geometry: primary } })];
}
