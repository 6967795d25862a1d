import { Problem } from "../../base/problem.ts";
import type { Workshop } from "../tables.ts";
import type { ChartPicture } from "./chart-picture.ts";
import { writeDelimited } from "./delimited.ts";
import { writeGeoJson } from "./geojson.ts";
import { writeParquet } from "./parquet.ts";
import { writers } from "./pool.ts";
import type { ExportTable } from "./table.ts";
import { writeWorkbook } from "./workbook.ts";

const CHART_DEADLINE_MS = 60_000;

/** Each writes a file in the workshop's scratch folder, and gives its path. */
export const TABLE_WRITERS = {
  geojson: writeGeoJson,
  csv: (table, shop) => writeDelimited(table, ",", shop),
  tsv: (table, shop) => writeDelimited(table, "\t", shop),
  parquet: writeParquet,
  xlsx: writeWorkbook,
} satisfies Record<string, (table: ExportTable, shop: Workshop) => Promise<string>>;

export async function chartPng(chart: ChartPicture, signal: AbortSignal): Promise<Uint8Array> {
  try {
    const deadline = AbortSignal.any([signal, AbortSignal.timeout(CHART_DEADLINE_MS)]);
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
