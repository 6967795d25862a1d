import { Problem } from "../../../base/problem.ts";
import { createWorkerPool, type WorkerPool } from "../../../base/workers.ts";
import { type Job, selectToParquet } from "../../../duckdb/parquet.ts";
import { literal, readParquet } from "../../../duckdb/sql.ts";
import type { StoredTable } from "../../../duckdb/stored-table.ts";
import type { Boundaries } from "./boundaries.ts";
import type { Links } from "./links.ts";

type Placer = typeof import("./place-rows.ts");

let pool: WorkerPool<Placer> | undefined;

/** Which boundaries hold each row. A point on a shared edge is in exactly one of the two. */
export async function matchLocations(
  table: StoredTable,
  boundaries: Boundaries,
  job: Job,
): Promise<Links> {
  if (!boundaries.geometryTypes?.some((type) => /Polygon|Collection/.test(type))) {
    throw new Problem(
      "invalid_area",
      `${boundaries.name} has no polygons to hold rows. Give on to join by a column, or buffer it with get_search_area.`,
    );
  }
  const { engine, scratch, signal } = job;
  const shapesOf = async ({ file }: StoredTable) => {
    const lines = await scratch("txt");
    await engine.run(
      `COPY (SELECT coalesce(hex(ST_AsWKB(geometry)), '-') FROM ${readParquet(file)}) TO ${literal(lines)} (FORMAT csv, HEADER false)`,
      { signal },
    );
    return lines;
  };
  const placing = {
    rows: await shapesOf(table),
    boundaries: await shapesOf(boundaries),
    output: await scratch("ndjson"),
    edgeMeters: boundaries.edgeMeters,
  };
  pool ??= createWorkerPool<Placer>(new URL("./place-rows.ts", import.meta.url));
  await pool.run("placeRows", placing, { signal });

  const file = await selectToParquet(
    `SELECT row, round(point[1], 5) || ', ' || round(point[2], 5) AS value, near_edge, matches, near_matches
     FROM read_json(${literal(placing.output)}, format = 'newline_delimited', hive_partitioning = false, columns = {
       row: 'BIGINT', point: 'DOUBLE[]', near_edge: 'BOOLEAN', matches: 'BIGINT[]', near_matches: 'BIGINT[]'})`,
    job,
  );
  const arePoints = table.geometryTypes?.every((type) => type.startsWith("Point"));
  const notes = arePoints
    ? []
    : ["Each shape is placed by one point on it, and is not split between boundaries."];
  return { file, by: "location", description: "by location", notes };
}
