import { Problem } from "../base/problem.ts";
import { count } from "../base/text.ts";
import { checkReads, inDegrees } from "../duckdb/guard.ts";
import { parseSql, type SqlNode } from "../duckdb/parse.ts";
import { typeOf } from "../duckdb/stored-table.ts";
import { MARGIN_LEVEL, measuresOf } from "../sources/statistics/measures.ts";
import { checkSums } from "../sources/statistics/sums.ts";
import { HANDLE_PREFIX, type Value } from "../wire/values.ts";
import { TYPED, type Use, usesOf } from "./facts.ts";
import type { Result } from "./judge.ts";
import { pinTables } from "./pin.ts";
import type { CitedTable, CitedTables } from "./tables.ts";
import { relationOf } from "./written.ts";

export const MAX_CITATION_SECONDS = 5;

export interface Query {
  sql: string;
  tree: SqlNode;
  tables: CitedTable[];
}

export type Ran = Query & Result & { doubts: string[] };

/** A citation's query as a whole statement. */
export function statementOf(query: string): string {
  const named = query.replaceAll(HANDLE_PREFIX, "");
  return /^(select|with|from)\b/i.test(named) ? named : `SELECT ${named}`;
}

/** Refuses what `query` would, and any table that is not stored or built in. */
export async function openQuery(sql: string, known: CitedTables): Promise<Query> {
  const tree = await parseSql(known.job.engine, sql);
  const reads = checkReads(tree);
  const degrees = inDegrees(reads);
  if (degrees) throw degrees;
  const tables = await Promise.all(reads.tables.map((name) => known.open(name)));
  const copies = reads.tables.map((name, at) => [name, tables[at]?.name ?? name] as const);
  const pinned = new Map(copies.filter(([name, copy]) => name !== copy));
  if (pinned.size === 0) return { sql, tree, tables };
  const lasting = pinTables(sql, tree, pinned);
  const byName = new Map(tables.map((table) => [table.name, table]));
  return {
    sql: lasting,
    tree: await parseSql(known.job.engine, lasting),
    tables: [...byName.values()],
  };
}

export function runBoxed(
  { sql, tables }: Omit<Query, "tree">,
  maxRows: number,
  { job }: CitedTables,
) {
  const lent = tables.map(({ name, file }) => ({ name, file }));
  const limits = { maxRows, seconds: MAX_CITATION_SECONDS, signal: job.signal };
  return job.services.catalog.sandbox.rows({ sql, tables: lent, ...limits });
}

/** The one value that a citation's query gives, and where that comes from. */
export async function runCitation(sql: string, known: CitedTables): Promise<Ran> {
  const query = await openQuery(sql, known);
  const stored = query.tables.flatMap(({ lineage }) => lineage[0] ?? []);
  const doubts = await checkSums(query.tree, stored, known.job);
  const { columns, rows } = await runBoxed(query, 2, known);
  const [column] = columns;
  const value = column && rows[0]?.[column.name];
  if (columns.length > 1 || rows.length > 1) {
    const found = rows.length > 1 ? "several rows" : count(columns.length, "column");
    throw new Problem("several_values", `The query gives ${found}, not one value.`);
  }
  if (!column || value == null) throw new Problem("no_value", "The query gives no value.");
  if (typeof value === "object" || typeOf(column) === "shape")
    throw new Problem("several_values", `The query gives a ${column.type}, not one value.`);

  const relation = relationOf(query.tree, (name) => {
    const table = query.tables.find((each) => each.name === name);
    return table?.relation ?? { columns: [], rest: TYPED, hasData: false, uses: [] };
  });
  const fact = (relation.columns.length === 1 ? relation.columns[0] : relation.rest) ?? TYPED;
  const uses = usesOf([fact, relation]);
  const levels = await levelsOf(uses, stored, known);
  return { ...query, value, column, doubts, fact: { ...fact, uses: [...uses, ...levels] } };
}

/** A published margin rests on its level, as on a constant of the query's own. */
async function levelsOf(uses: Use[], stored: Value[], { job }: CitedTables): Promise<Use[]> {
  const measureOf = await measuresOf(stored, job);
  const read = uses.flatMap(({ as, place }) =>
    as === "column" && place ? measureOf(place.column) : [],
  );
  const hasMargin = read.some(({ measure, isPublished }) => isPublished && measure === "margin");
  return hasMargin ? [{ as: "level", value: MARGIN_LEVEL }] : [];
}
