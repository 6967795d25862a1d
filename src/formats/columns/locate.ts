import { Problem } from "../../base/problem.ts";
import { isGeometry, selectToParquet } from "../../duckdb/parquet.ts";
import { identifier } from "../../duckdb/sql.ts";
import type { Column } from "../../wire/values.ts";
import type { ImportJob } from "../reading/job.ts";
import { quoted, someNames, type Table } from "../reading/table.ts";
import { crsName, isLongitudeLatitude, reprojected, tidyCrs } from "./crs.ts";
import { columnNames, coordinatePairs } from "./names.ts";
import { type Axes, pointInDegrees, rawPoint } from "./points.ts";
import { mendShapes } from "./shapes.ts";

const WKT = String.raw`(?i)^\s*(SRID=\d+;)?((MULTI)?(POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\s*[ZM]*\s*(\(|EMPTY)`;

export interface Located extends Omit<Table, "select"> {
  /** Parquet. If the rows have a place, it is the column `geometry`, in longitude and latitude. */
  file: string;
  width: number;
}

/** Finds where a table's rows are: its own shapes, a column of WKT, or two of coordinates. */
export async function locate(given: Table, job: ImportJob): Promise<Located> {
  const { table, columns } = await withTidyNames(given, job);
  const { notes, reading } = table;
  const asked = job.reading;
  const named = (name: string) => columnNamed(name, columns);

  const write = async (geometry?: string, replacing?: Column): Promise<Located> => {
    const kept = columns.filter((column) => column !== replacing);
    const names = columnNames(
      kept.map(({ name }) => name),
      geometry ? ["geometry"] : [],
    );
    const expressions = kept.map((column, index) => {
      const value = identifier(column.name);
      return `${isGeometry(column) ? `ST_AsText(${value})` : value} AS ${identifier(names[index] ?? "")}`;
    });
    if (geometry) expressions.push(`${geometry} AS geometry`);
    const file = await selectToParquet(
      `SELECT ${expressions.join(", ")} FROM (${table.select})`,
      job,
    );
    return { ...table, file, width: expressions.length };
  };
  if (asked.geometry === "none") return write();

  const wantsPoints = asked.longitude || asked.latitude;
  const shapeName = asked.geometry ?? reading.geometry;
  const shape = wantsPoints
    ? undefined
    : shapeName
      ? named(shapeName)
      : await findShapes(table, columns, job);
  const axes = shape ? undefined : findAxes(columns, notes, job);
  if (axes) Object.assign(reading, { longitude: axes.x.name, latitude: axes.y.name });
  const found = shape
    ? await readShapes(shape, table, job)
    : axes && { sql: rawPoint(axes), lossless: false };
  if (!found) return write();

  const crs = tidyCrs(asked.crs ?? table.crs);
  const isProjected = crs !== undefined && !isLongitudeLatitude(crs);
  reading.crs = crs && crsName(crs);
  if (axes && !isProjected) return write(await pointInDegrees(table, axes, job));

  const geometry = isProjected ? await reprojected(found.sql, crs, job) : found.sql;
  const located = await write(geometry, found.lossless ? shape : undefined);
  if (axes)
    notes.push(
      `Made points from ${quoted(axes.x.name)} (east) and ${quoted(axes.y.name)} (north).`,
    );
  if (isProjected) notes.push(`Reprojected from ${crsName(crs)} to longitude and latitude.`);
  const file = await mendShapes(
    { file: located.file, columns: columns.map(({ name }) => name) },
    notes,
    job,
  );
  return file ? { ...located, file } : write();
}

async function withTidyNames(
  given: Table,
  { engine, signal }: ImportJob,
): Promise<{ table: Table; columns: Column[] }> {
  const found = await engine.rows<Column>(
    `SELECT column_name AS name, column_type AS type FROM (DESCRIBE ${given.select})`,
    { signal },
  );
  const names = columnNames(found.map(({ name }) => name));
  const select = `FROM (${given.select}) AS tidy(${names.map(identifier).join(", ")})`;
  return {
    table: { ...given, select, notes: [...given.notes], reading: { ...given.reading } },
    columns: found.map(({ type }, index) => ({ name: names[index] ?? "", type })),
  };
}

function columnNamed(name: string, columns: Column[]): Column {
  const column = columns.find((other) => other.name.toLowerCase() === name.trim().toLowerCase());
  if (column) return column;
  const names = someNames(
    columns.map((other) => other.name),
    30,
  );
  throw new Problem(
    "unknown_column",
    `There is no column ${quoted(name)}. The columns are ${names}.`,
  );
}

async function findShapes(
  { select }: Table,
  columns: Column[],
  { engine, signal }: ImportJob,
): Promise<Column | undefined> {
  const own =
    columns.find(isGeometry) ??
    columns.find(({ name, type }) => type === "BLOB" && /geom|wkb|shape/i.test(name));
  const texts = columns.filter(({ type }) => type === "VARCHAR");
  if (own || texts.length === 0) return own;
  const tests = texts.map(
    ({ name }) => `avg(regexp_matches(${identifier(name)}, '${WKT}')::INT) >= 0.5`,
  );
  const [sample] = await engine.rows<{ areWkt: boolean[] }>(
    `SELECT [${tests.join(", ")}] AS "areWkt" FROM (FROM (${select}) LIMIT 1000)`,
    { signal },
  );
  return texts.find((_, index) => sample?.areWkt[index]);
}

/** Unless it is `lossless`, the column stays beside the shapes. Records the CRS that it names. */
async function readShapes(
  shape: Column,
  table: Table,
  { engine, signal }: ImportJob,
): Promise<{ sql: string; lossless: boolean }> {
  const column = identifier(shape.name);
  const ask = async <Answer>(select: string) => (await engine.rows<Answer>(select, { signal }))[0];
  if (isGeometry(shape)) {
    const declared = await ask<{ crs: string | null }>(
      `SELECT ST_CRS(${column}) AS crs FROM (${table.select}) LIMIT 1`,
    );
    table.crs ??= declared?.crs ?? undefined;
    return { sql: `${column}::GEOMETRY`, lossless: true };
  }
  const isBinary = shape.type === "BLOB";
  const sql = isBinary ? `try(ST_GeomFromWKB(${column}))` : `try(${column}::VARCHAR::GEOMETRY)`;
  const seen = await ask<{ broken: number; srid: string | null }>(
    `SELECT count(${column}) - count(${sql}) AS broken,
       max(nullif(regexp_extract(${column}::VARCHAR, '^SRID=(\\d+)', 1), '')) AS srid FROM (${table.select})`,
  );
  table.crs ??= seen?.srid ?? undefined;
  table.reading.geometry = shape.name;
  table.notes.push(
    `Made shapes from the ${isBinary ? "WKB" : "WKT"} in ${quoted(shape.name)}${seen?.broken ? `, of which ${seen.broken} could not be read` : ""}.`,
  );
  return { sql, lossless: !seen?.broken };
}

function findAxes(columns: Column[], notes: string[], { reading }: ImportJob): Axes | undefined {
  const [guess, ...others] = coordinatePairs(columns.map(({ name }) => name));
  const { longitude = guess?.longitude, latitude = guess?.latitude } = reading;
  const wasAsked = reading.longitude || reading.latitude;
  if (!longitude || !latitude) {
    if (wasAsked) throw new Problem("invalid_request", "Set both longitude and latitude.");
    return undefined;
  }
  if (others.length && !wasAsked) {
    notes.push(
      `Other columns that look like coordinates: ${someNames(others.flatMap(Object.values))}.`,
    );
  }
  return { x: columnNamed(longitude, columns), y: columnNamed(latitude, columns) };
}
