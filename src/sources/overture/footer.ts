import { readFileSync } from "node:fs";
import {
  type ColumnMetaData,
  type FileMetaData,
  parquetSchema,
  type RowGroup,
  type SchemaElement,
  type SchemaTree,
} from "hyparquet";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { LRUCache } from "lru-cache";
import type { Bbox } from "../../wire/values.ts";
import { FooterOutline } from "./footer-outline.ts";

// This module runs in a worker: a search round many features reads many footers.

/** The first byte, and the one after the last. */
export type Range = [start: number, end: number];

export interface GroupSummary {
  box: Bbox;
  rows: number;
  /** Of the wanted columns. */
  bytes: number;
}

interface Task {
  footerFile: string;
  /** The wanted columns, such as `names.primary`. */
  paths: string[];
}

/** Downloading a gap this small is quicker than another request. */
const MERGED_GAP_BYTES = 32_768;
const MAGIC_BYTES = 4;
/** The levels that Parquet puts between a list or map and its contents. */
const WRAPPERS = new Set(["list", "element", "item", "array", "key_value"]);

/** Where each row group lies, and what it would cost. */
export function summarise({ footerFile, paths }: Task): GroupSummary[] {
  const outline = footers.memo(footerFile);
  const leaves = leavesOf(parquetSchema(outline.parse([])));
  const among = (some: string[]) => leaves.map((path) => isWanted(path, some));
  const [wanted, locating] = [among(paths), among(["bbox", "geometry"])];
  const { row_groups } = outline.parse(outline.groups, (column) => locating[column] === true);
  return row_groups.map((group, index) => ({
    box: boxOf(group),
    rows: Number(group.num_rows),
    bytes: (outline.groups[index]?.chunks ?? []).reduce(
      (sum, { bytes }, column) => sum + (wanted[column] ? bytes : 0),
      0,
    ),
  }));
}

function leavesOf({ children, path }: SchemaTree): string[][] {
  return children.length > 0 ? children.flatMap(leavesOf) : [path];
}

/** "PAR1", the bytes of `ranges` and `footer` make a Parquet file of that one group's wanted columns. */
export function slice(task: Task & { group: number }): { ranges: Range[]; footer: Uint8Array } {
  const outline = footers.memo(task.footerFile);
  const metadata = outline.parse(outline.groups.slice(task.group, task.group + 1));
  const [group] = metadata.row_groups;
  if (!group) throw new Error(`There is no row group ${task.group}`);
  const chunks = wantedChunks(group, task.paths);
  const ranges = mergedRanges(chunks);
  const moved = (offset: bigint) =>
    BigInt(
      ranges.reduce(
        (sum, [start, end]) => sum + Math.max(0, Math.min(end, Number(offset)) - start),
        MAGIC_BYTES,
      ),
    );
  const columns = chunks.map((chunk) => ({
    file_offset: 0n,
    meta_data: {
      type: chunk.type,
      encodings: chunk.encodings,
      path_in_schema: chunk.path_in_schema,
      codec: chunk.codec,
      num_values: chunk.num_values,
      total_uncompressed_size: chunk.total_uncompressed_size,
      total_compressed_size: chunk.total_compressed_size,
      data_page_offset: moved(chunk.data_page_offset),
      dictionary_page_offset: chunk.dictionary_page_offset
        ? moved(chunk.dictionary_page_offset)
        : undefined,
    },
  }));
  const { num_rows, total_byte_size } = group;
  const writer = new ByteWriter();
  const sliced: FileMetaData = {
    version: metadata.version,
    created_by: metadata.created_by,
    schema: prune(parquetSchema(metadata), task.paths),
    num_rows,
    row_groups: [{ columns, num_rows, total_byte_size }],
    metadata_length: 0,
  };
  // The writer is typed against its own copy of hyparquet.
  writeMetadata(writer, sliced as Parameters<typeof writeMetadata>[1]);
  writer.appendBytes(new TextEncoder().encode("PAR1"));
  return { ranges, footer: new Uint8Array(writer.getBuffer()) };
}

/** Lets the worker start while the first requests are on their way. */
export function wake(_: undefined): void {}

/** A search round many features takes turns at every file of a release, of which there are 16. */
const footers = new LRUCache<string, FooterOutline>({
  max: 16,
  memoMethod: (file) => new FooterOutline(readFileSync(file)),
});

function isWanted(pathInSchema: string[], paths: string[]): boolean {
  const path = `${pathInSchema.filter((name) => !WRAPPERS.has(name)).join(".")}.`;
  return paths.some((wanted) => path.startsWith(`${wanted}.`));
}

function wantedChunks({ columns }: RowGroup, paths: string[]): ColumnMetaData[] {
  return columns.flatMap(({ meta_data }) =>
    meta_data && isWanted(meta_data.path_in_schema, paths) ? [meta_data] : [],
  );
}

function prune({ element, children, path }: SchemaTree, paths: string[]): SchemaElement[] {
  if (children.length === 0) return isWanted(path, paths) ? [element] : [];
  const kept = children.map((child) => prune(child, paths)).filter(({ length }) => length > 0);
  return kept.length > 0 ? [{ ...element, num_children: kept.length }, ...kept.flat()] : [];
}

function mergedRanges(chunks: ColumnMetaData[]): Range[] {
  const ranges = chunks.map((chunk): Range => {
    const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
    return [start, start + Number(chunk.total_compressed_size)];
  });
  const merged: Range[] = [];
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start - last[1] <= MERGED_GAP_BYTES) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** A group with no statistics could be anywhere. */
function boxOf({ columns }: RowGroup): Bbox {
  const chunkAt = (...path: string[]) =>
    columns.find(({ meta_data }) => String(meta_data?.path_in_schema) === String(path))?.meta_data;
  const native = chunkAt("geometry")?.geospatial_statistics?.bbox;
  const edge = (name: "xmin" | "ymin" | "xmax" | "ymax", end: "min" | "max", otherwise: number) => {
    const statistics = chunkAt("bbox", name)?.statistics;
    const degrees = statistics?.[`${end}_value`] ?? statistics?.[end] ?? native?.[name];
    return typeof degrees === "number" && Number.isFinite(degrees) ? degrees : otherwise;
  };
  return [
    edge("xmin", "min", -180),
    edge("ymin", "min", -90),
    edge("xmax", "max", 180),
    edge("ymax", "max", 90),
  ];
}
