import { isRecord } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import { count, cut } from "../base/text.ts";
import type { Engine } from "./engine.ts";
import { literal, QUOTING_HINT } from "./sql.ts";

const MAX_CHARACTERS = 100_000;

/** A node of the tree that DuckDB's `json_serialize_sql` gives. */
export type SqlNode = Record<string, unknown>;

export const node = (item: unknown): SqlNode => (isRecord(item) ? item : {});
export const nodes = (list: unknown): SqlNode[] =>
  Array.isArray(list) ? list.filter(isRecord) : [];
export const names = (list: unknown): string[] =>
  Array.isArray(list) ? list.map((name) => String(name).toLowerCase()) : [];

/** Undefined for NULL, and for anything but a literal. */
export function constantOf(item: SqlNode): number | string | undefined {
  const { type, value } = node(item.class === "CONSTANT" ? item.value : undefined);
  if (typeof value === "string" || value === undefined) return value;
  // Past 64 bits, a number comes in two halves.
  const whole = isRecord(value)
    ? Number(value.upper) * 2 ** 64 + Number(value.lower)
    : Number(value);
  return whole / 10 ** Number(node(node(type).type_info).scale ?? 0);
}

interface Serialized {
  error_type?: string;
  error_message?: string;
  position?: string;
  statements?: { node: SqlNode }[];
}

/** The tree of one SELECT statement; anything else is refused. Nothing is bound or run. */
export async function parseSql(engine: Engine, sql: string): Promise<SqlNode> {
  if (sql.length > MAX_CHARACTERS) {
    throw invalidQuery(
      `SQL may be ${count(MAX_CHARACTERS, "character")} long. Bring long lists in as a file.`,
    );
  }
  if (sql.includes("\0")) throw invalidQuery("The SQL has a NUL character in it. Remove that.");
  const [row] = await engine.rows<{ tree: string }>(
    `SELECT json_serialize_sql(${literal(sql)}) AS tree`,
  );
  const parsed: Serialized = JSON.parse(row?.tree ?? "{}");
  if (parsed.error_type === "parser") {
    const rest = parsed.position ? [...sql].slice(Number(parsed.position)).join("").trim() : "";
    const where = rest && `, at: ${cut(rest, 60)}`;
    throw invalidQuery(
      `The SQL does not parse: ${parsed.error_message}${where}`,
      sql.includes("`") ? QUOTING_HINT : undefined,
    );
  }
  if (!parsed.statements) {
    throw invalidQuery(
      "Only a SELECT can run: nothing can be created, changed or set.",
      "Every result is stored as a new table. A PIVOT must list its values: ON year IN (2020, 2021).",
    );
  }
  const [statement, ...others] = parsed.statements;
  if (!statement || others.length > 0) {
    throw invalidQuery(
      `Send one statement, not ${parsed.statements.length}. Join steps with WITH.`,
    );
  }
  return statement.node;
}

export function invalidQuery(detail: string, fixHint?: string): Problem {
  return new Problem("invalid_query", detail, { fixHint });
}

/** Calls `visit` on every node, with the lower-case names of the WITH tables that it can see. */
export function walkSql(
  tree: unknown,
  visit: (node: SqlNode, withNames: ReadonlySet<string>) => void,
  outerNames: ReadonlySet<string> = new Set(),
): void {
  if (Array.isArray(tree)) for (const item of tree) walkSql(item, visit, outerNames);
  if (!isRecord(tree)) return;
  const { cte_map: withClause, ...children } = tree;
  let names = outerNames;
  const entries = isRecord(withClause) && Array.isArray(withClause.map) ? withClause.map : [];
  for (const { key, value } of entries) {
    walkSql(value, visit, names);
    names = new Set([...names, String(key).toLowerCase()]);
  }
  visit(tree, names);
  for (const [key, child] of Object.entries(children)) {
    const recurs = tree.type === "RECURSIVE_CTE_NODE" && key === "right";
    walkSql(
      child,
      visit,
      recurs ? new Set([...names, String(tree.cte_name).toLowerCase()]) : names,
    );
  }
}
