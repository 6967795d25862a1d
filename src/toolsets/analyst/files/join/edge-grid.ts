import { type Job, selectToParquet } from "../../../../duckdb/parquet.ts";
import { readParquet } from "../../../../duckdb/sql.ts";
import { numbered, ROW } from "../../../../duckdb/stored-table.ts";
import type { Bbox } from "../../../../wire/values.ts";
import type { Boundaries } from "./schemes.ts";

/** The mean will do: the margin is itself an estimate. */
const METERS_PER_DEGREE = 111_195.08;
const CELLS_PER_DEGREE = 20;
/** Nearer the pole than this, a margin's width in degrees is no longer widened. */
const MAX_LATITUDE = 85;

export const cellOf = (degrees: string): string => `floor((${degrees}) * ${CELLS_PER_DEGREE})::INT`;
export const middleOf = (cell: string): string => `((${cell} + 0.5::DOUBLE) / ${CELLS_PER_DEGREE})`;

/**
 * Gives SQL that pairs each `row` of some points with the edges round it, by way of a grid:
 * - `owners`, the boundaries that the edge is of;
 * - `gap`, which grows with its distance on a plane through the point, and `is_near`;
 * - `is_between`, false only if it does not part the point from the middle of its cell.
 */
export type EdgeGrid = (points: string) => string;

/** It reads outlines as text, so it needs no extension. */
export async function edgeGrid(
  boundaries: Boundaries,
  extent: Bbox,
  meters: number,
  job: Job,
): Promise<EdgeGrid> {
  const { derive = (select) => selectToParquet(select, job) } = boundaries;
  const edges = readParquet(await derive(edgesOf(boundaries)));
  const margin = meters / METERS_PER_DEGREE;
  const [west, south, east, north] = extent.map((degrees) =>
    Math.floor(degrees * CELLS_PER_DEGREE),
  );
  const cells = (axis: string, reach: string, from?: number, to?: number) =>
    `unnest(generate_series(greatest(${from}, ${cellOf(`least(${axis}1, ${axis}2) - ${reach}`)}),
      least(${to}, ${cellOf(`greatest(${axis}1, ${axis}2) + ${reach}`)})))::INT`;
  const width = `${margin} / cos(radians(least(${MAX_LATITUDE}, greatest(abs(y1), abs(y2)) + ${margin})))`;
  const side = (x: string, y: string) => `((x2 - x1) * (${y} - y1) - (y2 - y1) * (${x} - x1))`;
  const grid = `(SELECT *, ${side(middleOf("cell_x"), middleOf("cell_y"))} AS middle_side FROM (
    SELECT *, ${cells("x", width, west, east)} AS cell_x FROM (SELECT *, ${cells("y", String(margin), south, north)} AS cell_y FROM ${edges})))`;

  return (points) => `(SELECT row, owners, is_between, gap, gap <= ${margin ** 2} AS is_near FROM (
    SELECT *, (ox + along * dx) * (ox + along * dx) + (oy + along * dy) * (oy + along * dy) AS gap FROM (
      SELECT *, greatest(0, least(1, -(ox * dx + oy * dy) / (dx * dx + dy * dy))) AS along FROM (
        SELECT row, owners, ${side("x", "y")} * middle_side < 1e-15 AS is_between,
          (x1 - x) * squeeze AS ox, y1 - y AS oy, (x2 - x1) * squeeze AS dx, y2 - y1 AS dy
        FROM (SELECT row, x, y, cos(radians(y)) AS squeeze FROM ${points}) JOIN ${grid} ON cell_x = ${cellOf("x")} AND cell_y = ${cellOf("y")}))))`;
}

/** An edge that two boundaries share is listed once. */
function edgesOf(boundaries: Boundaries): string {
  return String.raw`WITH rings AS (
      SELECT ${ROW} AS boundary, string_split(unnest(regexp_extract_all(ST_AsText(geometry), '\(([^()]+)\)', 1)), ', ') AS corners
      FROM ${numbered(boundaries)}),
    edges AS (
      SELECT string_split(least(a, b) || ' ' || greatest(a, b), ' ')::DOUBLE[] AS ends, list(boundary) AS owners
      FROM (SELECT boundary, unnest(corners[:-2]) AS a, unnest(corners[2:]) AS b FROM rings) WHERE a <> b GROUP BY 1)
    SELECT ends[1] AS x1, ends[2] AS y1, ends[3] AS x2, ends[4] AS y2, owners FROM edges`;
}
