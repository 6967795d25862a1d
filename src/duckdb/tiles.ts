import {
  TILE_COUNT_FIELD,
  TILE_LAYER,
  TILE_STAND_OUT_FIELD,
  TILE_WEIGHT_FIELD,
} from "../map/tiles.ts";
import type { Column } from "../wire/values.ts";
import type { Engine } from "./engine.ts";
import { identifier, readParquet } from "./sql.ts";
import { ROW, type StoredTable, typeOf } from "./stored-table.ts";
import { type Classing, SHUFFLED, standOuts } from "./thinning.ts";
import { box, cellIn, double, isAllPoints, ofOneDimension, WORLD } from "./tile-index.ts";

/** In tile units. A tile is drawn 512 pixels wide. */
const EXTENT = 4096;
const PIXEL = EXTENT / 512;
const MARGIN = 8 * PIXEL;
/** Past this many features, one stands for all that are this near to it. */
const CROWDED = 12_000;
const NEIGHBOURHOOD = 4 * PIXEL;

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
  address: TileAddress,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const frame = frameOf(address);
  const [west, south, east, north] = frame.withMargin;
  const rows = isAllPoints(table)
    ? `(SELECT *, west AS east, south AS north, 1 AS copies FROM ${readParquet(index)})`
    : readParquet(index);
  const from = `FROM ${rows}
    WHERE east >= ${west} AND west <= ${east} AND north >= ${south} AND south <= ${north}`;
  const [counted] = await engine.rows<{ rows: number }>(
    `SELECT count(*) AS rows FROM (SELECT 1 ${from} LIMIT ${CROWDED + 1})`,
    { signal },
  );
  if (!counted?.rows) return new Uint8Array();

  const crowded = counted.rows > CROWDED;
  const isKept = `${ROW} IN (${[-1, ...(crowded ? await standOutRows() : [])]})`;
  const cells = [ROW, ...fields.map((field) => cellIn(table, field))];
  const weighed = weight ? `greatest(${cellIn(table, weight)}, 0) * copies` : "0";
  const features = (isAllPoints(table) ? points : shapes)({
    ...{ frame, from, cells, weighed },
    isKept: crowded ? isKept : undefined,
  });
  const properties = [
    `plumbline_shape: drawn, ${ROW}: ${ROW}, ${TILE_COUNT_FIELD}: stands_for`,
    ...fields.map((field) => `${identifier(field.name)}: ${cellIn(table, field)}`),
    ...(crowded ? [`${TILE_STAND_OUT_FIELD}: if(${isKept}, true, NULL)`] : []),
    ...(weight ? [`${TILE_WEIGHT_FIELD}: weight`] : []),
  ];
  // Features are drawn in the order written, which must favour no place or value.
  const [drawn] = await engine.rows<{ tile: string | null }>(
    `SELECT to_base64(ST_AsMVT({${properties}}, '${TILE_LAYER}', ${EXTENT}, 'plumbline_shape', '${ROW}'
       ORDER BY ${isKept}, ${SHUFFLED})) AS tile FROM (${features})`,
    { signal },
  );
  return Buffer.from(drawn?.tile ?? "", "base64");
}

/** A tile's place in Web Mercator, as SQL. */
function frameOf({ z, x, y }: TileAddress) {
  const size = WORLD / 2 ** z;
  const unit = size / EXTENT;
  const [left, top] = [x * size - WORLD / 2, WORLD / 2 - y * size];
  const margin = MARGIN * unit;
  return {
    bounds: box(left, top - size, left + size, top),
    withMargin: [left - margin, top - size - margin, left + size + margin, top + margin].map(
      double,
    ),
    metres: (units: number) => double(units * unit),
    across: (metres: string) => `(${metres} - ${double(left)}) / ${double(unit)}`,
    down: (metres: string) => `(${double(top)} - ${metres}) / ${double(unit)}`,
  };
}

