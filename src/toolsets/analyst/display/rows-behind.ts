import { Problem } from "../../../base/problem.ts";
import type { Engine } from "../../../duckdb/engine.ts";
import { checkReads } from "../../../duckdb/guard.ts";
import { node, nodes, parseSql, type SqlNode } from "../../../duckdb/parse.ts";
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
const ROOT = "$.statements[0].node";
const MAX_BRANCHES = 20;

/** The layer, and the statement's parts that read it. */
interface Tracing {
  /** As the SQL names it. */
  layer: string;
  sql: string;
  branches: Branch[];
  columns: Column[];
  tables: { name: string; file: string }[];
}

/** One SELECT of a statement: all of it, or a side of a UNION. `path` finds it in the tree. */
interface Branch {
  path: string;
  tree: SqlNode;
}

type Services = Pick<ToolServices, "engine" | "catalog">;

/**
 * The rows of a layer that each row of a query's result was made from. The query is run again with
 * row numbers carried along, so its filters and joins count. Null where it cannot carry them.
 */
export async function rowsBehind(
  services: Services,
  values: ThreadValues,
  result: Value,
  signal: AbortSignal,
): Promise<RowsBehind | null> {
  const { arguments: given, inputs } = result.origin;
  if (typeof given.sql !== "string" || result.kind !== "table" || !result.table) return null;
  const sql = given.sql.replaceAll(HANDLE_PREFIX, "");
  const read = await Promise.all(inputs.map((name) => values.get(name)));
  const parsed = await unlessRefused(async () => {
    const tree = await parseSql(services.engine, sql);
    return { tree, named: checkReads(tree).tables };
  });
  const all = parsed ? branchesOf(parsed.tree, ROOT) : [];
  if (!parsed || all.length > MAX_BRANCHES) return null;
  const nameInSql = ({ name }: Value) =>
    parsed.named.find((table) => table === aliasOf(name)) ?? name;
  const sizeOf = ({ table }: Value) => table?.rows ?? 0;
  // Of parishes joined to shops, a bar stands for the parish.
  const layers = read
    .filter((value) => value.kind === "layer" && sizeOf(value) <= MAX_DRAWN_ROWS)
    .sort((a, b) => sizeOf(a) - sizeOf(b));
  const lend = async (value: Value, name = nameInSql(value)) => ({
    name,
    file: await values.file(value),
  });

  const groups = new Map<string, RowsBehind["groups"][number]>();
  for (const value of layers) {
    const layer = nameInSql(value);
    const tables = await Promise.all([
      lend(value, "plumbline_layer"),
      lend(result, "plumbline_result"),
      ...read.filter((other) => other !== value && other.table).map((other) => lend(other)),
    ]);
    const branches = all.filter(({ tree }) => reads(tree, parsed.tree, layer));
    const { columns } = result.table;
    const found = await trace(services, { layer, sql, branches, columns, tables }, signal);
    for (const group of found) {
      if (!groups.has(`${group.rows}`))
        groups.set(`${group.rows}`, { ...group, layer: value.name });
    }
  }
  return groups.size > 0 ? { groups: [...groups.values()] } : null;
}

function branchesOf(tree: SqlNode, path: string): Branch[] {
  if (tree.setop_type !== "UNION") return [{ path, tree }];
  return ["left", "right"].flatMap((side) => branchesOf(node(tree[side]), `${path}.${side}`));
}

/** Whether a branch names the layer, or a WITH clause that may. */
function reads(branch: SqlNode, { cte_map }: SqlNode, layer: string): boolean {
  const hasWith = nodes(node(cte_map).map).length > 0;
  return hasWith || checkReads(branch).tables.includes(layer);
}

