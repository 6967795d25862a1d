import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { type FileMetaData, parquetMetadataAsync } from "hyparquet";
import { LRUCache } from "lru-cache";
import type { Column } from "../wire/values.ts";
import type { Engine } from "./engine.ts";
import { readParquet } from "./sql.ts";

/** An error this small changes nothing that is decided by size. */
const UNMEASURED_BYTES = 1e6;

/** What GeoParquet records of a geometry column. */
interface Shapes {
  bbox?: number[];
  geometry_types?: string[];
}

export interface Footer {
  rows: number;
  /** With DuckDB's types. */
  columns: Column[];
  shapes: Record<string, Shapes | undefined>;
  /** About how large the `geometry` column is once read, which a file's size says little of. */
  shapeBytes: number;
  /** Rows whose `geometry` is NULL. */
  unplaced: number;
}

/** A tool writes the same columns each time, and asking DuckDB costs more than all the rest. */
const columnsBySchema = new LRUCache<string, Column[]>({
  maxSize: 2e6,
  sizeCalculation: (_columns, schema) => schema.length,
});

export async function readFooter(
  file: string,
  engine: Engine,
  signal?: AbortSignal,
): Promise<Footer> {
  const metadata = await metadataOf(file);
  const geo = metadata.key_value_metadata?.find(({ key }) => key === "geo")?.value;
  const shapes: Footer["shapes"] = geo ? JSON.parse(geo).columns : {};

  const schema = JSON.stringify([metadata.schema, Object.keys(shapes)]);
  const columns =
    columnsBySchema.get(schema) ??
    (await engine.rows<Column>(
      `SELECT column_name AS name, column_type AS type FROM (DESCRIBE FROM ${readParquet(file)})`,
      { signal },
    ));
  columnsBySchema.set(schema, columns);
  const shapeBytes = shapes.geometry ? await measureShapes(file, metadata, engine, signal) : 0;
  const unplaced = geometryChunks(metadata).reduce(
    (sum, { statistics }) => sum + Number(statistics?.null_count ?? 0),
    0,
  );
  return { rows: Number(metadata.num_rows), columns: [...columns], shapes, shapeBytes, unplaced };
}

function geometryChunks({ row_groups }: FileMetaData) {
  return row_groups
    .flatMap(({ columns }) => columns.flatMap(({ meta_data }) => meta_data ?? []))
    .filter(({ path_in_schema }) => path_in_schema[0] === "geometry");
}

/** A footer is read in less time than it takes to hand the job to another thread. */
async function metadataOf(file: string): Promise<FileMetaData> {
  const descriptor = openSync(file, "r");
  const { size } = fstatSync(descriptor);
  const slice = (start: number, end = size) => {
    const bytes = new Uint8Array(end - start);
    readSync(descriptor, bytes, { position: start });
    return bytes.buffer;
  };
  return parquetMetadataAsync({ byteLength: size, slice }, { geoparquet: false }).finally(() =>
    closeSync(descriptor),
  );
}

/** A dictionary holds a repeated shape once, so a large column that has one must be read. */
async function measureShapes(
  file: string,
  metadata: FileMetaData,
  engine: Engine,
  signal?: AbortSignal,
): Promise<number> {
  let [least, most] = [0, 0];
  for (const { total_uncompressed_size: bytes, num_values, encodings } of geometryChunks(
    metadata,
  )) {
    const mayRepeat = encodings.some((encoding) => encoding.endsWith("DICTIONARY"));
    least += Number(bytes);
    most += Number(mayRepeat ? bytes * num_values : bytes);
  }
  if (most - least < UNMEASURED_BYTES) return least;
  const [measured] = await engine.rows<{ bytes: number | null }>(
    `SELECT sum(octet_length(ST_AsWKB(geometry))) AS bytes FROM ${readParquet(file)}`,
    { signal },
  );
  return measured?.bytes ?? 0;
}
