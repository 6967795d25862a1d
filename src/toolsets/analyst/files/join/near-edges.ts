import { numbered, ROW } from "../../../../duckdb/stored-table.ts";
import { METERS_PER_DEGREE } from "../../../../geometry/sphere.ts";
import type { Bbox } from "../../../../wire/values.ts";
import type { Boundaries } from "./schemes.ts";

const CELLS_PER_DEGREE = 20;
/** Nearer the pole than this, a margin's width in degrees is no longer widened. */
const MAX_LATITUDE = 85;

/**
 * SQL for each `row` of `points` and `boundary` whose edge is within that many `meters`, measured on
 * a plane through the point. Edges are listed in the cells of a grid, so it needs no extension.
 */
export function nearEdges(
  points: string,
  extent: Bbox,
  boundaries: Boundaries,
  meters: number,
): string {
  const margin = meters / METERS_PER_DEGREE;
  const cell = (degrees: string) => `floor((${degrees}) * ${CELLS_PER_DEGREE})::INT`;
  const [west, south, east, north] = extent.map((degrees) =>
    Math.floor(degrees * CELLS_PER_DEGREE),
  );
  const cells = (axis: string, reach: string, from?: number, to?: number) =>
    `unnest(generate_series(greatest(${from}, ${cell(`least(${axis}1, ${axis}2) - ${reach}`)}), least(${to}, ${cell(`greatest(${axis}1, ${axis}2) + ${reach}`)})))`;
  const width = `${margin} / cos(radians(least(${MAX_LATITUDE}, greatest(abs(y1), abs(y2)) + ${margin})))`;
  const coordinate = (corner: string, axis: number) =>
    `split_part(${corner}, ' ', ${axis})::DOUBLE`;
  return String.raw`(WITH rings AS (
      SELECT ${ROW} AS boundary, string_split(unnest(regexp_extract_all(ST_AsText(geometry), '\(([^()]+)\)', 1)), ', ') AS corners
      FROM ${numbered(boundaries)}),
    edges AS (
      SELECT boundary, ${coordinate("a", 1)} AS x1, ${coordinate("a", 2)} AS y1, ${coordinate("b", 1)} AS x2, ${coordinate("b", 2)} AS y2
      FROM (SELECT boundary, unnest(corners[:-2]) AS a, unnest(corners[2:]) AS b FROM rings)),
    grid AS (
      SELECT *, ${cells("x", width, west, east)}::INT AS cell_x
      FROM (SELECT *, ${cells("y", String(margin), south, north)}::INT AS cell_y FROM edges)),
    offsets AS (
      SELECT row, grid.boundary, (x1 - x) * squeeze AS ox, y1 - y AS oy, (x2 - x1) * squeeze AS dx, y2 - y1 AS dy
      FROM (SELECT *, cos(radians(y)) AS squeeze FROM ${points}) JOIN grid ON cell_x = ${cell("x")} AND cell_y = ${cell("y")}),
    gaps AS (
      SELECT *, greatest(0, least(1, -(ox * dx + oy * dy) / (dx * dx + dy * dy + 1e-30))) AS along FROM offsets)
    SELECT row, boundary, (ox + along * dx) * (ox + along * dx) + (oy + along * dy) * (oy + along * dy) AS gap
    FROM gaps WHERE gap <= ${margin ** 2})`;
}
