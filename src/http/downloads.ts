import { open, writeFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { create as contentDisposition } from "content-disposition";
import { Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import { cut } from "../base/text.ts";
import { chooseRows, selectChosen } from "../duckdb/paging.ts";
import type { Job } from "../duckdb/parquet.ts";
import { chartPng, TABLE_WRITERS } from "../formats/export.ts";
import { styledTables, writeGeoPackage } from "../formats/geopackage/write.ts";
import { exportImage } from "../formats/image/index.ts";
import { creditLine, type ExportTable, exportTable } from "../formats/writing/table.ts";
import type { Thread } from "../state/threads.ts";
import type { Page } from "../state/values.ts";
import { bindChart } from "../toolsets/analyst/display/chart-rows.ts";
import { type ExportFormat, formatsOf } from "../wire/formats.ts";
import type { DownloadRequest } from "../wire/rows.ts";
import type { Value } from "../wire/values.ts";
import type { HttpServices } from "./router.ts";

export interface Download extends Page {
  thread: Thread;
  value: Value;
  format: string;
  signal: AbortSignal;
  /** Some of a table's rows, in place of a page of them. */
  chosen?: Omit<DownloadRequest, "format">;
}

const CHUNK_BYTES = 1 << 20;

const MEDIA_TYPES: Record<ExportFormat, string> = {
  geojson: "application/geo+json",
  csv: "text/csv; charset=utf-8",
  tsv: "text/tab-separated-values; charset=utf-8",
  parquet: "application/vnd.apache.parquet",
  gpkg: "application/geopackage+sqlite3",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  png: "image/png",
  tiff: "image/tiff",
};

/** A value as a file. */
export async function download(
  { config, engine }: HttpServices,
  request: Download,
): Promise<Response> {
  const { value, signal } = request;
  const fitting = formatsOf(value);
  const format = fitting.find((name) => name === request.format.toLowerCase());
  if (!format) throw doesNotFit(request, fitting);
  // The whole file is written first, so that a failure is an error and never a short download.
  return withScratch(config.cacheDir, async (scratch) =>
    attachment(
      await write(format, request, { engine, scratch, signal }),
      `${value.name}.${format}`,
      MEDIA_TYPES[format],
      request.chosen?.bom && MEDIA_TYPES[format].startsWith("text/") ? "\ufeff" : "",
    ),
  );
}

/** The file may be deleted as soon as this returns. `prefix` is sent ahead of it. */
export async function attachment(
  file: string,
  name: string,
  mediaType: string,
  prefix = "",
): Promise<Response> {
  const handle = await open(file);
  const { size } = await handle.stat();
  const content = handle.createReadStream({ highWaterMark: CHUNK_BYTES });
  if (prefix) content.unshift(prefix);
  return new Response(Readable.toWeb(content) as ReadableStream, {
    headers: {
      "Content-Type": mediaType,
      "Content-Length": String(size + Buffer.byteLength(prefix)),
      "Content-Disposition": contentDisposition(name),
    },
  });
}

async function write(format: ExportFormat, request: Download, job: Job): Promise<string> {
  const { thread, value, signal } = request;
  if (format === "gpkg") {
    const tables = await styledTables(thread, [value], request);
    return writeGeoPackage(
      await Promise.all(tables.map((one) => narrowed(one, request, job))),
      job,
    );
  }
  if (format !== "png" && format !== "tiff") {
    const table = await exportTable(thread.values, value, request);
    return TABLE_WRITERS[format](await narrowed(table, request, job), job);
  }
  const file = await job.scratch(format);
  if (value.image) {
    await writeFile(
      file,
      await exportImage(thread.values, value, format === "png" ? "png" : "geotiff"),
    );
  } else {
    const { spec } = await bindChart(job.engine, thread.values, value, signal);
    await writeFile(
      file,
      await chartPng({ spec, credits: value.origin.sources.map(creditLine) }, signal),
    );
  }
  return file;
}

async function narrowed<Table extends ExportTable>(
  table: Table,
  { chosen }: Download,
  job: Job,
): Promise<Table> {
  if (!chosen) return table;
  const { total, bbox = table.bbox } = await chooseRows(job.engine, table, chosen, job.signal);
  return { ...table, rows: total, bbox, from: `(${selectChosen(table, chosen, chosen.sort)})` };
}

function doesNotFit({ value, format }: Download, fitting: ExportFormat[]): Problem {
  const choices = fitting.length ? `Use ${fitting.join(", ")}.` : "Read it without a format.";
  const fixHint =
    value.kind === "layer" && format === "png"
      ? "Save a picture of the map from the page."
      : undefined;
  return new Problem(
    "unknown_format",
    `${value.name} cannot be exported as ${JSON.stringify(cut(format, 40))}. ${choices}`,
    { fixHint },
  );
}
