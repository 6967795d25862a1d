import { createWorkerPool, type WorkerPool } from "../../../../base/workers.ts";
import type { Job } from "../../../../duckdb/parquet.ts";
import { literal, readParquet } from "../../../../duckdb/sql.ts";
import { numbered, ROW, type StoredTable } from "../../../../duckdb/stored-table.ts";
import { WORLD } from "../../../../geometry/boxes.ts";
import { cellOf, type EdgeGrid, middleOf } from "./edge-grid.ts";

type Placer = typeof import("./place-rows.ts");

/** With fewer points in a cell, testing its middle saves nothing. */
const MIN_POINTS_IN_CELL = 3;

let pool: WorkerPool<Placer> | undefined;

export interface Placement {
  /** SQL for each `row`, its `x` and `y`, and a `boundary` that holds it, or NULL if none does. */
  placed: string;
  /** SQL for each `row` that is near an edge. */
  nearEdge: string;
}

export async function place(
  table: StoredTable,
  shapes: StoredTable,
  grid: EdgeGrid | undefined,
  job: Job,
): Promise<Placement> {
  const isWithinWorld = ({ bbox = WORLD }: StoredTable) => bbox[0] >= -180 && bbox[2] <= 180;
  const arePoints = table.geometryTypes?.every((type) => type.startsWith("Point"));
  const isForSql = arePoints && job.engine.spatial && isWithinWorld(table) && isWithinWorld(shapes);
  const coordinates = `SELECT ${ROW} AS row, nullif(ST_X(geometry), 'NaN') AS x, nullif(ST_Y(geometry), 'NaN') AS y FROM ${numbered(table)}`;
  const points = await keep(
    !isForSql
      ? await placeInWorker(table, shapes, job)
      : grid
        ? coordinates
        : testEach(`(${coordinates})`, shapes),
    job,
  );
  if (!grid) return { placed: points, nearEdge: "(SELECT 0::BIGINT AS row LIMIT 0)" };

  const byEdges = await keep(
    `SELECT row, bool_or(is_near) AS is_near, bool_or(is_between) AS is_cut_off FROM ${grid(points)} WHERE is_near OR is_between GROUP BY row`,
    job,
  );
  const cutOff = `(SELECT row FROM ${byEdges} WHERE is_cut_off)`;
  return {
    placed: isForSql ? await keep(testByCell(points, cutOff, shapes), job) : points,
    nearEdge: `(SELECT row FROM ${byEdges} WHERE is_near)`,
  };
}

/** Moved a hair east, and less north, a point leaves a shared edge for the side that the worker picks. */
function testEach(points: string, shapes: StoredTable): string {
  return `SELECT own.* EXCLUDE (point), theirs.${ROW} AS boundary
    FROM (SELECT *, ST_Point(x + 1e-10, y + 2e-13) AS point FROM ${points}) AS own
    LEFT JOIN (SELECT ${ROW}, ST_CollectionExtract(geometry::GEOMETRY, 3) AS geometry FROM ${numbered(shapes)}) AS theirs
      ON ST_Intersects(point, theirs.geometry)`;
}

/** A point that no edge parts from the middle of its cell is where that is, so one test serves many. */
function testByCell(points: string, cutOff: string, shapes: StoredTable): string {
  const own = `(SELECT *, ${cellOf("x")} AS cell_x, ${cellOf("y")} AS cell_y FROM ${points})`;
  const middles = `(SELECT cell_x, cell_y, ${middleOf("cell_x")} AS x, ${middleOf("cell_y")} AS y FROM ${own}
    GROUP BY cell_x, cell_y HAVING count(*) >= ${MIN_POINTS_IN_CELL})`;
  return `WITH cells AS MATERIALIZED (SELECT cell_x, cell_y, boundary FROM (${testEach(middles, shapes)}))
    SELECT row, x, y, boundary FROM ${own} ANTI JOIN ${cutOff} USING (row) JOIN cells USING (cell_x, cell_y)
    UNION ALL ${testEach(
      `(FROM ${points} SEMI JOIN ${cutOff} USING (row)
      UNION ALL SELECT row, x, y FROM ${own} ANTI JOIN cells USING (cell_x, cell_y) ANTI JOIN ${cutOff} USING (row))`,
      shapes,
    )}`;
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

/** Runs a query into a file that is quick to write and to read again, and gives SQL for that. */
async function keep(select: string, { engine, scratch, signal }: Job): Promise<string> {
  const file = await scratch("parquet");
  const options =
    "FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, PRESERVE_ORDER false";
  await engine.run(`COPY (${select}) TO ${literal(file)} (${options})`, { signal });
  return readParquet(file);
}
