import {
  TILE_COUNT_FIELD,
  TILE_LAYER,
  TILE_STAND_OUT_FIELD,
  TILE_WEIGHT_FIELD,
} from "../map/tiles.ts";
import type { Column } from "../wire/values.ts";
import type { Engine } from "./engine.ts";
import { readFooter } from "./footer.ts";
import { identifier, literal, readParquet } from "./sql.ts";
import { drawnCell, numbered, ROW, type StoredTable, typeOf } from "./stored-table.ts";
import { type Classing, SHUFFLED, standOuts } from "./thinning.ts";

/** Web Mercator's width in metres, and the latitude at which its square ends. */
const WORLD = 2 * Math.PI * 6_378_137;
const LAST_LATITUDE = 85.06;
/** In tile units. A tile is drawn 512 pixels wide. */
const EXTENT = 4096;
const PIXEL = EXTENT / 512;
const MARGIN = 8 * PIXEL;
/** Past this many features, one stands for all that are this near to it. */
const CROWDED = 12_000;
const NEIGHBOURHOOD = 4 * PIXEL;
/** A layer with this much in its shapes, and this much in each, is searched for repeats. */
const HEAVY_BYTES = 32e6;
const HEAVY_SHAPE_BYTES = 1000;
const COPIES = "plumbline_copies";

/** Indexes outlast an upgrade in the cache. Raise this when their columns change. */
export const INDEX_VERSION = 2;

export interface TileAddress {
  z: number;
  x: number;
  y: number;
}

export interface TileContent extends Classing {
  table: StoredTable;
  /** The columns that become properties. */
  fields: Column[];
  /** A column to add up over the rows that each feature stands for. */
  weight?: Column;
}

/**
 * Projects a layer once, and sorts it along a Hilbert curve into small row groups. Parquet's own
 * statistics on each row's box then let a tile skip nearly all of the file.
 */
export async function writeTileIndex(
  engine: Engine,
  table: StoredTable,
  file: string,
): Promise<void> {
  const cells = table.columns.flatMap((column, index) =>
    typeOf(column) === "shape" ? [] : [`${drawnCell(column)} AS c${index}`],
  );
  const [west = 0, , east = 0] = table.bbox ?? [];
  const turns = [0, ...(east > 180 ? [-1] : []), ...(west < -180 ? [1] : [])];
  const moved =
    turns.length > 1 ? `ST_Translate(shape, unnest([${turns}]) * ${WORLD}, 0)` : "shape";
  await engine.run(`COPY (
    WITH flat AS (
      SELECT ${[ROW, `${COPIES} AS copies`, ...cells].join(", ")}, CASE
        WHEN greatest(ST_YMax(geometry), -ST_YMin(geometry)) <= ${LAST_LATITUDE} THEN ST_Force2D(geometry)
        ELSE ST_Intersection(ST_MakeValid(ST_Force2D(geometry)),
          ST_MakeEnvelope(-540, -${LAST_LATITUDE}, 540, ${LAST_LATITUDE})) END AS shape
      FROM ${await drawnRows(engine, table)}),
    projected AS (
      SELECT * REPLACE (ST_Transform(shape, '+proj=longlat +R=6378137 +over', '+proj=merc +R=6378137 +over') AS shape)
      FROM flat WHERE NOT ST_IsEmpty(shape)),
    mended AS (
      SELECT * REPLACE (CASE
        WHEN ST_Dimension(shape) = 2 THEN ST_MakeValid(shape)
        WHEN ST_Dimension(shape) = 0 AND ST_GeometryType(shape) <> 'POINT' THEN ST_Points(shape)
        ELSE shape END AS shape) FROM projected),
    unmixed AS (SELECT * REPLACE (${ofOneDimension("shape", "ST_Dimension(shape)")} AS shape) FROM mended)
    SELECT *, ST_Dimension(shape) AS dimension,
      ST_XMin(shape) AS west, ST_YMin(shape) AS south, ST_XMax(shape) AS east, ST_YMax(shape) AS north
    FROM (SELECT * REPLACE (${moved} AS shape) FROM unmixed)
    ORDER BY ST_Hilbert(west, south, ${box(-WORLD, -WORLD, WORLD, WORLD)})
  ) TO ${literal(file)} (FORMAT parquet, ROW_GROUP_SIZE 16384)`);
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
  // One coordinate that is not finite makes the mean of them all so.
  const mean = "ST_Centroid(ST_Points(geometry))";
  // Tied to the join's own column, or DuckDB would work it out for every copy before joining.
  return `(FROM (${rows}) WHERE CASE WHEN ${COPIES} > 0 THEN isfinite(ST_X(${mean}) + ST_Y(${mean})) END)`;
}

const cellIn = (table: StoredTable, column: Column) => `c${table.columns.indexOf(column)}`;

/** The rows that thinning never merges with others. They are the same in every tile. */
export async function findStandOuts(
  engine: Engine,
  index: string,
  content: TileContent,
): Promise<number[]> {
  const { table, fields, weight } = content;
  if (weight) return [];
  const cells = fields.map((one) => ({
    sql: cellIn(table, one),
    isNumber: typeOf(one) === "number",
  }));
  return standOuts(
    engine,
    { from: `FROM ${readParquet(index)}`, total: table.rows, cells },
    content,
  );
}

