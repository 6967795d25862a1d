import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import type { Engine } from "../../../duckdb/engine.ts";
import { constantOf, node, nodes, parseSql, type SqlNode } from "../../../duckdb/parse.ts";
import {
  type Condition,
  type Literal,
  OPPOSITES,
  type Operator,
  rewrite,
  type Test,
} from "./condition.ts";

/** It has to fit in a request. */
const MAX_CHARACTERS = 4000;

/** By DuckDB's name for each. */
const OPERATORS: Record<string, Operator> = {
  COMPARE_EQUAL: "=",
  COMPARE_NOTEQUAL: "<>",
  COMPARE_LESSTHAN: "<",
  COMPARE_LESSTHANOREQUALTO: "<=",
  COMPARE_GREATERTHAN: ">",
  COMPARE_GREATERTHANOREQUALTO: ">=",
  COMPARE_IN: "IN",
  COMPARE_NOT_IN: "NOT IN",
  OPERATOR_IS_NULL: "IS NULL",
  OPERATOR_IS_NOT_NULL: "IS NOT NULL",
  "~~": "LIKE",
  "!~~": "NOT LIKE",
  "~~*": "LIKE",
  "!~~*": "NOT LIKE",
};
const MIRRORED: Partial<Record<Operator, Operator>> = {
  "<": ">",
  "<=": ">=",
  ">": "<",
  ">=": "<=",
};

/** Reads a condition in SQL, as far as every service can be asked it. Undefined if any row meets it. */
export async function parseWhere(engine: Engine, text: string): Promise<Condition | undefined> {
  if (text.length > MAX_CHARACTERS)
    throw invalidWhere(`where may be ${count(MAX_CHARACTERS, "character")} long.`);
  // In a list, where no further clause can follow it.
  const tree = await parseSql(engine, `SELECT [${text.replace(/^\s*where\b/i, "")}\n]`);
  const [list, ...others] = nodes(tree.select_list);
  const [condition, ...more] = nodes(list?.children);
  if (!condition || others.length + more.length > 0 || tree.where_clause) throw unsupported();
  return rewrite(conditionOf(condition, false), (test) => test);
}

export function invalidWhere(detail: string): Problem {
  return new Problem("invalid_where", detail);
}

function unsupported(): Problem {
  return invalidWhere(
    `where compares columns with values, such as "Ward" = 7 AND status IN ('Open', 'New'), by =, <>, <, >, BETWEEN, IN, LIKE, ILIKE or IS NULL. Text takes single quotes. For anything more, query the rows once they are loaded.`,
  );
}

function conditionOf(item: SqlNode, isNegated: boolean): Condition {
  const children = nodes(item.children);
  const group = (isAnd: boolean, parts: Condition[]): Condition => ({
    join: isAnd === isNegated ? "OR" : "AND",
    parts,
  });
  const test = (subject: SqlNode, operator: Operator, values: Literal[]): Test => ({
    ...(subjectOf(subject) ?? fail()),
    operator: isNegated ? OPPOSITES[operator] : operator,
    values,
  });

  if (item.type === "OPERATOR_NOT") return conditionOf(node(children[0]), !isNegated);
  if (item.class === "COLUMN_REF") return test(item, "=", [true]);
  if (item.class === "CONJUNCTION") {
    const parts = children.map((child) => conditionOf(child, isNegated));
    return group(item.type === "CONJUNCTION_AND", parts);
  }
  if (item.class === "BETWEEN") {
    const bound = (operator: Operator, end: unknown) =>
      test(node(item.input), operator, [literalOf(node(end))]);
    return group(true, [bound(">=", item.lower), bound("<=", item.upper)]);
  }

  const name = String(item.function_name ?? item.type);
  const operator = Object.hasOwn(OPERATORS, name) ? OPERATORS[name] : undefined;
  const [left = {}, ...right] = item.left ? [node(item.left), node(item.right)] : children;
  if (!operator) return fail();
  if (subjectOf(left)) {
    const found = test(left, operator, right.map(literalOf));
    if (!name.endsWith("*")) return found;
    return { ...found, fold: "upper", values: found.values.map((v) => String(v).toUpperCase()) };
  }
  const [other = {}] = right;
  if (item.class !== "COMPARISON") return fail();
  if (subjectOf(other)) return test(other, MIRRORED[operator] ?? operator, [literalOf(left)]);
  // ArcGIS has taught people to write 1=1 for every row.
  const isAlways = operator === "=" && !isNegated && literalOf(left) === literalOf(other);
  return isAlways ? group(true, []) : fail();
}

function foldOf({ function_name: name }: SqlNode): Test["fold"] {
  return name === "upper" || name === "lower" ? name : undefined;
}

function subjectOf(item: SqlNode): Pick<Test, "column" | "fold"> | undefined {
  const fold = foldOf(item);
  const { column_names: names } = fold ? node(nodes(item.children)[0]) : item;
  return Array.isArray(names) ? { column: names.join("."), fold } : undefined;
}

function literalOf(item: SqlNode): Literal {
  const fold = foldOf(item);
  if (fold) {
    const text = String(literalOf(node(nodes(item.children)[0])));
    return fold === "upper" ? text.toUpperCase() : text.toLowerCase();
  }
  const type = String(node(item.cast_type).id);
  const value = constantOf(item.class === "CAST" ? node(item.child) : item) ?? fail();
  if (type === "BOOLEAN") return value === "t" || value === "f" ? value === "t" : fail();
  if (item.class === "CAST" && !/^(DATE|TIMESTAMP)/.test(type)) return fail();
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    throw invalidWhere("Put a number of 16 digits or more in single quotes, so that none is lost.");
  return value;
}

function fail(): never {
  throw unsupported();
}
