import { Problem } from "../base/problem.ts";
import { eitherSignal } from "../base/waiting.ts";
import type { Job } from "../duckdb/parquet.ts";
import { writeDelimited } from "./csv/write.ts";
import type { ChartPicture } from "./image/chart.ts";
import { writeGeoJson } from "./json/write.ts";
import { writeParquet } from "./parquet/write.ts";
import { writers } from "./writing/pool.ts";
import type { ExportTable } from "./writing/table.ts";
import { writeWorkbook } from "./xlsx/write.ts";

const CHART_DEADLINE_MS = 60_000;

/** Each writes a file in the job's scratch folder, and gives its path. */
export const TABLE_WRITERS = {
  geojson: writeGeoJson,
  csv: (table, job) => writeDelimited(table, ",", job),
  tsv: (table, job) => writeDelimited(table, "\t", job),
  parquet: writeParquet,
  xlsx: writeWorkbook,
} satisfies Record<string, (table: ExportTable, job: Job) => Promise<string>>;

export async function chartPng(chart: ChartPicture, signal: AbortSignal): Promise<Uint8Array> {
  try {
    const deadline = eitherSignal(AbortSignal.timeout(CHART_DEADLINE_MS), signal);
    return await writers().run("drawChart", chart, { signal: deadline });
  } catch (cause) {
    signal.throwIfAborted();
    throw new Problem(
      "too_large",
      "The chart could not be drawn as a picture. Chart fewer rows or categories.",
      { cause },
    );
  }
}
