import { isGeometry } from "../../duckdb/parquet.ts";
import { identifier } from "../../duckdb/sql.ts";
import type { ImportJob } from "../reading/job.ts";
import { quoted, shareOf, type Table } from "../reading/table.ts";
import { asText, type Sampled } from "./sample.ts";

/** One way of writing a shape in a cell. */
export interface Notation {
  name: string;
  fits(column: Sampled): boolean;
  /** SQL for the shape, which may fail. */
  read(column: Sampled): string;
  /** The CRS that a cell names. */
  crs?(cell: string): string | undefined;
}

const mostly = (pattern: RegExp) => (column: Sampled) =>
  shareOf(column.cells, (cell) => pattern.test(cell)) >= 0.5;

const WKT: Notation = {
  name: "WKT",
  fits: mostly(
    /^\s*(SRID=\d+;)?((MULTI)?(POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\s*[ZM]*\s*(\(|EMPTY)/i,
  ),
  read: (column) => `${asText(column)}::GEOMETRY`,
  crs: (cell) => /^SRID=(\d+)/.exec(cell)?.[1],
};

const WKB: Notation = {
  name: "WKB",
  fits: ({ name, type }) => type === "BLOB" && /geom|wkb|shape/i.test(name),
  read: ({ name }) => `ST_GeomFromWKB(${identifier(name)})`,
};

/** As PostGIS writes it: a byte order, a type with flags, and then perhaps the CRS's number. */
const HEX: Notation = {
  name: "WKB",
  fits: mostly(
    /^(\\x|0x)?(01(0[1-7]00|[ebd][1-9a-f]0[37b])00[02468ace]0|00[02468ace]000000[1-7])[\da-f]{32,}$/i,
  ),
  read: (column) =>
    String.raw`ST_GeomFromWKB(from_hex(regexp_replace(${asText(column)}, '^[\\0]x', '')))`,
  crs(cell) {
    const bytes = Buffer.from(cell.replace(/^[\\0]x/, "").slice(0, 18), "hex");
    if (bytes.length < 9) return undefined;
    const word = (at: number) => (bytes[0] ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at));
    return word(1) & 0x20000000 && word(5) ? String(word(5)) : undefined;
  },
};

/** GeoJSON's lists are WKT's brackets, so it needs no extension. */
const GEOJSON: Notation = {
  name: "GeoJSON",
  fits: mostly(
    /^\s*\{\s*"(type"\s*:\s*"(Multi)?(Point|LineString|Polygon)"|coordinates"\s*:\s*\[)/,
  ),
  read(column) {
    const field = (name: string) => `json_extract_string(${asText(column)}, '${name}')`;
    const positions = String.raw`regexp_replace(${field("coordinates")}, '\[([^\[\],]+),([^\[\],]+)[^\[\]]*\]', '\1 \2', 'g')`;
    const brackets = `translate(${positions}, '[]', '()')`;
    return `(${field("type")} || if(${field("type")} = 'Point', '(' || ${brackets} || ')', ${brackets}))::GEOMETRY`;
  },
};

/** Preferred to two columns of coordinates. */
export const USUAL_NOTATIONS = [WKB, WKT];
export const OTHER_NOTATIONS = [HEX, GEOJSON];

/** SQL for a column's shapes. Unless it is `lossless`, the column stays beside them. */
export async function readShapes(
  column: Sampled,
  table: Table,
  { engine, signal }: ImportJob,
): Promise<{ sql: string; lossless: boolean }> {
  const cell = identifier(column.name);
  const ask = async <Answer>(select: string) => (await engine.rows<Answer>(select, { signal }))[0];
  if (isGeometry(column)) {
    const declared = await ask<{ crs: string | null }>(
      `SELECT ST_CRS(${cell}) AS crs FROM (${table.select}) LIMIT 1`,
    );
    table.crs ??= declared?.crs ?? undefined;
    return { sql: `${cell}::GEOMETRY`, lossless: true };
  }
  const fitting = [...USUAL_NOTATIONS, ...OTHER_NOTATIONS].find(({ fits }) => fits(column));
  const notation = fitting ?? (column.type === "BLOB" ? WKB : WKT);
  const sql = `try(${notation.read(column)})`;
  const seen = await ask<{ broken: number }>(
    `SELECT count(${cell}) - count(${sql}) AS broken FROM (${table.select})`,
  );
  table.crs ??= column.cells.map((text) => notation.crs?.(text)).find(Boolean);
  table.reading.geometry = column.name;
  table.notes.push(
    `Made shapes from the ${notation.name} in ${quoted(column.name)}${seen?.broken ? `, of which ${seen.broken} could not be read` : ""}.`,
  );
  return { sql, lossless: !seen?.broken };
}
