import { Problem } from "../../../../base/problem.ts";
import { count } from "../../../../base/text.ts";
import { polygonsIn } from "../../../../duckdb/mend.ts";
import { selectToParquet } from "../../../../duckdb/parquet.ts";
import { readParquet } from "../../../../duckdb/sql.ts";
import { numbered, ROW, type StoredTable } from "../../../../duckdb/stored-table.ts";
import type { ToolContext } from "../../../../tools/tool.ts";
import { oneRow } from "../layers.ts";
import { trueArea } from "./true-area.ts";

const MAX_PIECES = 2_000_000;
/** A share this small is rounding, where two edges coincide. */
const SPECK = 1e-9;

/** Each is SQL for a table. A `size` is in proportion to the area on the ground. */
export interface Overlay {
  /** `id`, `shape` and `size` of the rows that have an area. */
  sources: string;
  /** `source`, `target`, `shape`, `size`, and `share` of the source. */
  pieces: string;
  /** `source`, `shape` and `share` of what is in no target. */
  outside: string;
}

/** Cuts each source along the targets' edges. Shares are by area. */
export async function overlay(
  from: StoredTable,
  to: StoredTable,
  context: ToolContext,
  onStep: () => void,
): Promise<Overlay> {
  const table = async (select: string) => {
    const file = await selectToParquet(select, context);
    onStep();
    return readParquet(file);
  };
  const sources = await table(areasOf(from));
  const targets = await table(areasOf(to));
  const cut = await table(
    `SELECT *, ${trueArea("shape")} AS size FROM (
       SELECT s.id AS source, t.id AS target, s.size AS source_size, t.size AS target_size,
         ST_CollectionExtract(ST_Intersection(s.shape, t.shape), 3) AS shape
       FROM ${sources} s JOIN ${targets} t ON ST_Intersects(s.shape, t.shape) LIMIT ${MAX_PIECES + 1})`,
  );
  const { n } = await oneRow<{ n: number }>(`SELECT count(*) AS n FROM ${cut}`, context);
  if (n > MAX_PIECES) {
    const detail = `The layers cut each other into more than ${count(MAX_PIECES, "piece")}, which is the limit.`;
    throw new Problem("too_large", detail, { fixHint: "Use larger areas, or a part of them." });
  }
  const pieces = `(
    SELECT *, if(size > source_size * (1 - ${SPECK}), 1, size / source_size) AS share FROM ${cut}
    WHERE size > least(source_size, target_size) * ${SPECK})`;
  // Targets may overlap, so what is left cannot be had by taking their shares from 1.
  const rest = await table(
    `WITH split AS (FROM ${pieces} QUALIFY max(share) OVER (PARTITION BY source) < 1),
     covered AS (SELECT source AS id, ST_Union_Agg(shape) AS covered FROM split GROUP BY source),
     rest AS (
       SELECT id AS source, size AS source_size,
         if(covered IS NULL, shape, ST_CollectionExtract(ST_Difference(shape, covered), 3)) AS shape
       FROM ${sources} LEFT JOIN covered USING (id)
       WHERE id NOT IN (SELECT source FROM ${pieces} WHERE share = 1))
     SELECT source, shape, ${trueArea("shape")} / source_size AS share FROM rest`,
  );
  return { sources, pieces, outside: `(FROM ${rest} WHERE share > ${SPECK})` };
}

function areasOf(table: StoredTable): string {
  return `SELECT *, ${trueArea("shape")} AS size FROM (
    SELECT ${ROW} AS id, ${polygonsIn("ST_Force2D(geometry::GEOMETRY)")} AS shape
    FROM ${numbered(table)}) WHERE ST_Area(shape) > 0`;
}
