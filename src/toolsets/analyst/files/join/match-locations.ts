import { Problem } from "../../../../base/problem.ts";
import { createWorkerPool, type WorkerPool } from "../../../../base/workers.ts";
import { type Job, selectToParquet } from "../../../../duckdb/parquet.ts";
import { literal, readParquet } from "../../../../duckdb/sql.ts";
import { numbered, ROW, type StoredTable } from "../../../../duckdb/stored-table.ts";
import { WORLD } from "../../../../geometry/boxes.ts";
import { type Links, status } from "./links.ts";
import { nearEdges } from "./near-edges.ts";
import type { Boundaries } from "./schemes.ts";

type Placer = typeof import("./place-rows.ts");

let pool: WorkerPool<Placer> | undefined;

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
  const arePoints = table.geometryTypes?.every((type) => type.startsWith("Point"));
  const isWithinWorld = ({ bbox = WORLD }: StoredTable) => bbox[0] >= -180 && bbox[2] <= 180;
  const isPlain = arePoints && job.engine.spatial && isWithinWorld(table) && isWithinWorld(shapes);
  const select = isPlain ? placeInSql(table, shapes) : await placeInWorker(table, shapes, job);
  const file = await job.scratch("parquet");
  await job.engine.run(
    `COPY (${select}) TO ${literal(file)} (FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0)`,
    { signal: job.signal },
  );
  const placed = readParquet(file);

  const meters = boundaries.builtIn?.edgeMeters;
  const near = meters
    ? nearEdges(placed, table.bbox ?? WORLD, boundaries, meters)
    : "(SELECT 0::BIGINT AS row, 0::BIGINT AS boundary, 0.0 AS gap LIMIT 0)";
  const flags = await selectToParquet(
    `WITH near AS MATERIALIZED (FROM ${near}),
       doubled AS (SELECT row, any_value(x) AS x, any_value(y) AS y, list_sort(list(boundary)) AS candidates FROM ${placed}
         WHERE row IN (SELECT row FROM ${placed} GROUP BY row HAVING count(*) > 1) GROUP BY row),
       lost AS (FROM ${placed} WHERE boundary IS NULL),
       nearest AS (SELECT row, list(boundary ORDER BY gap, boundary)[:3] AS candidates
         FROM (SELECT row, boundary, min(gap) AS gap FROM near SEMI JOIN lost USING (row) GROUP BY ALL) GROUP BY row)
     SELECT row, status, round(x, 5) || ', ' || round(y, 5) AS value, candidates FROM (
       SELECT row, x, y, coalesce(candidates, []) AS candidates, ${status("unmatched")} AS status FROM lost LEFT JOIN nearest USING (row)
       UNION ALL SELECT *, ${status("several boundaries")} FROM doubled
       UNION ALL SELECT row, x, y, [boundary], ${status("near an edge")}
         FROM ${placed} SEMI JOIN near USING (row) ANTI JOIN doubled USING (row) WHERE boundary IS NOT NULL)`,
    job,
  );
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

/** Moved a hair east, and less north, a point leaves a shared edge for the side that the worker picks. */
function placeInSql(table: StoredTable, shapes: StoredTable): string {
  return `SELECT row, x, y, theirs.${ROW} AS boundary
    FROM (SELECT ${ROW} AS row, ST_X(geometry) AS x, ST_Y(geometry) AS y, ST_Point(x + 1e-10, y + 2e-13) AS point FROM ${numbered(table)})
    LEFT JOIN (SELECT ${ROW}, ST_CollectionExtract(geometry::GEOMETRY, 3) AS geometry FROM ${numbered(shapes)}) AS theirs
      ON ST_Intersects(point, theirs.geometry)`;
}

/** For lines and polygons, shapes past the date line, and servers without the spatial extension. */
async function placeInWorker(table: StoredTable, shapes: StoredTable, job: Job): Promise<string> {
  const { engine, scratch, signal } = job;
  const shapesOf = async ({ file }: StoredTable) => {
    const lines = await scratch("txt");
    await engine.run(
      `COPY (SELECT coalesce(hex(ST_AsWKB(geometry)), '-') FROM ${readParquet(file)}) TO ${literal(lines)} (FORMAT csv, HEADER false)`,
      { signal },
    );
    return lines;
  };
  const task = {
    rows: await shapesOf(table),
    boundaries: await shapesOf(shapes),
    output: await scratch("csv"),
  };
  pool ??= createWorkerPool<Placer>(new URL("./place-rows.ts", import.meta.url));
  await pool.run("placeRows", task, { signal });
  return `FROM read_csv(${literal(task.output)}, auto_detect = false, header = false, hive_partitioning = false,
    columns = {row: 'BIGINT', x: 'DOUBLE', y: 'DOUBLE', boundary: 'BIGINT'})`;
}