/** One Mapbox Vector Tile from an index, with `fields` as properties. Empty when nothing is there. */
export async function drawTile(
  engine: Engine,
  { index, table, fields, weight }: TileContent & { index: string },
  standOutRows: () => Promise<number[]>,
  { z, x, y }: TileAddress,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const size = WORLD / 2 ** z;
  const unit = size / EXTENT;
  const [left, top] = [x * size - WORLD / 2, WORLD / 2 - y * size];
  const margin = MARGIN * unit;
  const from = `FROM ${readParquet(index)}
    WHERE east >= ${double(left - margin)} AND west <= ${double(left + size + margin)}
      AND north >= ${double(top - size - margin)} AND south <= ${double(top + margin)}`;
  const [counted] = await engine.rows<{ rows: number }>(`SELECT count(*) AS rows ${from}`, {
    signal,
  });
  if (!counted?.rows) return new Uint8Array();

  const crowded = counted.rows > CROWDED;
  const cellOf = (column: Column) => cellIn(table, column);
  const cells = [ROW, ...fields.map(cellOf)].join(", ");
  const weighed = weight ? `greatest(${cellOf(weight)}, 0) * copies` : "0";
  const isKept = `${ROW} IN (${[-1, ...(crowded ? await standOutRows() : [])]})`;
  const small = `greatest(east - west, north - south) < ${double((crowded ? NEIGHBOURHOOD : PIXEL) * unit)}`;
  const cell = `floor((x0 + x1) / ${2 * NEIGHBOURHOOD}), floor((y0 + y1) / ${2 * NEIGHBOURHOOD})`;
  const bounds = box(left, top - size, left + size, top);
  const simplified = `ST_Simplify(shape, ${double((PIXEL / 3) * unit)})`;
  const inside = `west >= ${double(left - margin)} AND east <= ${double(left + size + margin)}
    AND south >= ${double(top - size - margin)} AND north <= ${double(top + margin)}`;
  const properties = fields.map((field) => `, ${identifier(field.name)}: ${cellOf(field)}`);
  if (crowded) properties.push(`, ${TILE_STAND_OUT_FIELD}: if(${isKept}, true, NULL)`);
  if (weight) properties.push(`, ${TILE_WEIGHT_FIELD}: weight`);

  // Small shapes are drawn as their box, so that nothing vanishes and no geometry has to be read.
  // Features are drawn in the order written, which must favour no place or value.
  const sql = `
    WITH small AS (
      SELECT ${cells}, dimension, copies, ${weighed} AS weight,
        (west - ${double(left)}) / ${double(unit)} AS x0, (${double(top)} - north) / ${double(unit)} AS y0,
        (east - ${double(left)}) / ${double(unit)} AS x1, (${double(top)} - south) / ${double(unit)} AS y1
      ${from} AND ${small}),
    merged AS (
      SELECT unnest(arg_min(struct_pack(${cells}, x0, y0), ${SHUFFLED})), dimension,
        sum(copies)::BIGINT AS stands_for, sum(weight) AS weight,
        floor(min(x0)) AS w, floor(min(y0)) AS n,
        greatest(ceil(max(x1)), w + ${PIXEL}) AS e, greatest(ceil(max(y1)), n + ${PIXEL}) AS s
      FROM small GROUP BY dimension, ${crowded ? `${cell}, if(${isKept}, ${ROW}, -1)` : ROW}),
    large AS (
      SELECT ${cells}, dimension, copies, ${weighed} AS weight, CASE
        WHEN ${inside} THEN ST_AsMVTGeom(${simplified}, ${bounds}, ${EXTENT}, ${MARGIN}, false)
        ELSE ST_AsMVTGeom(${simplified}, ${bounds}, ${EXTENT}, ${MARGIN}, true) END AS drawn
      ${from} AND NOT ${small}),
    features AS (
      SELECT ${cells}, copies AS stands_for, weight, ${ofOneDimension("drawn", "dimension")} AS drawn FROM large
      UNION ALL
      SELECT ${cells}, stands_for, weight, CASE dimension
        WHEN 0 THEN ST_Point(round(x0), round(y0))
        WHEN 1 THEN ST_MakeLine(ST_Point(w, n), ST_Point(e, s))
        ELSE ST_Reverse(ST_MakeEnvelope(w, n, e, s)) END
      FROM merged)
    SELECT to_base64(ST_AsMVT(
      {plumbline_shape: drawn, ${ROW}: ${ROW}, ${TILE_COUNT_FIELD}: stands_for${properties.join("")}},
      '${TILE_LAYER}', ${EXTENT}, 'plumbline_shape', '${ROW}' ORDER BY ${isKept}, ${SHUFFLED})) AS tile
    FROM features WHERE NOT ST_IsEmpty(drawn)`;
  const [drawn] = await engine.rows<{ tile: string | null }>(sql, { signal });
  return Buffer.from(drawn?.tile ?? "", "base64");
}

/** A tile cannot hold a mixed collection. */
function ofOneDimension(shape: string, dimension: string): string {
  return `CASE WHEN ST_GeometryType(${shape}) = 'GEOMETRYCOLLECTION'
    THEN ST_CollectionExtract(${shape}, ${dimension} + 1) ELSE ${shape} END`;
}

function box(west: number, south: number, east: number, north: number): string {
  return `ST_MakeBox2D(ST_Point(${double(west)}, ${double(south)}), ST_Point(${double(east)}, ${double(north)}))`;
}

/** Without an exponent, DuckDB reads a fraction as a DECIMAL. */
function double(number: number): string {
  return `(${number.toExponential()})`;
}
