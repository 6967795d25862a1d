import type { A_Expr, ColumnRef, FuncCall, Node } from "libpg-query";
import { isRecord } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { cut, nearest } from "../../base/text.ts";
import { invalidQuery } from "../../duckdb/parse.ts";
import { identifier } from "../../duckdb/sql.ts";
import { FUNCTIONS, MEASURES, TYPE_KEEPING_FUNCTIONS, WHOLE_FUNCTIONS } from "./functions.ts";

/** What an expression may name. */
export interface Scope {
  name: string;
  columns: { name: string; type: string }[];
}

/** The kinds of node that an expression may hold. A subquery, for one, is not among them. */
const KINDS = new Set(
  `A_ArrayExpr A_Const A_Expr A_Indices A_Indirection BoolExpr BooleanTest CaseExpr CaseWhen CoalesceExpr
   CollateClause ColumnRef FuncCall List MinMaxExpr NullTest RowExpr SortBy SQLValueFunction String
   TypeCast`.split(/\s+/),
);
const WHOLE_TYPE = /^int[248]$/;
const DISTANCE_OPERATOR = /^(<->|<#>|<<->>)$/;

/**
 * Refuses an expression that could do anything but work on the row, or that would give a number
 * which only looks right.
 */
export function checkExpression(expression: Node, scope: Scope): { readsData: boolean } {
  let readsData = false;
  for (const node of nodesIn(expression)) {
    const [kind = ""] = Object.keys(node);
    // `(x).f` is another way to call `f(x)`.
    const isField = "A_Indirection" in node && wordsOf(node.A_Indirection.indirection).length > 0;
    const isSession =
      "SQLValueFunction" in node && !/DATE|TIME/.test(`${node.SQLValueFunction.op}`);
    const isCatalog = "TypeCast" in node && /^reg/.test(plainName(node.TypeCast.typeName?.names));
    if (!KINDS.has(kind) || isField || isSession || isCatalog) {
      throw invalidQuery(
        `An expression can only work on the rows of ${scope.name}: no subquery, and no other table.`,
        "Fetch the rows first, then join them with query.",
      );
    }
    if ("ColumnRef" in node) columnOf(node.ColumnRef, scope);
    if ("FuncCall" in node) checkCall(node.FuncCall);
    if ("A_Expr" in node) checkOperator(node.A_Expr, scope);
    readsData ||= "ColumnRef" in node || ("FuncCall" in node && !!node.FuncCall.agg_star);
  }
  return { readsData };
}

/** `sum_height` for `sum(height)`, where PostgreSQL would call every sum `sum`. */
export function nameOf(expression: Node): string {
  const words = nodesIn(expression).flatMap((node) => {
    if ("FuncCall" in node) return wordsOf(node.FuncCall.funcname).slice(-1);
    return "ColumnRef" in node ? wordsOf(node.ColumnRef.fields).slice(-1) : [];
  });
  return [...new Set(words)].slice(0, 3).join("_");
}

/** In the parser's tree, a node is an object whose one key is its kind, with a capital. */
function nodesIn(tree: unknown): Node[] {
  if (Array.isArray(tree)) return tree.flatMap(nodesIn);
  if (!isRecord(tree)) return [];
  const own = /^[A-Z]/.test(Object.keys(tree)[0] ?? "") ? [tree as Node] : [];
  return [...own, ...nodesIn(Object.values(tree))];
}

function wordsOf(nodes: Node[] = []): string[] {
  return nodes.flatMap((node) => ("String" in node ? (node.String.sval ?? "") : []));
}

/** The parser puts `pg_catalog` before what SQL has a syntax for, such as EXTRACT. */
function plainName(nodes: Node[] | undefined): string {
  return wordsOf(nodes)
    .join(".")
    .replace(/^pg_catalog\./, "");
}

function columnOf({ fields = [] }: ColumnRef, { name, columns }: Scope): Scope["columns"][number] {
  const words = wordsOf(fields);
  const wanted = (words[0] === name && fields.length === 2 ? words.slice(1) : words).join(".");
  const isPlain = fields.length === (words[0] === wanted ? 1 : 2);
  const found = isPlain && columns.find((column) => column.name === wanted);
  if (found) return found;
  const names = columns.map((column) => column.name);
  const listed = [...new Set([...nearest(wanted, names), ...names])].map((each) =>
    /^[a-z_][a-z\d_]*$/.test(each) ? each : identifier(each),
  );
  throw new Problem(
    "unknown_column",
    `${name} has no column ${JSON.stringify(cut(wanted || "*", 80))}. It has: ${cut(listed.join(", "), 900)}.`,
    { fixHint: "Text goes in single quotes, and a name with capitals in double ones." },
  );
}

function checkCall({ funcname, args = [] }: FuncCall): void {
  const name = plainName(funcname);
  if (!FUNCTIONS.has(name)) {
    throw invalidQuery(
      `${cut(name, 80)}() is not among the functions that can run in the database.`,
      "A median is percentile_cont(0.5) WITHIN GROUP (ORDER BY x), and square metres are ST_Area(geometry::geography). Or fetch the rows, then use query.",
    );
  }
  if (MEASURES.has(name) && !args.some(isGeography)) throw inDegrees(`${name}()`);
}

function checkOperator({ name, lexpr, rexpr }: A_Expr, scope: Scope): void {
  const operator = plainName(name);
  if (DISTANCE_OPERATOR.test(operator) && ![lexpr, rexpr].some(isGeography))
    throw inDegrees(operator);
  if (operator === "/" && isWhole(lexpr, scope) && isWhole(rexpr, scope)) {
    throw invalidQuery(
      "Between whole numbers, PostgreSQL's / drops the remainder: 2 / 3 is 0.",
      "Write a::numeric / b, or div(a, b) to drop it on purpose.",
    );
  }
}

function inDegrees(what: string): Problem {
  return invalidQuery(`${what} would measure in degrees.`, "For metres, pass geometry::geography.");
}

function isGeography(node: Node | undefined): boolean {
  if (!node) return false;
  if ("TypeCast" in node) return plainName(node.TypeCast.typeName?.names) === "geography";
  return "FuncCall" in node && plainName(node.FuncCall.funcname) === "st_buffer";
}

/** Whether PostgreSQL would type it as an integer. NULL takes the type of what is beside it. */
function isWhole(node: Node | undefined, scope: Scope): boolean {
  const all = (nodes: (Node | undefined)[] = []) => nodes.every((each) => isWhole(each, scope));
  if (!node) return true;
  if ("A_Const" in node) return !/[.e]/i.test(node.A_Const.fval?.fval ?? "");
  // One date less another is a number of days.
  if ("ColumnRef" in node)
    return /^(int[248]|_int[248]|date)$/.test(columnOf(node.ColumnRef, scope).type);
  if ("SQLValueFunction" in node) return node.SQLValueFunction.op === "SVFOP_CURRENT_DATE";
  if ("TypeCast" in node) {
    const type = plainName(node.TypeCast.typeName?.names);
    return WHOLE_TYPE.test(type) || type === "date";
  }
  if ("A_Indirection" in node) return all([node.A_Indirection.arg]);
  if ("A_Expr" in node) return all([node.A_Expr.lexpr, node.A_Expr.rexpr]);
  if ("CoalesceExpr" in node) return all(node.CoalesceExpr.args);
  if ("MinMaxExpr" in node) return all(node.MinMaxExpr.args);
  if ("CaseExpr" in node) return all([...(node.CaseExpr.args ?? []), node.CaseExpr.defresult]);
  if ("CaseWhen" in node) return all([node.CaseWhen.result]);
  if ("SortBy" in node) return all([node.SortBy.node]);
  if (!("FuncCall" in node)) return false;
  const { funcname, args, agg_order, agg_within_group } = node.FuncCall;
  const name = plainName(funcname);
  return (
    WHOLE_FUNCTIONS.has(name) ||
    (TYPE_KEEPING_FUNCTIONS.has(name) && all(agg_within_group ? agg_order : args))
  );
}
