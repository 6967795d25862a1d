import {
  type ColumnMetaData,
  type FileMetaData,
  parquetMetadata,
  parquetSchema,
  type RowGroup,
  type SchemaElement,
} from "hyparquet";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { z } from "zod";
import { parseJson } from "../../../../base/json.ts";
import type { Bbox } from "../../../../wire/values.ts";
import type { Field } from "../../service.ts";

// This module runs in a worker: a national file's footer is megabytes long.

/** The least and the greatest value of each column, where the file says. */
export type Extremes = Record<string, [string | number, string | number]>;

export interface Group {
  /** Its first byte, and the one after its last. */
  range: [number, number];
  /** In the file's own system. */
  box?: Bbox;
  extremes: Extremes;
}

export interface Outline {
  fields: Field[];
  crs?: string;
  groups: Group[];
}

const MAGIC = "PAR1";
const EDGES = ["xmin", "ymin", "xmax", "ymax"] as const;

const geoSchema = z.object({
  primary_column: z.string(),
  columns: z.record(
    z.string(),
    z.object({
      crs: z.unknown().optional(),
      bbox: z.array(z.number()).optional(),
      covering: z.object({ bbox: z.record(z.string(), z.array(z.string())) }).optional(),
    }),
  ),
});

const parse = (footer: Uint8Array) =>
  parquetMetadata(new Uint8Array(footer).buffer, { geoparquet: false });
const chunksOf = ({ columns }: RowGroup) => columns.flatMap(({ meta_data }) => meta_data ?? []);

export function outline(footer: Uint8Array): Outline {
  const metadata = parse(footer);
  const columns = parquetSchema(metadata).children.map(({ element }) => element);
  const fields = columns.map((column) => ({ name: column.name, type: typeOf(column) }));
  const geo = geoSchema.safeParse(
    parseJson(metadata.key_value_metadata?.find(({ key }) => key === "geo")?.value ?? ""),
  ).data;
  const native = columns.find(({ logical_type }) => logical_type?.type === "GEOMETRY");
  const shape = geo?.primary_column ?? native?.name ?? "";
  const {
    crs = native?.logical_type?.type === "GEOMETRY" ? native.logical_type.crs : undefined,
    bbox,
    covering,
  } = geo?.columns[shape] ?? {};

  const groups = metadata.row_groups.map((group): Group => {
    const chunks = chunksOf(group);
    const chunkAt = (path: string[]) =>
      chunks.find(({ path_in_schema }) => String(path_in_schema) === String(path));
    // Overture's files had this column before GeoParquet gave a way to name it.
    const covered = EDGES.map(
      (edge, at) => extremesOf(chunkAt(covering?.bbox[edge] ?? ["bbox", edge]))?.[at >> 1],
    );
    const measured = EDGES.map((edge) => chunkAt([shape])?.geospatial_statistics?.bbox?.[edge]);
    const box = [covered, measured, bbox].find(
      (edges) => edges?.length === 4 && edges.every(Number.isFinite),
    ) as Bbox | undefined;
    const known = fields.flatMap(({ name, type }) => {
      const extremes = type && extremesOf(chunkAt([name]));
      return extremes ? [[name, extremes]] : [];
    });
    // A null system is an unknown one, and a box whose west is east of its east crosses the date line.
    return {
      range: rangeOf(chunks),
      box: crs === null || (box && box[0] > box[2]) ? undefined : box,
      extremes: Object.fromEntries(known),
    };
  });
  return {
    fields,
    crs: crs && typeof crs !== "string" ? JSON.stringify(crs) : (crs as string) || undefined,
    groups,
  };
}

/** Only the types whose statistics are plain numbers or text. */
function typeOf({
  type,
  converted_type: meaning,
  logical_type: logical,
}: SchemaElement): Field["type"] {
  if (meaning === "UTF8" || logical?.type === "STRING") return "text";
  const isPlain = meaning ? /^INT_/.test(meaning) : !logical;
  return isPlain && /^(INT32|INT64|DOUBLE)$/.test(type ?? "") ? "number" : undefined;
}

function extremesOf(chunk: ColumnMetaData | undefined): Extremes[string] | undefined {
  const { min_value, max_value } = chunk?.statistics ?? {};
  const [least, most] = [min_value, max_value].map((end) =>
    typeof end === "bigint" ? Number(end) : end,
  );
  // Parquet orders text by its bytes, which JavaScript does too only for ASCII.
  const isUsable = (end: unknown): end is string | number =>
    typeof end === "string"
      ? /^[ -~]*$/.test(end)
      : typeof end === "number" && Math.abs(end) <= Number.MAX_SAFE_INTEGER;
  return isUsable(least) && isUsable(most) ? [least, most] : undefined;
}

function rangeOf(chunks: ColumnMetaData[]): Group["range"] {
  const starts = chunks.map((chunk) =>
    Number(chunk.dictionary_page_offset || chunk.data_page_offset),
  );
  const ends = chunks.map((chunk, at) => (starts[at] ?? 0) + Number(chunk.total_compressed_size));
  return [Math.min(...starts), Math.max(...ends)];
}

/** "PAR1", the bytes of the `kept` groups and this make a Parquet file of only their rows. */
export function footerFor({ footer, kept }: { footer: Uint8Array; kept: number[] }): Uint8Array {
  const metadata = parse(footer);
  let position = MAGIC.length;
  const row_groups = kept
    .flatMap((index) => metadata.row_groups[index] ?? [])
    .map((group): RowGroup => {
      const [start, end] = rangeOf(chunksOf(group));
      const shift = BigInt(position - start);
      position += end - start;
      const columns = chunksOf(group).map((chunk) => {
        const {
          type,
          encodings,
          path_in_schema,
          codec,
          num_values,
          total_uncompressed_size,
          total_compressed_size,
          data_page_offset,
          dictionary_page_offset,
        } = chunk;
        const offsets = {
          data_page_offset: data_page_offset + shift,
          dictionary_page_offset: dictionary_page_offset
            ? dictionary_page_offset + shift
            : undefined,
        };
        return {
          file_offset: 0n,
          meta_data: {
            type,
            encodings,
            path_in_schema,
            codec,
            num_values,
            total_uncompressed_size,
            total_compressed_size,
            ...offsets,
          },
        };
      });
      return { columns, num_rows: group.num_rows, total_byte_size: group.total_byte_size };
    });
  const sliced: FileMetaData = {
    ...metadata,
    row_groups,
    num_rows: row_groups.reduce((sum, { num_rows }) => sum + num_rows, 0n),
  };
  const writer = new ByteWriter();
  // The writer is typed against its own copy of hyparquet.
  writeMetadata(writer, sliced as Parameters<typeof writeMetadata>[1]);
  writer.appendBytes(new TextEncoder().encode(MAGIC));
  return new Uint8Array(writer.getBuffer());
}
