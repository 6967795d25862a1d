import { Problem } from "../../base/problem.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { identifier } from "../../duckdb/sql.ts";
import type { Ask } from "./connection.ts";
import { isShape, type RemoteTable, viewOf } from "./table.ts";
import { type Arrived, countUpTo, estimateRows, transfer } from "./transfer.ts";

/** Listing the sources must not wait for a view that takes minutes to give its first row. */
const MAX_SAMPLE_SECONDS = 3;
/** Whole pages are sampled, and fewer rows than this might fall on none. */
const MIN_SPREAD_ROWS = 5000;

export interface Sample {
  /** Each shape is only a point, which says that it is there and weighs nothing. */
  arrived: Arrived;
  /** Of the whole table. */
  rows: number;
  isEstimate: boolean;
}

interface Sizes {
  rows: number;
  /** A table with more rows than this is not counted. */
  maxCounted: number;
  maxBytes: number;
}

export async function sampleOf(
  ask: Ask,
  table: RemoteTable,
  { rows: wanted, maxCounted, maxBytes }: Sizes,
  { scratch }: Job,
): Promise<Sample> {
  const names = table.columns.map(({ name }) => name);
  const cells = table.columns.map((column) =>
    isShape(column) ? `ST_Centroid(${identifier(column.name)})` : identifier(column.name),
  );
  const select = (narrowing: string) => ({
    sql: `SELECT ${cells.join(", ")} FROM ${viewOf(table, narrowing)}`,
    parameters: [],
    names,
  });
  const tooLarge = (size: string) =>
    new Problem("too_large", `Even a sample of ${table.name} has ${size}.`);
  const take = (narrowing: string) =>
    transfer(ask, select(narrowing), { scratch, maxRows: wanted, maxBytes, tooLarge });

  const estimate = await estimateRows(ask, select(""));
  await ask("SAVEPOINT sample");
  await ask(`SET LOCAL statement_timeout = '${MAX_SAMPLE_SECONDS}s'`);
  try {
    // A table is often sorted by place or time, so its first rows are all alike.
    const percent = (100 * wanted) / estimate;
    const isSpread = table.hasPages && percent < 10 && wanted > MIN_SPREAD_ROWS;
    const spread = isSpread ? `TABLESAMPLE SYSTEM (${percent}) REPEATABLE (1)` : "";
    const arrived = await take(`${spread} LIMIT ${wanted}`);
    const counted = await countUpTo(ask, select(""), maxCounted + 1);
    const isEstimate = counted > maxCounted;
    return { arrived, rows: isEstimate ? Math.max(counted, estimate) : counted, isEstimate };
  } catch (error) {
    if (!(error instanceof Problem) || error.kind !== "timeout") throw error;
    await ask("ROLLBACK TO sample");
    return { arrived: await take("LIMIT 0"), rows: estimate, isEstimate: true };
  }
}
