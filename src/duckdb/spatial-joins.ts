import { isRecord } from "../base/json.ts";
import type { SqlNode } from "./parse.ts";

// DuckDB builds a spatial index only for an inner join that compares nothing else between its sides,
// or an outer one on a single ST_ predicate. Otherwise it tries every pair of rows. These rewrites
// of a parse tree give the same rows from a plan that has the index.

export const INDEXED_PREDICATE =
  /\b(within_m|st_(intersects|contains(properly)?|d?within(properly)?|covers|coveredby|touches|crosses|overlaps|equals))\b/i;

/** Gives a new tree. The statement must bind as it is, so that no name in it is ambiguous. */
export function withSpatialIndexes(tree: unknown): unknown {
  if (Array.isArray(tree)) return tree.map(withSpatialIndexes);
  if (!isRecord(tree)) return tree;
  const node: SqlNode = Object.fromEntries(
    Object.entries(tree).map(([key, child]) => [key, withSpatialIndexes(child)]),
  );
  if (node.type === "JOIN") return rewriteJoin(node);
  return node.type === "SELECT_NODE" ? rewriteSelect(withoutAntiJoin(node)) : node;
}

/** `LEFT JOIN b ON near` becomes `LEFT JOIN LATERAL (FROM b WHERE near) b ON true`. */
function rewriteJoin(join: SqlNode): SqlNode {
  const terms = spatialTerms(join.condition);
  if (!terms) return join;
  if (join.join_type === "INNER") return { ...join, condition: allOf(terms.map(hidden)) };
  const isIndexed = terms.length === 1 && !/^within_m$/i.test(String(terms[0]?.function_name));
  const alias = aliasOf(join.right);
  if (join.join_type !== "LEFT" || isIndexed || alias === undefined) return join;
  const near = rewriteSelect(selectAll(join.right, { where_clause: join.condition }));
  return { ...join, right: subquery(near, alias), condition: boolean(true) };
}

/** `ANTI JOIN b ON near` becomes `WHERE NOT EXISTS (FROM b WHERE near)`, and `SEMI` likewise. */
function withoutAntiJoin(select: SqlNode): SqlNode {
  const join = select.from_table as SqlNode;
  const isAnti = join.join_type === "ANTI";
  if (!(isAnti || join.join_type === "SEMI") || !spatialTerms(join.condition)) return select;
  // A sample is taken between FROM and WHERE.
  if (select.sample || join.sample) return select;
  const exists = {
    class: "SUBQUERY",
    type: "SUBQUERY",
    subquery_type: "EXISTS",
    comparison_type: "INVALID",
    subquery: { node: rewriteSelect(selectAll(join.right, { where_clause: join.condition })) },
  };
  const test = isAnti ? { class: "OPERATOR", type: "OPERATOR_NOT", children: [exists] } : exists;
  const where_clause = allOf([...termsOf(select.where_clause), test]);
  return withoutAntiJoin({ ...select, from_table: join.left, where_clause });
}

/**
 * A subquery's link to the outer row is planned beneath any view or subquery that it reads, where
 * the predicate cannot follow. `OFFSET 0` keeps the two together.
 */
function rewriteSelect(select: SqlNode): SqlNode {
  const terms = spatialTerms(select.where_clause);
  if (!terms) return select;
  const where_clause = allOf(terms.map(hidden));
  const alias = aliasOf(select.from_table);
  const named = tablesIn(terms.filter(isPredicate));
  const isCorrelated = [...named].some((table) => table !== alias?.toLowerCase());
  if (alias === undefined || !isCorrelated) return { ...select, where_clause };
  const modifiers = [{ type: "LIMIT_MODIFIER", offset: constant("INTEGER", 0) }];
  const from_table = subquery(selectAll(select.from_table, { modifiers }), alias);
  return { ...select, from_table, where_clause };
}

/** The terms of a condition that has an indexed predicate, unless an equality makes it a hash join. */
function spatialTerms(condition: unknown): SqlNode[] | undefined {
  const terms = termsOf(condition);
  const isKeyed = terms.some((term) => term.type === "COMPARE_EQUAL" && joinsTables(term));
  return terms.some(isPredicate) && !isKeyed ? terms : undefined;
}

/** Inside a CASE, a comparison such as `a.id <> b.id` is not taken for what the join is on. */
function hidden(term: SqlNode): SqlNode {
  if (term.class !== "COMPARISON" || !joinsTables(term)) return term;
  const case_checks = [{ when_expr: term, then_expr: boolean(true) }];
  return { class: "CASE", type: "CASE_EXPR", case_checks, else_expr: boolean(false) };
}

function isPredicate(term: SqlNode): boolean {
  return term.class === "FUNCTION" && INDEXED_PREDICATE.test(String(term.function_name));
}

function joinsTables({ left, right }: SqlNode): boolean {
  return columnsIn(left).length > 0 && columnsIn(right).length > 0;
}

function tablesIn(tree: unknown): Set<string> {
  return new Set(columnsIn(tree).flatMap((names) => names.slice(0, -1).slice(0, 1)));
}

/** Each column that an expression names outside its subqueries, as its parts in lower case. */
function columnsIn(tree: unknown): string[][] {
  if (Array.isArray(tree)) return tree.flatMap(columnsIn);
  if (!isRecord(tree) || tree.class === "SUBQUERY") return [];
  if (tree.class !== "COLUMN_REF") return Object.values(tree).flatMap(columnsIn);
  return [(tree.column_names as string[]).map((name) => name.toLowerCase())];
}

/** What the columns of one table are qualified with. Several joined tables have no such name. */
function aliasOf(table: unknown): string | undefined {
  const { type, alias, table_name, function: call } = table as SqlNode;
  if (type === "SUBQUERY") return String(alias ?? "");
  if (type === "BASE_TABLE") return String(alias || table_name);
  return type === "TABLE_FUNCTION" ? String(alias || (call as SqlNode).function_name) : undefined;
}

function termsOf(condition: unknown): SqlNode[] {
  if (!isRecord(condition)) return [];
  return condition.type === "CONJUNCTION_AND" ? (condition.children as SqlNode[]) : [condition];
}

function allOf(children: SqlNode[]): SqlNode | undefined {
  if (children.length === 1) return children[0];
  return { class: "CONJUNCTION", type: "CONJUNCTION_AND", children };
}

function selectAll(from_table: unknown, clauses: SqlNode): SqlNode {
  const select_list = [{ class: "STAR", type: "STAR", exclude_list: [] }];
  const defaults = { cte_map: { map: [] }, aggregate_handling: "STANDARD_HANDLING" };
  return { type: "SELECT_NODE", select_list, from_table, ...defaults, ...clauses };
}

function subquery(node: SqlNode, alias: string): SqlNode {
  return { type: "SUBQUERY", alias, subquery: { node } };
}

function constant(id: string, value: unknown): SqlNode {
  const typed = { type: { id }, is_null: false, value };
  return { class: "CONSTANT", type: "VALUE_CONSTANT", value: typed };
}

function boolean(value: boolean): SqlNode {
  return constant("BOOLEAN", value);
}
