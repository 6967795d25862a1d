import { createHash } from "node:crypto";
import type { Engine } from "../../duckdb/engine.ts";
import { literal } from "../../duckdb/sql.ts";
import { boxOfBoxes } from "../../geometry/boxes.ts";
import type { Bbox } from "../../wire/values.ts";
import type { FlatTable } from "./tables.ts";

/** Past this many boxes, testing each costs more than the rows that it would spare. */
const MAX_BOX_TESTS = 100;
const RAW_BOX = ["bbox.xmin", "bbox.ymin", "bbox.xmax", "bbox.ymax"];

/** Files in any of Overture's schemas. */
export interface RawFiles {
  sql: string;
  /** DuckDB's type for each column. */
  types: Map<string, string>;
}

export function readFiles(files: string[], options = ""): string {
  return `read_parquet([${files.map(literal).join(", ")}], hive_partitioning = false${options})`;
}

export async function describeRaw(
  engine: Engine,
  files: string[],
  signal?: AbortSignal,
): Promise<RawFiles> {
  const sql = readFiles(files, ", union_by_name = true");
  const columns = await engine.rows<{ column_name: string; column_type: string }>(
    `DESCRIBE FROM ${sql}`,
    { signal },
  );
  return { sql, types: new Map(columns.map((column) => [column.column_name, column.column_type])) };
}

/** Whether the files have a column, or a field such as `brand.names.primary`. */
export function has({ types }: RawFiles, path: string): boolean {
  const [column = "", ...fields] = path.split(".");
  const type = types.get(column);
  return type !== undefined && fields.every((name) => new RegExp(`\\b${name}"? `).test(type));
}

/** Every column of Overture's that the table reads. No other is fetched. */
export function pathsRead({ fields, keep = {} }: FlatTable): string[] {
  const paths = Object.values(fields).flatMap(({ from }) => Object.keys(from));
  return [...new Set([...paths, ...Object.keys(keep)])];
}

/** The SELECT that turns raw files into the flat table. With `boxes`, it skips row groups. */
export function flatten(table: FlatTable, raw: RawFiles, boxes?: Bbox[]): string {
  const present = (byPath: Record<string, string> = {}) =>
    Object.entries(byPath).flatMap(([path, sql]) => (has(raw, path) ? [sql] : []));
  const columns = Object.entries(table.fields).map(([name, { type, from }]) => {
    const [first = "NULL", ...others] = present(from);
    // DuckDB shares no work between the insides of two coalesces.
    const value = others.length > 0 ? `coalesce(${[first, ...others].join(", ")})` : first;
    return `(${value})::${type} AS "${name}"`;
  });
  const conditions = present(table.keep);
  if (boxes && has(raw, "bbox.xmin")) conditions.push(meetsBox(RAW_BOX, boxOfBoxes(boxes)));
  const from =
    raw.types.get("geometry") === "BLOB"
      ? `(SELECT * REPLACE (ST_GeomFromWKB(geometry) AS geometry) FROM ${raw.sql})`
      : raw.sql;
  return `SELECT ${columns.join(", ")} FROM ${from} AS raw WHERE ${conditions.join(" AND ") || "true"}`;
}

/** Points are written south to north in small row groups, so that a search skips most of them. */
export function copyFlat(table: FlatTable, raw: RawFiles, file: string): string {
  const [order, layout] =
    "latitude" in table.columns
      ? ["ORDER BY latitude", ", ROW_GROUP_SIZE 2048, DICTIONARY_SIZE_LIMIT 512"]
      : ["", ""];
  return `COPY (${flatten(table, raw)} ${order}) TO ${literal(file)}
    (FORMAT parquet, COMPRESSION lz4, GEOPARQUET_VERSION 'BOTH', WRITE_BLOOM_FILTER false${layout})`;
}

export function noRows({ fields }: FlatTable): string {
  const columns = Object.entries(fields).map(([name, { type }]) => `NULL::${type} AS "${name}"`);
  return `(SELECT ${columns.join(", ")} LIMIT 0)`;
}

/** A condition on a flat table's rows. It may let through some that lie between the boxes. */
export function meetsBoxes(table: Pick<FlatTable, "columns">, boxes: Bbox[]): string {
  const edges =
    "longitude" in table.columns
      ? ["longitude", "latitude", "longitude", "latitude"]
      : ["xmin", "ymin", "xmax", "ymax"];
  // Only a plain conjunction is pushed down to the scan.
  const around = boxes.length > 0 ? meetsBox(edges, boxOfBoxes(boxes)) : "false";
  if (boxes.length < 2 || boxes.length > MAX_BOX_TESTS) return around;
  return `${around} AND (${boxes.map((box) => meetsBox(edges, box)).join(" OR ")})`;
}

function meetsBox([xmin, ymin, xmax, ymax]: string[], box: Bbox): string {
  const [west, south, east, north] = box.map((degrees) => `'${degrees}'::DOUBLE`);
  return `${xmin} <= ${east} AND ${xmax} >= ${west} AND ${ymin} <= ${north} AND ${ymax} >= ${south}`;
}

/** A short name for cached files, which changes with whatever they were made from. */
export function fingerprint(content: unknown): string {
  return createHash("sha256").update(JSON.stringify(content)).digest("hex").slice(0, 12);
}
