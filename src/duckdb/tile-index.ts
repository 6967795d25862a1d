import type { Column } from "../wire/values.ts";
import type { Engine } from "./engine.ts";
import { readFooter } from "./footer.ts";
import { mended } from "./mend.ts";
import { literal } from "./sql.ts";
import { drawnCell, numbered, ROW, type StoredTable, typeOf } from "./stored-table.ts";

const RADIUS = 6_378_137;
/** Web Mercator's width in metres, and the latitude at which its square ends. */
export const WORLD = 2 * Math.PI * RADIUS;
const LAST_LATITUDE = 85.06;
/** A layer with this much in its shapes, and this much in each, is searched for repeats. */
const HEAVY_BYTES = 32e6;
const HEAVY_SHAPE_BYTES = 1000;
const COPIES = "plumbline_copies";

/** Indexes outlast an upgrade in the cache. Raise this when their columns change. */
export const INDEX_VERSION = 3;

/** A column's name in the index. */
export const cellIn = (table: StoredTable, column: Column) => `c${table.columns.indexOf(column)}`;

/** The index of such a layer holds no shapes: a point is its box. */
export const isAllPoints = ({ geometryTypes }: StoredTable) => geometryTypes?.join() === "Point";

/**
 * Projects a layer once, and sorts it along a Hilbert curve into small row groups. Parquet's own
 * statistics on each row's box then let a tile skip nearly all of the file.
 */
export async function writeTileIndex(
  engine: Engine,
  table: StoredTable,
  file: string,
): Promise<void> {
  const cells = table.columns
    .filter((column) => typeOf(column) !== "shape")
    .map((column) => `${drawnCell(column)} AS ${cellIn(table, column)}`);
  const kept = [ROW, ...cells].join(", ");
  const [west = 0, , east = 0] = table.bbox ?? [];
  const turns = [0, ...(east > 180 ? [-1] : []), ...(west < -180 ? [1] : [])];
  const shift = turns.length > 1 ? `unnest([${turns}]) * ${WORLD}` : undefined;
  const rows = isAllPoints(table)
    ? projectedPoints(numbered(table), kept, shift)
    : projectedShapes(await drawnRows(engine, table), kept, shift);
  await engine.run(`COPY (
    FROM (${rows}) ORDER BY ST_Hilbert(west, south, ${box(-WORLD, -WORLD, WORLD, WORLD)})
  ) TO ${literal(file)} (FORMAT parquet, ROW_GROUP_SIZE ${isAllPoints(table) ? 16_384 : 4096})`);
}

/** Arithmetic does for points what PROJ does for shapes, in a fraction of the time. */
function projectedPoints(from: string, kept: string, shift = "0"): string {
  return `SELECT ${kept}, radians(ST_X(geometry)) * ${RADIUS} + ${shift} AS west,
      asinh(tan(radians(ST_Y(geometry)))) * ${RADIUS} AS south
    FROM ${from} WHERE isfinite(ST_X(geometry)) AND abs(ST_Y(geometry)) <= ${LAST_LATITUDE}`;
}

function projectedShapes(from: string, kept: string, shift?: string): string {
  return `WITH flat AS (
      SELECT ${kept}, ${COPIES} AS copies, CASE
        WHEN greatest(ST_YMax(geometry), -ST_YMin(geometry)) <= ${LAST_LATITUDE} THEN ST_Force2D(geometry)
        ELSE ST_Intersection(ST_Force2D(${mended("geometry")}),
          ST_MakeEnvelope(-540, -${LAST_LATITUDE}, 540, ${LAST_LATITUDE})) END AS shape
      FROM ${from}),
    projected AS (
      SELECT * REPLACE (ST_Transform(shape, '+proj=longlat +R=${RADIUS} +over', '+proj=merc +R=${RADIUS} +over') AS shape)
      FROM flat WHERE NOT ST_IsEmpty(shape)),
    mended AS (
      SELECT * REPLACE (CASE
        WHEN ST_Dimension(shape) = 2 THEN ${mended("shape")}
        WHEN ST_Dimension(shape) = 0 AND ST_GeometryType(shape) <> 'POINT' THEN ST_Points(shape)
        ELSE shape END AS shape) FROM projected),
    unmixed AS (SELECT * REPLACE (${ofOneDimension("shape", "ST_Dimension(shape)")} AS shape) FROM mended)
    SELECT *, ST_Dimension(shape) AS dimension,
      ST_XMin(shape) AS west, ST_YMin(shape) AS south, ST_XMax(shape) AS east, ST_YMax(shape) AS north
    FROM (SELECT * REPLACE (${shift ? `ST_Translate(shape, ${shift}, 0)` : "shape"} AS shape) FROM unmixed)`;
}

/**
 * The rows whose every coordinate is a number. A join can repeat one outline on thousands of rows,
 * so in a heavy layer the last row with a shape stands for all that have it.
 */
async function drawnRows(engine: Engine, table: StoredTable): Promise<string> {
  const { shapeBytes } = await readFooter(table.file, engine);
  const isHeavy = shapeBytes > HEAVY_BYTES && shapeBytes / table.rows > HEAVY_SHAPE_BYTES;
  const rows = isHeavy
    ? `FROM ${numbered(table)} JOIN (SELECT max(${ROW}) AS ${ROW}, count(*) AS ${COPIES}
         FROM ${numbered(table)} GROUP BY hash(geometry)) USING (${ROW})`
    : `SELECT *, 1 AS ${COPIES} FROM ${numbered(table)}`;
  // One coordinate that is not finite makes the mean of them all so, and an outline's length too.
  const mean = "ST_Centroid(ST_Points(geometry))";
  const measure = /Point|Collection/.test(table.geometryTypes?.join() || "Point")
    ? `ST_X(${mean}) + ST_Y(${mean})`
    : "ST_Length(geometry) + ST_Perimeter(geometry)";
  // Tied to the join's own column, or DuckDB would work it out for every copy before joining.
  return `(FROM (${rows}) WHERE CASE WHEN ${COPIES} > 0 THEN isfinite(${measure}) END)`;
}

/** A tile cannot hold a mixed collection. */
export function ofOneDimension(shape: string, dimension: string): string {
  return `CASE WHEN ST_GeometryType(${shape}) = 'GEOMETRYCOLLECTION'
    THEN ST_CollectionExtract(${shape}, ${dimension} + 1) ELSE ${shape} END`;
}

export function box(west: number, south: number, east: number, north: number): string {
  return `ST_MakeBox2D(ST_Point(${double(west)}, ${double(south)}), ST_Point(${double(east)}, ${double(north)}))`;
}

/** Without an exponent, DuckDB reads a fraction as a DECIMAL. */
export function double(number: number): string {
  return `(${number.toExponential()})`;
}
