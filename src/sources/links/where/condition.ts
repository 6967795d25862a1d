import { identifier, literal } from "../../../duckdb/sql.ts";

const DAY_MS = 86_400_000;

/** Each operator, and the one that holds exactly when it does not. */
export const OPPOSITES = {
  "=": "<>",
  "<>": "=",
  "<": ">=",
  ">=": "<",
  ">": "<=",
  "<=": ">",
  IN: "NOT IN",
  "NOT IN": "IN",
  LIKE: "NOT LIKE",
  "NOT LIKE": "LIKE",
  "IS NULL": "IS NOT NULL",
  "IS NOT NULL": "IS NULL",
} as const;

export type Operator = keyof typeof OPPOSITES;
export type FieldType = "text" | "number" | "date" | "boolean";
export type Literal = string | number | boolean;

/** One column against values. */
export interface Test {
  column: string;
  /** Applied to the column first. */
  fold?: "upper" | "lower";
  operator: Operator;
  values: Literal[];
  /** Once it is bound. The values then fit it, and a date is `2024-01-31 13:00:00`, in UTC. */
  type?: FieldType;
}

export interface Group {
  join: "AND" | "OR";
  parts: Condition[];
}

/** It has no NOT, so widening any part of it widens the whole. */
export type Condition = Test | Group;

/** Puts `change(test)` in the place of each test. Undefined stands for "any row". */
export function rewrite(
  condition: Condition | undefined,
  change: (test: Test) => Condition | undefined,
): Condition | undefined {
  if (!condition || !("join" in condition)) return condition && change(condition);
  const changed = condition.parts.map((part) => rewrite(part, change));
  const parts = changed.filter((part) => part !== undefined);
  if (condition.join === "OR" && parts.length < changed.length) return undefined;
  return parts.length > 1 ? { join: condition.join, parts } : parts[0];
}

/** The tests that every row must pass. */
export function requiredTests(condition: Condition | undefined): Test[] {
  if (!condition || !("join" in condition)) return condition ? [condition] : [];
  return condition.join === "AND" ? condition.parts.flatMap(requiredTests) : [];
}

/** A service reads a date in a time zone that it does not state, so it is asked for a day more. */
export function inAnyZone(test: Test): Condition | undefined {
  const { type, operator, values } = test;
  if (type !== "date" || values.length === 0) return test;
  const times = values.map((value) => Date.parse(`${String(value).slice(0, 10)}T00:00:00Z`));
  const bound = (side: Operator, time: number): Test => {
    const day = `${new Date(time).toISOString().slice(0, 10)} 00:00:00`;
    return { ...test, operator: side, values: [day] };
  };
  const from = bound(">=", Math.min(...times) - DAY_MS);
  const to = bound("<", Math.max(...times) + 2 * DAY_MS);
  if (operator === "=" || operator === "IN") return { join: "AND", parts: [from, to] };
  if (operator === ">" || operator === ">=") return from;
  return operator === "<" || operator === "<=" ? to : undefined;
}

/**
 * Whether any service would find the rows that we would. A number that marks no data becomes NULL only
 * here, and each database has its own order of letters.
 */
export function meansTheSame({ type, operator, values }: Test): boolean {
  if (operator === "IS NULL") return type !== undefined && type !== "number";
  const isOrder = type === "text" && /^[<>]=?$/.test(operator);
  return !isOrder || values.every((value) => /^\d+$/.test(String(value)));
}

/** What differs between DuckDB's SQL and a service's. */
export interface Dialect {
  name(column: string): string;
  date(text: string): string;
}

export const DUCKDB: Dialect = { name: identifier, date: (text) => `TIMESTAMP '${text}'` };

export const isPlainName = (column: string): boolean => /^[a-z_]\w*$/i.test(column);

export function toSql(condition: Condition, dialect: Dialect): string {
  if ("join" in condition) {
    const written = (part: Condition) =>
      "join" in part ? `(${toSql(part, dialect)})` : toSql(part, dialect);
    return condition.parts.map(written).join(` ${condition.join} `);
  }
  const { column, fold, operator, values, type } = condition;
  const name = dialect.name(column);
  const list = values.map((value) => {
    if (type === "date") return dialect.date(String(value));
    return type === "number" || type === "boolean" ? String(value) : literal(String(value));
  });
  const right = operator.endsWith("IN") ? [`(${list.join(", ")})`] : list;
  return [fold ? `${fold.toUpperCase()}(${name})` : name, operator, ...right].join(" ");
}

/** Joins conditions that are already written out. */
export function allOf(...given: (string | false | undefined)[]): string | undefined {
  const parts = given.filter((part) => typeof part === "string" && part.trim());
  return parts.length > 1 ? parts.map((part) => `(${part})`).join(" AND ") : parts[0] || undefined;
}