/** What a tile's features are selected from. Each has `cells`, `stands_for`, `weight` and `drawn`. */
interface Source {
  frame: ReturnType<typeof frameOf>;
  /** FROM and WHERE, for the index's rows in the tile. */
  from: string;
  cells: string[];
  weighed: string;
  /** Only in a crowded tile: the test for a row that is never merged. */
  isKept?: string;
}

/** One whole number for each neighbourhood, and another for each row that is kept by itself. */
function groupOf(x: string, y: string, isKept: string): string {
  const cell = (units: string) => `floor((${units} + ${EXTENT}) / ${NEIGHBOURHOOD})::INTEGER`;
  return `if(${isKept}, -1 - ${ROW}, ${cell(x)} * ${EXTENT} + ${cell(y)})`;
}

/** Those of one row of each group. A column at a time is several times faster than as a struct. */
const ofOneRow = (columns: string[]) =>
  columns.map((column) => `arg_min_null(${column}, rank) AS ${column}`).join(", ");

function points({ frame, from, cells, weighed, isKept }: Source): string {
  const placed = `SELECT ${cells}, ${weighed} AS weight, ${SHUFFLED} AS rank,
    ${frame.across("west")} AS x, ${frame.down("south")} AS y ${from}`;
  const merged = isKept
    ? `SELECT ${ofOneRow([...cells, "x", "y"])}, count(*) AS stands_for, sum(weight) AS weight
       FROM (${placed}) GROUP BY ${groupOf("x", "y", isKept)}`
    : `SELECT *, 1 AS stands_for FROM (${placed})`;
  return `SELECT ${cells}, stands_for, weight, ST_Point(round(x), round(y)) AS drawn FROM (${merged})`;
}

/** Small shapes are drawn as their box, so that nothing vanishes and no geometry has to be read. */
function shapes({ frame, from, cells, weighed, isKept }: Source): string {
  const { bounds, metres, across, down } = frame;
  const [west, south, east, north] = frame.withMargin;
  const isSmall = `greatest(east - west, north - south) < ${metres(isKept ? NEIGHBOURHOOD : PIXEL)}`;
  const isInside = `west >= ${west} AND east <= ${east} AND south >= ${south} AND north <= ${north}`;
  const inTile = (clip: boolean) =>
    `ST_AsMVTGeom(ST_Simplify(shape, ${metres(PIXEL / 3)}), ${bounds}, ${EXTENT}, ${MARGIN}, ${clip})`;
  return `WITH small AS (
      SELECT ${cells}, dimension, copies, ${weighed} AS weight, ${SHUFFLED} AS rank,
        ${across("west")} AS x0, ${down("north")} AS y0, ${across("east")} AS x1, ${down("south")} AS y1
      ${from} AND ${isSmall}),
    merged AS (
      SELECT ${ofOneRow([...cells, "x0", "y0"])}, dimension,
        sum(copies)::BIGINT AS stands_for, sum(weight) AS weight,
        floor(min(small.x0)) AS w, floor(min(small.y0)) AS n,
        greatest(ceil(max(x1)), w + ${PIXEL}) AS e, greatest(ceil(max(y1)), n + ${PIXEL}) AS s
      FROM small GROUP BY dimension, ${isKept ? groupOf("(x0 + x1) / 2", "(y0 + y1) / 2", isKept) : ROW}),
    large AS (
      SELECT ${cells}, dimension, copies, ${weighed} AS weight,
        CASE WHEN ${isInside} THEN ${inTile(false)} ELSE ${inTile(true)} END AS drawn
      ${from} AND NOT ${isSmall})
    FROM (
      SELECT ${cells}, copies AS stands_for, weight, ${ofOneDimension("drawn", "dimension")} AS drawn FROM large
      UNION ALL
      SELECT ${cells}, stands_for, weight, CASE dimension
        WHEN 0 THEN ST_Point(round(x0), round(y0))
        WHEN 1 THEN ST_MakeLine(ST_Point(w, n), ST_Point(e, s))
        ELSE ST_Reverse(ST_MakeEnvelope(w, n, e, s)) END
      FROM merged)
    WHERE NOT ST_IsEmpty(drawn)`;
}
