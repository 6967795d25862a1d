import { writeFile } from "node:fs/promises";
import { geojsonToWkb } from "hyparquet-writer";
import { Problem } from "../base/problem.ts";
import type { Scratch } from "../base/scratch.ts";
import { cleanJson } from "../base/text.ts";
import { featuresOf } from "../geometry/geojson.ts";
import type { Bbox, Column, TableFacts } from "../wire/values.ts";
import type { Engine } from "./engine.ts";
import { readFooter } from "./footer.ts";
import { mended } from "./mend.ts";
import { copyToParquet, identifier, literal, readParquet } from "./sql.ts";

export interface Job {
  engine: Engine;
  scratch: Scratch;
  signal?: AbortSignal;
}

const WKB_FIELD = "plumbline_wkb";

export function isGeometry({ type }: Column): boolean {
  return /^GEOMETRY(\(.*\))?$/.test(type);
}

export async function recordsToParquet(records: readonly object[], job: Job): Promise<string> {
  const hasColumns = records.some((record) => Object.keys(record).length > 0);
  const select = hasColumns
    ? `FROM ${await readRecords(records, job)}`
    : `SELECT NULL::VARCHAR AS value FROM range(${records.length})`;
  return selectToParquet(select, job);
}

/** Invalid areas are mended within `seconds`: a drawn bow tie would otherwise measure nothing. */
export async function geoJsonToParquet(
  geojson: unknown,
  seconds: number,
  job: Job,
): Promise<string> {
  const features = featuresOf(geojson);
  const records = features.map(({ id, properties, geometry }) => {
    const { geometry: namesake, ...others } = properties ?? {};
    return {
      ...(id != null && { id }),
      ...others,
      ...(namesake !== undefined && { geometry_property: namesake }),
      // The prefix keeps DuckDB from reading a string of digits as anything but text.
      [WKB_FIELD]: geometry && `x${Buffer.from(geojsonToWkb(geometry)).toString("hex")}`,
    };
  });
  if (records.length === 0)
    return selectToParquet("SELECT NULL::GEOMETRY AS geometry LIMIT 0", job);
  const given = `SELECT * EXCLUDE (${WKB_FIELD}), ST_GeomFromWKB(from_hex((${WKB_FIELD}::VARCHAR)[2:])) AS geometry
    FROM ${await readRecords(records, job)}`;
  const hasAreas = features.some(({ geometry }) => /Polygon|Collection/.test(geometry?.type ?? ""));
  if (!hasAreas || !job.engine.spatial) return selectToParquet(given, job);
  // One that is past mending stays as it came.
  const geometry = `coalesce(try(${mended("geometry")}), geometry)`;
  return writeMended(`SELECT * REPLACE (${geometry} AS geometry) FROM (${given})`, seconds, job);
}

async function readRecords(records: readonly object[], { scratch }: Job): Promise<string> {
  const file = await scratch("ndjson");
  await writeFile(file, records.map(cleanJson).join("\n"));
  // An impossible format stops text such as "01-02-03" from being guessed into a date.
  return `read_json(${literal(file)}, format = 'newline_delimited', records = true, sample_size = -1,
    map_inference_threshold = -1, field_appearance_threshold = 0, maximum_object_size = 268435456,
    dateformat = '%Y-%m-%d!', timestampformat = '%Y-%m-%dT%H:%M:%S.%n!')`;
}

/** Runs our own SQL into a new Parquet file. */
export async function selectToParquet(select: string, job: Job): Promise<string> {
  const file = await job.scratch("parquet");
  await job.engine.run(copyToParquet(select, file), { signal: job.signal });
  return file;
}

/** A few kilobytes of ring that crosses itself everywhere would take many minutes to mend. */
export async function writeMended(select: string, seconds: number, job: Job): Promise<string> {
  const file = await job.scratch("parquet");
  try {
    await job.engine.run(copyToParquet(select, file), { signal: job.signal, seconds });
  } catch (error) {
    if (!(error instanceof Problem && error.kind === "timeout")) throw error;
    throw new Problem("timeout", `Its shapes could not be repaired in ${seconds} s.`, {
      fixHint:
        "An outline may cross itself many times. Check the order of its points, or repair it in a GIS.",
    });
  }
  return file;
}

/** Reads only the footer, unless the geometry column has to be renamed to `geometry`. */
export async function describeTable(
  file: string,
  job: Job,
): Promise<{ file: string; facts: TableFacts }> {
  const footer = await readFooter(file, job.engine, job.signal);
  const { rows, columns } = footer;
  const shapes = columns.filter(isGeometry);
  const [first] = shapes;
  if (!first) return { file, facts: { rows, columns } };

  if (!shapes.some(({ name }) => name === "geometry")) {
    const renamed = columns.map(({ name }) => {
      if (name === first.name) return `${identifier(name)} AS geometry`;
      return name.toLowerCase() === "geometry"
        ? `${identifier(name)} AS geometry_text`
        : identifier(name);
    });
    const select = `SELECT ${renamed.join(", ")} FROM ${readParquet(file)}`;
    return describeTable(await selectToParquet(select, job), job);
  }

  const written = footer.shapes.geometry ?? {};
  return {
    file,
    facts: {
      rows,
      columns: columns.map((column) =>
        isGeometry(column) ? { ...column, type: "GEOMETRY" } : column,
      ),
      bbox: flatBox(written.bbox ?? []),
      geometryTypes: written.geometry_types ?? [],
      shapeBytes: footer.shapeBytes,
      ...(footer.unplaced > 0 && { unplaced: footer.unplaced }),
    },
  };
}

/** GeoParquet gives six numbers when there are heights. */
function flatBox(box: number[]): Bbox | undefined {
  const [west, south] = box;
  const [east, north] = box.slice(box.length / 2);
  const flat = [west, south, east, north];
  return flat.every(Number.isFinite) ? (flat as Bbox) : undefined;
}