/** Nothing, unless every branch can name its rows: a part of them must not pass for all. */
async function trace({ engine, catalog }: Services, tracing: Tracing, signal: AbortSignal) {
  const { sql, branches, tables } = tracing;
  const groups = new Map<string, { rows: number[]; behind: number[] }>();
  for (const branch of branches) {
    const attempt = (extra: string) =>
      unlessRefused(async () => {
        const again = matching(tracing, await alsoSelecting(engine, sql, branch, extra));
        const limits = { maxRows: MAX_DRAWN_ROWS, seconds: MAX_SECONDS, signal };
        return (await catalog.sandbox.rows({ sql: again, tables, ...limits })).rows;
      });
    // The first is for a branch that groups its rows, and the second for one that does not.
    const found = (await attempt(`list(${ROW})`)) ?? (await attempt(`[${ROW}]`));
    if (!found) return [];
    for (const row of found) {
      const rows = numbersIn(row.rows).sort((a, b) => a - b);
      const earlier = groups.get(`${rows}`)?.behind ?? [];
      groups.set(`${rows}`, { rows, behind: [...new Set([...earlier, ...numbersIn(row.behind)])] });
    }
  }
  return [...groups.values()];
}

const unlessRefused = <Result>(work: () => Promise<Result>) =>
  work().catch((error) => (error instanceof Problem ? undefined : Promise.reject(error)));

const numbersIn = (list: unknown): number[] =>
  Array.isArray(list) ? list.filter(Number.isInteger) : [];

/**
 * A branch as a statement of its own. A DISTINCT one gives every row, with no limit, as those that
 * are alike are paired up later. Patched inside DuckDB, since JavaScript would round large numbers.
 */
async function alsoSelecting(engine: Engine, sql: string, { path, tree }: Branch, extra: string) {
  const isDistinct = nodes(tree.modifiers).some(
    ({ type, distinct_on_targets: on }) => type === "DISTINCT_MODIFIER" && nodes(on).length === 0,
  );
  const [row] = await engine.rows<{ sql: string }>(
    `SELECT json_deserialize_sql(json_object('error', false, 'statements', [json_object('node',
       json_merge_patch(own, json_object(
         'select_list', list_append(own->'$.select_list[*]', added),
         'modifiers', ${isDistinct ? "json_array()" : "own->'$.modifiers'"},
         'cte_map', whole->'${ROOT}.cte_map')))])) AS sql
     FROM (SELECT json_serialize_sql($sql::VARCHAR) AS whole, whole->'${path}' AS own,
       json_serialize_sql($extra::VARCHAR)->'${ROOT}.select_list[0]' AS added)
     WHERE (own->>'type') = 'SELECT_NODE'`,
    { parameters: { sql, extra: `SELECT ${extra} AS ${BEHIND}` } },
  );
  if (row) return row.sql;
  throw new Problem("invalid_query", "The statement merges rows that cannot be told apart.");
}

/** Pairs the stored rows with those of the second run that have the same cells. */
function matching({ layer, columns }: Tracing, again: string): string {
  const names = columns.map((_, at) => `c${at}`);
  // Sums of fractions differ in their last digits from run to run.
  const cells = columns.map(
    ({ type }, at) => `c${at}::${type === "DOUBLE" ? "FLOAT" : "VARCHAR"} AS k${at}`,
  );
  const same = columns.map((_, at) => `stored.k${at} IS NOT DISTINCT FROM again.k${at}`);
  const numbered = (table: string) =>
    `(SELECT *, row_number() OVER () - 1 AS ${ROW} FROM ${table})`;
  // By position, as a UNION pairs columns. The empty table gives them their stored types.
  const typed = `(SELECT *, []::BIGINT[] FROM plumbline_result LIMIT 0) UNION ALL
    SELECT COLUMNS(name -> name <> '${ROW}') FROM (${again})`;
  return `WITH ${identifier(layer)} AS ${numbered("plumbline_layer")}
    SELECT rows, behind
    FROM (SELECT ${cells}, list(${ROW}) AS rows FROM ${numbered("plumbline_result")} t(${names}) GROUP BY ALL) stored
    JOIN (SELECT ${cells}, list_distinct(flatten(list(${BEHIND}))) AS behind
      FROM (${typed}) t(${names}, ${BEHIND}) GROUP BY ALL) again ON ${same.join(" AND ")}`;
}
