import { identifier } from "../../duckdb/sql.ts";
import { type Ask, unless } from "./connection.ts";
import { isShape, type RemoteTable, viewOf } from "./table.ts";
import { type Arrived, countUpTo, estimateRows, type Transfer, transfer } from "./transfer.ts";

/** Listing the sources must not wait for a view that takes minutes to give its first row. */
const MAX_SAMPLE_SECONDS = 5;
/** Whole pages are sampled, and fewer rows than this might fall on none. */
const MIN_SPREAD_ROWS = 5000;

export interface Sample {
  /** Each shape is only a point, which says that it is there and weighs nothing. */
  arrived: Arrived;
  /** The table's rows, up to one past `maxCounted`. Undefined if it was too slow to count. */
  counted: number | undefined;
  /** The planner's. */
  estimate: number;
}

export async function sampleOf(
  ask: Ask,
  table: RemoteTable,
  maxCounted: number,
  job: Transfer,
): Promise<Sample> {
  const { maxRows: wanted } = job;
  const names = table.columns.map(({ name }) => name);
  const cells = table.columns.map((column) =>
    isShape(column) ? `ST_Centroid(${identifier(column.name)})` : identifier(column.name),
  );
  const select = (narrowing: string) => ({
    sql: `SELECT ${cells.join(", ")} FROM ${viewOf(table, narrowing)}`,
    parameters: [],
    names,
  });
  const take = (narrowing: string) => transfer(ask, select(narrowing), job);

  const estimate = await estimateRows(ask, select(""));
  // A table is often sorted by place or time, so its first rows are all alike.
  const percent = (100 * wanted) / estimate;
  const isSpread = table.hasPages && percent < 10 && wanted > MIN_SPREAD_ROWS;
  const spread = isSpread ? `TABLESAMPLE SYSTEM (${percent}) REPEATABLE (1)` : "";
  await ask(`SET LOCAL statement_timeout = '${MAX_SAMPLE_SECONDS}s'`);
  const arrived = await unless("timeout", ask, () => take(`${spread} LIMIT ${wanted}`));
  if (!arrived) return { arrived: await take("LIMIT 0"), counted: undefined, estimate };
  const counted = await unless("timeout", ask, () => countUpTo(ask, select(""), maxCounted + 1));
  return { arrived, counted, estimate };
}
