import { stat } from "node:fs/promises";
import { needsSpatial } from "../../duckdb/extensions.ts";
import { polygonsIn } from "../../duckdb/mend.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { readParquet } from "../../duckdb/sql.ts";
import { copyShapes, type RasterJob, withHost } from "../../formats/image/host.ts";
import { slowWorkers } from "../../raster/pool.ts";
import type { Measurements, MeasureTask } from "../../raster/zonal/measure.ts";
import type { Source } from "../../wire/values.ts";
import type { Raster } from "./datasets.ts";
import type { OpenRaster } from "./readers.ts";

/** Polygons that cross themselves or each other would count some ground twice, or less than once. */
const MENDED = `CASE
  WHEN geometry IS NULL THEN 'POINT EMPTY'::GEOMETRY
  WHEN ST_IsEmpty(geometry) OR ST_Dimension(geometry) < 2 THEN geometry
  ELSE ${polygonsIn("geometry")}
  END`;

/** The `geometry` of each row of a Parquet file, written as a worker reads shapes. */
export function writeShapes(layer: string, job: Job): Promise<string> {
  return write(`SELECT ST_AsWKB(${MENDED}) FROM ${readParquet(layer)}`, job);
}

/** The same for the one shape that all its polygons make together. */
export async function writeUnion(layer: string, job: Job): Promise<string> {
  const polygons = `(SELECT ${MENDED} AS shape FROM ${readParquet(layer)} WHERE ST_Dimension(geometry) = 2)`;
  // Districts are joined ten times sooner by dropping the edges that they share. If what is left
  // is valid and has all their area, nothing overlapped.
  const tiled = await write(
    `SELECT ST_AsWKB(whole) FROM (
       SELECT try(ST_CoverageUnion(shapes)) AS whole, area
       FROM (SELECT list(shape) AS shapes, sum(ST_Area(shape)) AS area FROM ${polygons})
     ) WHERE ST_IsValid(whole) AND abs(ST_Area(whole) - area) <= area * 1e-10`,
    job,
  );
  if ((await stat(tiled)).size > 0) return tiled;
  return write(
    `SELECT ST_AsWKB(coalesce(ST_Union_Agg(shape), 'POLYGON EMPTY'::GEOMETRY)) FROM ${polygons}`,
    job,
  );
}

async function write(select: string, { engine, scratch, signal }: Job): Promise<string> {
  if (!engine.spatial) throw needsSpatial("Measuring a raster");
  const file = await scratch("wkb");
  await engine.run(copyShapes(select, file), { signal });
  return file;
}

export function measure(
  { dataset, coarser, read }: OpenRaster,
  task: Omit<MeasureTask, "dataset" | "coarser">,
  job: RasterJob,
): Promise<Measurements> {
  return withHost(read, job, (port, options) =>
    slowWorkers.run("measure", { ...task, dataset, coarser, port }, options),
  );
}

export function bandsOf({ dataset, read }: OpenRaster, job: RasterJob) {
  return withHost(read, job, (port, options) =>
    slowWorkers.run("describe", { dataset, port }, options),
  );
}

/** With the licence and credit that its file states, unless we know them. Undefined for an upload. */
export function sourceOf({ source }: Raster, { rights }: Measurements): Source | undefined {
  return source && { ...rights, ...source };
}

/** A part of a shape's ground, as a share of it that is rounded past the error in either. */
export function shareOf(part: Float64Array, { ground }: Measurements): Float64Array {
  return part.map((amount, at) =>
    Math.min(1, Math.round((amount / (ground[at] ?? 0)) * 1e4) / 1e4),
  );
}
