import { Problem } from "../../../base/problem.ts";
import type { Engine } from "../../../duckdb/engine.ts";
import { checkReads } from "../../../duckdb/guard.ts";
import { parseSql } from "../../../duckdb/parse.ts";
import { identifier } from "../../../duckdb/sql.ts";
import { ROW } from "../../../duckdb/stored-table.ts";
import { MAX_DRAWN_ROWS } from "../../../map/tiles.ts";
import { aliasOf } from "../../../state/library-names.ts";
import type { ThreadValues } from "../../../state/values.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { RowsBehind } from "../../../wire/rows.ts";
import { type Column, HANDLE_PREFIX, type Value } from "../../../wire/values.ts";

const MAX_SECONDS = 10;
const BEHIND = "plumbline_behind";
/** What a statement must also select to name its rows: if it groups them, and if it does not. */
const EXTRAS = [`list(${ROW})`, `[${ROW}]`];

/**
 * The rows of a layer that each row of a query's result was made from. The query is run again with
 * row numbers carried along, so its filters and joins count. Null where it cannot carry them.
 */
export async function rowsBehind(
  { engine, catalog }: Pick<ToolServices, "engine" | "catalog">,
  values: ThreadValues,
  result: Value,
  signal: AbortSignal,
): Promise<RowsBehind | null> {
  const { arguments: given, inputs } = result.origin;
  if (typeof given.sql !== "string" || result.kind !== "table" || !result.table) return null;
  const sql = given.sql.replaceAll(HANDLE_PREFIX, "");
  const read = await Promise.all(inputs.map((name) => values.get(name)));
  const named = await parseSql(engine, sql)
    .then((tree) => checkReads(tree).tables)
    .catch((error) => (error instanceof Problem ? undefined : Promise.reject(error)));
  if (!named) return null;
  const nameInSql = ({ name }: Value) => named.find((table) => table === aliasOf(name)) ?? name;
  const sizeOf = ({ table }: Value) => table?.rows ?? 0;
  // Of parishes joined to shops, a bar stands for the parish.
  const layers = read
    .filter((value) => value.kind === "layer" && sizeOf(value) <= MAX_DRAWN_ROWS)
    .sort((a, b) => sizeOf(a) - sizeOf(b));
  const lend = async (value: Value, name = nameInSql(value)) => ({
    name,
    file: await values.file(value),
  });

  for (const layer of layers) {
    const others = read.filter((other) => other !== layer && other.table);
    const tables = await Promise.all([
      lend(layer, "plumbline_layer"),
      lend(result, "plumbline_result"),
      ...others.map((other) => lend(other)),
    ]);
    for (const extra of EXTRAS) {
      try {
        const matched = matching(
          nameInSql(layer),
          result.table.columns,
          await alsoSelecting(engine, sql, extra),
        );
        const limits = { maxRows: MAX_DRAWN_ROWS, seconds: MAX_SECONDS, signal };
        const { rows } = await catalog.sandbox.rows({ sql: matched, tables, ...limits });
        const groups = rows.map(({ rows, behind }) => ({
          rows: numbersIn(rows),
          behind: numbersIn(behind),
        }));
        if (groups.length > 0) return { layer: layer.name, groups };
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
      }
    }
  }
  return null;
}

const numbersIn = (list: unknown) => (Array.isArray(list) ? list.filter(Number.isInteger) : []);

/** Patched as JSON inside DuckDB, since JavaScript would round large numbers. */
async function alsoSelecting(engine: Engine, sql: string, extra: string): Promise<string> {
  const [row] = await engine.rows<{ sql: string }>(
    `SELECT json_deserialize_sql(json_object('error', false, 'statements', [json_object('node',
       json_merge_patch(own, json_object('select_list', list_append(own->'$.select_list[*]', added))))])) AS sql
     FROM (SELECT json_serialize_sql($sql::VARCHAR)->'$.statements[0].node' AS own,
       json_serialize_sql($extra::VARCHAR)->'$.statements[0].node.select_list[0]' AS added)
     WHERE (own->>'type') = 'SELECT_NODE' AND NOT list_contains(own->>'$.modifiers[*].type', 'DISTINCT_MODIFIER')`,
    { parameters: { sql, extra: `SELECT ${extra} AS ${BEHIND}` } },
  );
  if (row) return row.sql;
  throw new Problem("invalid_query", "The statement merges rows that cannot be told apart.");
}

/** Pairs the stored rows with those of the second run that have the same cells. */
function matching(layer: string, columns: Column[], again: string): string {
  // Sums of fractions differ in their last digits from run to run.
  const cells = columns.map(
    ({ name, type }, at) => `${identifier(name)}${type === "DOUBLE" ? "::FLOAT" : ""} AS c${at}`,
  );
  const same = columns.map((_, at) => `stored.c${at} IS NOT DISTINCT FROM again.c${at}`);
  const numbered = (table: string) =>
    `(SELECT *, row_number() OVER () - 1 AS ${ROW} FROM ${table})`;
  return `WITH ${identifier(layer)} AS ${numbered("plumbline_layer")}
    SELECT rows, behind
    FROM (SELECT ${cells}, list(${ROW}) AS rows FROM ${numbered("plumbline_result")} GROUP BY ALL) stored
    JOIN (SELECT ${cells}, list_distinct(flatten(list(${BEHIND}))) AS behind FROM (${again}) GROUP BY ALL) again
      ON ${same.join(" AND ")}`;
}
