import { isGeometry, selectToParquet } from "../../duckdb/parquet.ts";
import { identifier } from "../../duckdb/sql.ts";
import type { Column } from "../../wire/values.ts";
import { columnNamed, columnNames } from "../columns/names.ts";
import type { TypedTable } from "../reading/interpret.ts";
import type { ImportJob } from "../reading/job.ts";
import { quoted } from "../reading/table.ts";
import { type Axes, inObjects, inOneCell, inTwoColumns } from "./axes.ts";
import { inDegrees } from "./bearings.ts";
import { crsName, isLongitudeLatitude, reprojected, tidyCrs } from "./crs.ts";
import { pointInDegrees, rawPoint, sourceOf } from "./points.ts";
import { type Sampled, sampled } from "./sample.ts";
import { mendShapes } from "./shapes.ts";
import { type Notation, OTHER_NOTATIONS, readShapes, USUAL_NOTATIONS } from "./written-shapes.ts";

/**
 * Writes a table as Parquet. If its rows have a place, that is the column `geometry`, in longitude
 * and latitude. Adds what it found to the table's findings.
 */
export async function locate(table: TypedTable, job: ImportJob): Promise<string> {
  const { notes, reading } = table;
  const write = (geometry?: string, replacing?: Column) =>
    selectToParquet(withGeometry(table, geometry, replacing), job);
  if (job.reading.geometry === "none") return write();

  const columns = await sampled(table, job);
  const place = findPlace(table, columns, job);
  if (!place) return write();
  const { shape, axes } =
    "x" in place ? { axes: place, shape: undefined } : { shape: place, axes: undefined };
  const found = shape && (await readShapes(shape, table, job));
  const crs = tidyCrs(job.reading.crs ?? table.crs);
  const isProjected = crs !== undefined && !isLongitudeLatitude(crs);
  reading.crs = crs && crsName(crs);
  if (axes && !isProjected) {
    const degrees = await inDegrees(table, axes, columns, job);
    return write(degrees && (await pointInDegrees(table, degrees, job)));
  }

  const given = axes ? rawPoint(axes, job) : (found?.sql ?? "");
  const file = await write(
    isProjected ? await reprojected(given, crs, job) : given,
    found?.lossless ? shape : undefined,
  );
  if (axes) notes.push(`Made points from ${sourceOf(axes, "east", "north")}.`);
  if (isProjected) notes.push(`Reprojected from ${crsName(crs)} to longitude and latitude.`);
  const names = columns.map(({ name }) => name);
  return (await mendShapes({ file, columns: names }, notes, job)) ?? write();
}

/** A column of shapes, or coordinates. The user's choice comes first, and then the surest evidence. */
function findPlace(
  table: TypedTable,
  columns: Sampled[],
  job: ImportJob,
): Sampled | Axes | undefined {
  const given = job.reading;
  const inCells = (column: Sampled) => inObjects(column) ?? inOneCell(column, given, table);
  const written = (notations: Notation[]) =>
    columns.find((column) => notations.some(({ fits }) => fits(column)));
  if (given.longitude || given.latitude) return inTwoColumns(columns, given, table);
  const chosen = given.geometry ?? table.reading.geometry;
  if (chosen) {
    const column = columnNamed(chosen, columns);
    return inCells(column) ?? column;
  }
  const shape = columns.find(isGeometry) ?? written(USUAL_NOTATIONS);
  if (shape) return shape;
  const pair = inTwoColumns(columns, given, table);
  if (pair) return withFallback(pair, columns, table);
  const other = written(OTHER_NOTATIONS);
  if (other) return other;
  for (const column of columns) {
    const axes = inCells(column);
    if (axes) return axes;
  }
  return undefined;
}

/** Overpass gives a node its own coordinates, and a way those of its `center`. */
function withFallback(pair: Axes, columns: Sampled[], { notes }: TypedTable): Axes {
  const nested = columns
    .filter(({ name }) => /cent|location|position/i.test(name))
    .map(inObjects)
    .find(Boolean);
  if (!nested) return pair;
  notes.push(`A row with no coordinates of its own takes those in ${quoted(nested.names[0])}.`);
  return { ...pair, x: `coalesce(${pair.x}, ${nested.x})`, y: `coalesce(${pair.y}, ${nested.y})` };
}

function withGeometry(
  { select, columns }: TypedTable,
  geometry?: string,
  replacing?: Column,
): string {
  const kept = columns.filter(({ name }) => name !== replacing?.name);
  const names = columnNames(
    kept.map(({ name }) => name),
    geometry ? ["geometry"] : [],
  );
  const expressions = kept.map((column, index) => {
    const value = identifier(column.name);
    return `${isGeometry(column) ? `ST_AsText(${value})` : value} AS ${identifier(names[index] ?? "")}`;
  });
  if (geometry) expressions.push(`${geometry} AS geometry`);
  return `SELECT ${expressions.join(", ")} FROM (${select})`;
}
