import type { Job } from "../../duckdb/parquet.ts";
import { literal } from "../../duckdb/sql.ts";
import type { ExportTable } from "../writing/table.ts";

/** GeoParquet 1.0, without the newer geometry type that older readers refuse. */
export async function writeParquet(
  { from, credits }: ExportTable,
  { engine, scratch, signal }: Job,
): Promise<string> {
  const file = await scratch("parquet");
  await engine.run(
    `COPY (FROM ${from}) TO ${literal(file)} (FORMAT parquet, COMPRESSION zstd, GEOPARQUET_VERSION 'V1',
       KV_METADATA {attribution: ${literal(credits.join("\n"))}})`,
    { signal },
  );
  return file;
}
