import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import { checkReads } from "../../../duckdb/guard.ts";
import { describeTable } from "../../../duckdb/parquet.ts";
import { invalidQuery, parseSql } from "../../../duckdb/parse.ts";
import { copyToParquet, readParquet } from "../../../duckdb/sql.ts";
import type { StoredTable } from "../../../duckdb/stored-table.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Bbox, Value } from "../../../wire/values.ts";
import { describeSource, type Opened, openTable, withoutHandles } from "./tables.ts";

export function namesOverture({ sql }: Record<string, unknown>): boolean {
  return /overture_/i.test(String(sql));
}

/** Time for an area to be fetched, on top of the query's own deadline. */
export const FETCH_SECONDS = 240;

const IN_DEGREES = {
  st_distance: "distance_m",
  st_dwithin: "within_m",
  st_area: "area_m2",
  st_length: "length_m",
  st_perimeter: "length_m",
  st_buffer: "buffer_m",
};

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
  const { tables, functions } = checkReads(await parseSql(engine, sql));
  const opened: Opened[] = [];
  for (const name of tables)
    opened.push(await openTable(name, catalog.sources, given.area, context));

  const notes = degreeNotes(functions);
  for (const doubt of await perimeterDoubts(tables, functions, context)) {
    notes.push(doubt);
    context.doubt(doubt);
  }
  if (given.area && !catalog.sources.some(({ name, area }) => area && tables.includes(name))) {
    notes.push("area was not applied: it limits only overture_ tables. Join with it to filter.");
  }
  const cap = config.MAX_QUERY_ROWS;
  let output = await scratch("parquet");
  const rows = await catalog.sandbox
    .run({ sql, tables: opened.map(({ table }) => table), output, maxRows: cap + 1, signal })
    .catch((error) => Promise.reject(withColumns(error, opened)));
  if (rows > cap) {
    const kept = `FROM ${readParquet(output)} LIMIT ${cap}`;
    output = await scratch("parquet");
    await engine.run(copyToParquet(kept, output), { signal });
    notes.push(`Incomplete: only the first ${count(cap, "row")} were kept (MAX_QUERY_ROWS).`);
  }
  const { file, facts } = await describeTable(output, context);
  if (facts.bbox) checkDegrees(facts.bbox);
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

function degreeNotes(functions: Set<string>): string[] {
  if (functions.has("st_transform")) return [];
  return Object.entries(IN_DEGREES)
    .filter(([name]) => functions.has(name))
    .map(([name, macro]) => `${name} works in degrees here, not metres. Use ${macro} for metres.`);
}

/** The length of a layer's paths should not quietly take in the edge of its lawn. */
async function perimeterDoubts(
  tables: string[],
  functions: Set<string>,
  { thread }: ToolContext,
): Promise<string[]> {
  const tellsApart = functions.has("st_dimension") || functions.has("st_geometrytype");
  if (!functions.has("length_m") || tellsApart) return [];
  const values = await Promise.all(tables.map((name) => thread.values.find(name)));
  return values.flatMap((value) => {
    const types = value?.table?.geometryTypes?.join() ?? "";
    return types.includes("Line") && types.includes("Polygon")
      ? `${value?.name} has polygons among its lines, and length_m adds in a polygon's perimeter. For lines alone, filter by ST_Dimension(geometry) = 1.`
      : [];
  });
}

function checkDegrees([west, south, east, north]: Bbox): void {
  if (Math.max(-south, north) <= 90.01 && Math.max(-west, east) <= 540) return;
  throw invalidQuery(
    `The geometry is not in longitude and latitude: it spans ${[west, south, east, north].map(Math.round).join(", ")}.`,
    "ST_Point takes longitude first. Buffer with buffer_m, and transform projected shapes back to 'EPSG:4326'.",
  );
}
