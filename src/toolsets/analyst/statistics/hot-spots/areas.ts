import { Problem } from "../../../../base/problem.ts";
import { count } from "../../../../base/text.ts";
import { mended } from "../../../../duckdb/mend.ts";
import { selectToParquet } from "../../../../duckdb/parquet.ts";
import { literal, readParquet } from "../../../../duckdb/sql.ts";
import { numbered, ROW, type StoredTable } from "../../../../duckdb/stored-table.ts";
import type { ToolContext } from "../../../../tools/tool.ts";
import { finite, oneRow } from "../layers.ts";

/** Moran's variance divides by n − 3. */
const MIN_AREAS = 4;
const MAX_PAIRS = 2_000_000;

export interface Tested {
  column: string;
  /** The column that it is divided by. */
  per?: string;
}

export const nameOf = ({ column, per }: Tested): string => (per ? `${column} per ${per}` : column);

/** The rows that have both a shape and a value. */
export interface Areas {
  /** Parquet of `id`, the table's row, `amount`, `base` and `geometry`. */
  file: string;
  total: number;
  /** The most that share one shape. */
  stacked: number;
  /** How many share their shape with another. */
  repeated: number;
  /** Whole numbers, none negative, in areas of unlike sizes. */
  looksLikeCounts: boolean;
  medianAmount: number;
}

export async function readAreas(
  table: StoredTable,
  { column, per }: Tested,
  context: ToolContext,
): Promise<Areas> {
  const file = await selectToParquet(
    `SELECT (row_number() OVER (ORDER BY ${ROW}) - 1)::INTEGER AS id, * FROM (
       SELECT ${ROW}, ${finite(column)} AS amount, ${per ? finite(per) : "NULL::DOUBLE"} AS base, geometry
       FROM ${numbered(table)})
     WHERE amount IS NOT NULL AND NOT ST_IsEmpty(geometry) ${per ? "AND base <> 0" : ""}`,
    context,
  );
  const { varies, isNegative, ...facts } = await oneRow<
    Omit<Areas, "file"> & { varies: boolean; isNegative: boolean }
  >(
    `SELECT count(*) AS total, median(amount) AS medianAmount,
       max(value) - min(value) > 1e-12 * max(abs(value)) AS varies,
       min(least(amount, base)) < 0 AS isNegative,
       bool_and(amount >= 0 AND amount = round(amount)) AND max(size) > 2 * min(size) AS looksLikeCounts,
       max(alike) AS stacked, count(*) FILTER (alike > 1) AS repeated
     FROM (SELECT amount, base, amount / coalesce(base, 1) AS value, count(*) OVER (PARTITION BY hash(geometry)) AS alike,
       ST_Area(geometry) * cos(radians(ST_Y(ST_Centroid(geometry)))) AS size FROM ${readParquet(file)})`,
    context,
  );
  const name = nameOf({ column, per });
  if (facts.total < MIN_AREAS) {
    throw untestable(
      `A test needs at least ${MIN_AREAS} rows with a shape and a value of ${name}, and ${table.name} has ${facts.total}.`,
    );
  }
  if (per && isNegative) {
    throw untestable(
      `${column} or ${per} is negative in some rows, so they are not a count and its base.`,
      "Filter out codes for no data, or work the value out in a query and test that column.",
    );
  }
  if (!varies) throw untestable(`${name} is the same in every row, so nothing can stand out.`);
  return { file, ...facts };
}

/** Parquet of the pairs that share a point (queen) or an edge (rook). Overlapping counts as both. */
export async function touchingPairs(
  { file, total }: Areas,
  rule: "queen" | "rook",
  context: ToolContext,
): Promise<string> {
  const shape = rule === "rook" ? mended("geometry") : "geometry";
  const sharesEdge = "ST_Dimension(ST_Intersection(a.shape, b.shape)) > 0";
  // A bare comparison would be taken for what the join is on, and the spatial index left unused.
  const pairs = await forWorker(
    `WITH areas AS MATERIALIZED (SELECT id, ${shape} AS shape FROM ${readParquet(file)})
     SELECT a.id AS one, b.id AS other FROM areas a JOIN areas b ON ST_Intersects(a.shape, b.shape)
       AND CASE WHEN a.id < b.id THEN ${rule === "rook" ? sharesEdge : "true"} ELSE false END
     LIMIT ${MAX_PAIRS + 1}`,
    context,
  );
  const { n } = await oneRow<{ n: number }>(
    `SELECT count(*) AS n FROM ${readParquet(pairs)}`,
    context,
  );
  const useNearest = "With neighbours=nearest, each is compared with the k closest to it.";
  if (n === 0) throw untestable("None of the areas touch.", useNearest);
  if (n > MAX_PAIRS) {
    const detail = `More than ${count(MAX_PAIRS, "pair")} of areas touch, which is the limit.`;
    throw new Problem("too_large", detail, { fixHint: useNearest });
  }
  if (n === (total * (total - 1)) / 2) {
    throw untestable("Every area touches every other, so none has surroundings of its own.");
  }
  return pairs;
}

/** The parts of a shape that ±180° cuts are put side by side, or its centroid would be a world away. */
export const CENTROID = `ST_Centroid(CASE WHEN ST_XMax(geometry) - ST_XMin(geometry) > 180
  THEN ST_Collect([if(ST_XMax(part.geom) < 0, ST_Affine(part.geom, 1, 0, 0, 1, 360, 0), part.geom) FOR part IN ST_Dump(geometry)])
  ELSE geometry::GEOMETRY END)`;

/** Parquet that a thread can read without DuckDB. */
export async function forWorker(select: string, context: ToolContext): Promise<string> {
  const file = await context.scratch("parquet");
  await context.engine.run(
    `COPY (${select}) TO ${literal(file)} (FORMAT parquet, COMPRESSION snappy)`,
    { signal: context.signal },
  );
  return file;
}

export function untestable(detail: string, fixHint?: string): Problem {
  return new Problem("untestable", detail, { fixHint });
}
