import { node, walkSql } from "../duckdb/parse.ts";
import { identifier } from "../duckdb/sql.ts";
import { ROW, typeOf } from "../duckdb/stored-table.ts";
import type { CitedRows } from "../wire/claims.ts";
import { titleOf } from "./describe.ts";
import { openQuery, type Query, runBoxed } from "./run.ts";
import type { CitedTable, CitedTables } from "./tables.ts";

export const MAX_SHOWN_ROWS = 1000;
const MAX_NUMBERED_ROWS = 250_000;

/** `SELECT *` over a query's FROM and WHERE. Undefined if it has subqueries, or several parts. */
export async function rowsQuery({ sql, tree }: Query, { job }: CitedTables) {
  let selects = 0;
  walkSql(tree, ({ type }) => (selects += Number(String(type).endsWith("_NODE"))));
  if (selects > 1 || node(tree.from_table).type === "EMPTY") return undefined;
  // Patched as JSON in DuckDB, since JavaScript would round large numbers and untype whole ones.
  const [row] = await job.engine.rows<{ sql: string }>(
    `SELECT json_deserialize_sql(json_object('error', false, 'statements', [json_object('node', json_merge_patch(
       json_serialize_sql('SELECT *')->'$.statements[0].node',
       json_object('from_table', own->'from_table', 'where_clause', own->'where_clause')))])) AS sql
     FROM (SELECT json_serialize_sql($sql::VARCHAR)->'$.statements[0].node' AS own)`,
    { parameters: { sql }, signal: job.signal },
  );
  return row?.sql;
}

export async function citedRows(sql: string, known: CitedTables): Promise<CitedRows> {
  const query = await openQuery(sql, known);
  const whole = (table: CitedTable) => partOf(`FROM ${identifier(table.name)}`, [table], known);
  const chosen = await rowsQuery(query, known);
  // A filter may name an alias of the list that was taken away.
  const part = chosen && (await partOf(chosen, query.tables, known).catch(() => undefined));
  return { parts: part ? [part] : await Promise.all(query.tables.map(whole)) };
}

async function partOf(sql: string, tables: CitedTable[], known: CitedTables) {
  const run = (select: string, maxRows: number, lent = tables) =>
    runBoxed({ sql: select, tables: lent }, maxRows, known);
  const counted = await run(`SELECT count(*) AS total FROM (${sql})`, 1);
  const total = Number(counted.rows[0]?.total);
  const described = await run(`FROM (${sql}) LIMIT 0`, 1);
  const readable = described.columns.filter((column) => typeOf(column) !== "shape");
  const listed = readable.map(({ name }) => identifier(name)).join() || "NULL AS shape";
  const { columns, rows } = await run(`SELECT ${listed} FROM (${sql})`, MAX_SHOWN_ROWS);
  const part = { title: tables.map(titleOf).join(" and "), total, columns, rows };

  const [table] = tables;
  const isOneTable = tables.length === 1 && described.columns.length === table?.columns.length;
  if (!table?.lineage[0]?.table || !isOneTable) return part;
  if (total === table.rows) return { ...part, name: table.name };
  if (total > MAX_NUMBERED_ROWS) return part;
  const numbered = await run(
    `WITH ${identifier(table.name)} AS (SELECT *, row_number() OVER () - 1 AS ${ROW} FROM plumbline_rows)
     SELECT ${ROW} FROM (${sql}) ORDER BY 1`,
    MAX_NUMBERED_ROWS,
    [{ ...table, name: "plumbline_rows" }],
  );
  return { ...part, name: table.name, rowNumbers: numbered.rows.map((row) => Number(row[ROW])) };
}
