import { Problem } from "../../base/problem.ts";
import { identifier } from "../../duckdb/sql.ts";
import { frameOf } from "../../geometry/boxes.ts";
import { cutAtDateLine } from "../../geometry/date-line.ts";
import { fromPolygons, polygonsOf } from "../../geometry/shapes.ts";
import { hexWkb } from "../../geometry/wkb.ts";
import type { Area } from "../overture/area.ts";
import { type Ask, unless } from "./connection.ts";
import {
  cellOf,
  mainShape,
  type RemoteColumn,
  type RemoteTable,
  storedShape,
  WGS84,
} from "./table.ts";

/** A straight edge in degrees is a curve on a grid. Pieces this long stay within centimetres of it. */
const EDGE_DEGREES = 0.01;
/** How far a point may drift on its way to a grid and back, for the grid to decide what is inside. */
const MAX_EXACT_DRIFT_DEGREES = 1e-5;
/** And for it to say where to look. At the rim of a datum's region, points jump by some 200 m. */
const MAX_DRIFT_DEGREES = 0.01;
/** Past this many parts, one box round them all is the quicker way into the index. */
const MAX_BOXES = 1000;

/** Each part is mended alone, since `ST_MakeValid` of them all would make a hole wherever two overlap. */
const SHAPES = `(
  SELECT ST_SetSRID(CASE WHEN ST_IsValid(given) THEN given ELSE (
    SELECT ST_Union(ST_CollectionExtract(ST_MakeValid(geom), 3)) FROM ST_Dump(given)) END, ${WGS84}) AS shape, place
  FROM unnest($1::text[]::geometry[]) WITH ORDINALITY AS area(given, place))`;

/**
 * Far from where a grid is meant for, shapes fold or tear, and would silently hold no rows. So each
 * part's box must keep its middle inside it there, and come back to where it was.
 */
const DRIFT = `
  WITH boxes AS MATERIALIZED (SELECT ST_Segmentize(ST_Envelope(geom), 0.1) AS box FROM ${SHAPES} shapes, ST_Dump(shape))
  SELECT max((SELECT max(ST_Distance(geom, ST_Transform(ST_Transform(geom, $2::int), ${WGS84}))) FROM ST_DumpPoints(box)))
  FROM boxes HAVING bool_and(ST_Contains(ST_Transform(box, $2::int), ST_Transform(ST_Centroid(box), $2::int)))`;

export interface AreaFilter {
  /** For `$1`: one shape, or a list with one for each of the area's rows. */
  parameter: string;
  /** Keeps the rows that meet `shape`, which is SQL for that shape or for one of the list. */
  meets(shape: string): string;
}

/** The area goes to the column's own coordinates, and not the column to ours, so that its index serves. */
export async function areaFilter(
  ask: Ask,
  table: RemoteTable,
  area: Area,
  { apart = false } = {},
): Promise<AreaFilter> {
  const column = mainShape(table);
  if (!column) throw new Problem("no_geometry", `${table.name} has no shapes to find in an area.`);
  const shapes = area.geometries.map((geometry) =>
    hexWkb(fromPolygons(polygonsOf(geometry).flatMap(cutAtDateLine))),
  );
  const drift = await driftOn(ask, shapes, column.srid);
  const isExact = drift < MAX_EXACT_DRIFT_DEGREES;
  const placed = (shape: string) => (isExact ? onGrid(shape, column) : shape);
  const gathered = apart
    ? `array_agg(${placed("shape")} ORDER BY place)`
    : placed("ST_Union(shape)");
  const { rows } = await ask(`SELECT ${gathered} FROM ${SHAPES} shapes`, [shapes]);
  const boxes = drift < MAX_DRIFT_DEGREES && boxesFor(column, area, isExact);
  const cell = isExact ? storedShape(column) : cellOf(column);
  return {
    parameter: rows[0]?.[0] ?? "",
    meets: (shape) =>
      `${boxes ? `${identifier(column.storedAs)} && ANY(${boxes(shape)}) AND ` : ""}ST_Intersects(${cell}, ${shape})`,
  };
}

function onGrid(shape: string, { srid }: RemoteColumn): string {
  return srid === WGS84 ? shape : `ST_Transform(ST_Segmentize(${shape}, ${EDGE_DEGREES}), ${srid})`;
}

/** Infinite where the area has no place on the grid, or each row may have a grid of its own. */
async function driftOn(ask: Ask, shapes: unknown[], srid: number | undefined): Promise<number> {
  if (!srid || srid === WGS84) return srid ? 0 : Infinity;
  const found = await unless("query_failed", ask, () => ask(DRIFT, [shapes, srid]));
  return Number(found?.rows[0]?.[0] ?? Infinity);
}

/**
 * The boxes by which to enter the index. ST_Intersects finds it by itself, but only for a bare column,
 * and by one box round parts that may lie far apart.
 */
function boxesFor(
  column: RemoteColumn,
  { boxes }: Area,
  isOnGrid: boolean,
): ((shape: string) => string) | undefined {
  const ofParts = (box: string) => (shape: string) => `ARRAY(SELECT ${box} FROM ST_Dump(${shape}))`;
  const isFew = boxes.length <= MAX_BOXES;
  if (column.type === "geography") {
    // Its box has great circles for sides, and means nothing once it nears a hemisphere.
    const [west = 0, south = 0, east = 0, north = 0] = frameOf(boxes) ?? [];
    const fits = isOnGrid && isFew && Math.max(east - west, north - south) < 90;
    return fits
      ? ofParts(`ST_Segmentize(ST_Envelope(geom), ${EDGE_DEGREES})::geography`)
      : undefined;
  }
  if (!isFew) return isOnGrid && column.isAssumed ? (shape) => `ARRAY[${shape}]` : undefined;
  if (!isOnGrid)
    return ofParts(onGrid(`ST_Expand(ST_Envelope(geom), ${MAX_DRIFT_DEGREES})`, column));
  return boxes.length > 1 || column.isAssumed ? ofParts("ST_Envelope(geom)") : undefined;
}
