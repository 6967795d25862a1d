import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import { checkReads, inDegrees } from "../../../duckdb/guard.ts";
import { describeTable } from "../../../duckdb/parquet.ts";
import { invalidQuery, parseSql } from "../../../duckdb/parse.ts";
import type { StoredTable } from "../../../duckdb/stored-table.ts";
import { checkSums } from "../../../sources/statistics/sums.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Bbox, Value } from "../../../wire/values.ts";
import { measureDoubts } from "./doubts.ts";
import { describeSource, type Opened, openTable, withoutHandles } from "./tables.ts";

export function namesOverture({ sql }: Record<string, unknown>): boolean {
  return /overture_/i.test(String(sql));
}

/** Time for an area to be fetched, on top of the query's own deadline. */
export const FETCH_SECONDS = 240;

const TO_DEGREES =
  "ST_Point takes longitude first. Buffer with buffer_m, and transform projected shapes back to 'EPSG:4326'.";

export interface QueryResult {
  table: StoredTable;
  /** What a careful reader should know of this result. */
  notes: string[];
  /** The notes, and the year and scale of each source that the SQL named. */
  remarks: string[];
}

/** Runs a model's or a user's SQL into a scratch file, and records what it read. */
export async function runQuery(
  { config, catalog }: ToolServices,
  given: { sql: string; area?: Value },
  context: ToolContext,
): Promise<QueryResult> {
  const { engine, scratch, signal } = context;
  const isBareName = /^\s*\w+\s*$/.test(given.sql);
  const sql = await withoutHandles(isBareName ? `FROM ${given.sql}` : given.sql, context);
  const tree = await parseSql(engine, sql);
  const reads = checkReads(tree);
  const { tables } = reads;
  const degrees = inDegrees(reads);
  if (degrees && !context.isReplay) throw degrees;
  const opened: Opened[] = [];
  for (const name of tables)
    opened.push(await openTable(name, catalog.sources, given.area, context));

  const notes: string[] = [];
  const stored = opened.flatMap(({ value }) => value ?? []);
  const sums = await checkSums(tree, stored, { values: context.thread.values, engine });
  for (const doubt of [...(await measureDoubts(sql, reads, context)), ...sums]) {
    notes.push(doubt);
    context.doubt(doubt);
  }
  if (given.area && !catalog.sources.some(({ name, area }) => area && tables.includes(name))) {
    notes.push("area was not applied: it limits only overture_ tables. Join with it to filter.");
  }
  const cap = config.MAX_QUERY_ROWS;
  const output = await scratch("parquet");
  const rows = await catalog.sandbox
    .run({ sql, tables: opened.map(({ table }) => table), output, maxRows: cap + 1, signal })
    .catch((error) => Promise.reject(withColumns(error, opened)));
  if (rows > cap) {
    throw new Problem(
      "too_large",
      `The result has more than ${count(cap, "row")}, so none were kept.`,
      {
        fixHint: "Filter or aggregate in this same query. MAX_QUERY_ROWS sets the limit.",
      },
    );
  }
  const { file, facts } = await describeTable(output, context);
  if (facts.bbox) checkDegrees(facts.bbox, TO_DEGREES);
  const sources = opened.flatMap(({ source }) => (source ? describeSource(source) : []));
  return { table: { ...facts, file, name: "The result" }, notes, remarks: [...notes, ...sources] };
}

function withColumns(error: unknown, opened: Opened[]): unknown {
  if (!(error instanceof Problem) || !/^Binder Error.*column/i.test(error.message)) return error;
  const listed = opened
    .filter(({ columns }) => columns.length > 0)
    .map(({ table, columns }) => `${table.name}(${cut(columns.join(", "), 300)})`);
  const fixHint = `${cut(listed.join(" "), 900)} Text goes in single quotes.`.trim();
  return new Problem(error.kind, error.message, { fixHint });
}

export function checkDegrees([west, south, east, north]: Bbox, fixHint: string): void {
  if (Math.max(-south, north) <= 90.01 && Math.max(-west, east) <= 540) return;
  throw invalidQuery(
    `The geometry is not in longitude and latitude: it spans ${[west, south, east, north].map(Math.round).join(", ")}.`,
    fixHint,
  );
}
