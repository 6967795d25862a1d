import { Problem } from "../../../../base/problem.ts";
import { type Job, selectToParquet } from "../../../../duckdb/parquet.ts";
import { readParquet } from "../../../../duckdb/sql.ts";
import type { StoredTable } from "../../../../duckdb/stored-table.ts";
import { WORLD } from "../../../../geometry/boxes.ts";
import { edgeGrid } from "./edge-grid.ts";
import { type Links, status } from "./links.ts";
import { place } from "./place.ts";
import type { Boundaries } from "./schemes.ts";

/**
 * Which boundaries hold each row. A point on a shared edge is in exactly one of the two.
 * `shapes` has a row for each boundary, with the shape to look in.
 */
export async function matchLocations(
  table: StoredTable,
  boundaries: Boundaries,
  shapes: StoredTable,
  job: Job,
): Promise<Links> {
  if (!boundaries.geometryTypes?.some((type) => /Polygon|Collection/.test(type))) {
    throw new Problem(
      "invalid_area",
      `${boundaries.name} has no polygons to hold rows. With on, it is joined by a column; get_search_area makes areas of it.`,
    );
  }
  const meters = boundaries.builtIn?.edgeMeters;
  const grid = meters ? await edgeGrid(boundaries, table.bbox ?? WORLD, meters, job) : undefined;
  const { placed, nearEdge } = await place(table, shapes, grid, job);

  const nearest = grid
    ? `SELECT row, list(boundary ORDER BY gap, boundary)[:3] AS candidates FROM (
         SELECT row, boundary, min(gap) AS gap FROM (SELECT row, gap, unnest(owners) AS boundary FROM ${grid("(FROM lost SEMI JOIN near USING (row))")} WHERE is_near) GROUP BY ALL)
       GROUP BY row`
    : "SELECT 0::BIGINT AS row, []::BIGINT[] AS candidates LIMIT 0";
  const flags = await selectToParquet(
    `WITH near AS (FROM ${nearEdge}),
       doubled AS MATERIALIZED (SELECT row, any_value(x) AS x, any_value(y) AS y, list_sort(list(boundary)) AS candidates FROM ${placed}
         WHERE row IN (SELECT row FROM ${placed} GROUP BY row HAVING count(*) > 1) GROUP BY row),
       lost AS MATERIALIZED (FROM ${placed} WHERE boundary IS NULL)
     SELECT row, status, round(x, 5) || ', ' || round(y, 5) AS value, candidates FROM (
       SELECT row, x, y, coalesce(candidates, []) AS candidates, ${status("unmatched")} AS status FROM lost LEFT JOIN (${nearest}) USING (row)
       UNION ALL SELECT *, ${status("several boundaries")} FROM doubled
       UNION ALL SELECT row, x, y, [boundary], ${status("near an edge")}
         FROM ${placed} SEMI JOIN near USING (row) ANTI JOIN doubled USING (row) WHERE boundary IS NOT NULL)`,
    job,
  );
  const arePoints = table.geometryTypes?.every((type) => type.startsWith("Point"));
  return {
    pairs: `(SELECT row, boundary FROM ${placed} WHERE boundary IS NOT NULL)`,
    flags: readParquet(flags),
    by: "location",
    description: "by location",
    notes: [],
    doubts: arePoints
      ? []
      : ["Each shape is placed by one point on it, and is not split between boundaries."],
  };
}
