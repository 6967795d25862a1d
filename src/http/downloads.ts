import { open, writeFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { create as contentDisposition } from "content-disposition";
import { Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import { cut } from "../base/text.ts";
import type { Job } from "../duckdb/parquet.ts";
import { chartPng, TABLE_WRITERS } from "../formats/export.ts";
import { styledTables, writeGeoPackage } from "../formats/geopackage/write.ts";
import { exportImage } from "../formats/image/index.ts";
import { creditLine, exportTable } from "../formats/writing/table.ts";
import type { Thread } from "../state/threads.ts";
import type { Page } from "../state/values.ts";
import { bindChart } from "../toolsets/analyst/display/chart-rows.ts";
import { type ExportFormat, formatsOf } from "../wire/formats.ts";
import type { Value } from "../wire/values.ts";
import type { HttpServices } from "./router.ts";

export interface Download extends Page {
  thread: Thread;
  value: Value;
  format: string;
  signal: AbortSignal;
}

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

/** Answers `GET /threads/{id}/state/{key}?format=`. */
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
    ),
  );
}

/** The file may be deleted as soon as this returns. */
export async function attachment(file: string, name: string, mediaType: string): Promise<Response> {
  const handle = await open(file);
  const { size } = await handle.stat();
  return new Response(Readable.toWeb(handle.createReadStream()) as ReadableStream, {
    headers: {
      "Content-Type": mediaType,
      "Content-Length": String(size),
      "Content-Disposition": contentDisposition(name),
    },
  });
}

async function write(format: ExportFormat, request: Download, job: Job): Promise<string> {
  const { thread, value, signal } = request;
  if (format === "gpkg") return writeGeoPackage(await styledTables(thread, [value], request), job);
  if (format !== "png" && format !== "tiff") {
    return TABLE_WRITERS[format](await exportTable(thread.values, value, request), job);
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
