import type { Node, ResTarget, SelectStmt } from "libpg-query";
import { nestsDeeperThan } from "../../base/json.ts";
import { messageOf } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import { invalidQuery } from "../../duckdb/parse.ts";
import { identifier } from "../../duckdb/sql.ts";
import { checkExpression, nameOf, type Scope } from "./guard.ts";

const MAX_EXPRESSION_CHARACTERS = 20_000;
/** About 200 levels of operators. */
const MAX_TREE_DEPTH = 400;

/** One column of a result. */
export interface Output {
  name: string;
  /** With its name. */
  sql: string;
}

/**
 * Each piece that a caller wrote is read alone, by PostgreSQL's own parser, as the one clause that it
 * is meant for. So its quotes and brackets close, and it cannot reach into the statement around it.
 */
async function parseClause<Clause extends "targetList" | "whereClause" | "sortClause">(
  clause: Clause,
  text: string,
): Promise<NonNullable<SelectStmt[Clause]>> {
  if (text.length > MAX_EXPRESSION_CHARACTERS)
    throw invalidQuery(
      `An expression may be ${count(MAX_EXPRESSION_CHARACTERS, "character")} long.`,
    );
  const { parse } = await import("libpg-query");
  const tooDeep = () => invalidQuery(`${quoted(text)} nests too deeply.`);
  const { stmts = [] } = await parse(`${OPENINGS[clause]}${text}`).catch((error) => {
    if (error instanceof RangeError) throw tooDeep();
    throw invalidQuery(
      `${quoted(text)} does not parse as PostgreSQL: ${cut(messageOf(error), 200)}.`,
    );
  });
  if (nestsDeeperThan(stmts, MAX_TREE_DEPTH)) throw tooDeep();
  const [{ stmt, stmt_len: endsEarly } = {}] = stmts;
  const select = stmt && "SelectStmt" in stmt ? stmt.SelectStmt : {};
  const { op: _op, limitOption: _limit, [clause]: found, ...others } = select;
  if (found && !endsEarly && Object.keys(others).length === 0) return found;
  throw invalidQuery(
    `${quoted(text)} is more than an expression.`,
    "Leave out FROM, DISTINCT, ORDER BY, LIMIT and semicolons. There are group_by, order_by and top.",
  );
}

const OPENINGS = {
  targetList: "SELECT ",
  whereClause: "SELECT WHERE ",
  sortClause: "SELECT ORDER BY ",
};

const quoted = (text: string) => JSON.stringify(cut(text, 120));

/** A comment at its end must not swallow what follows. */
const closed = (text: string) => `${text}\n`;

export async function readCondition(text: string, scope: Scope): Promise<string> {
  const condition = text.replace(/^\s*where\s/i, "");
  checkExpression(await parseClause("whereClause", condition), scope);
  return `(${closed(condition)})`;
}

/** Rows with no value go last, as in DuckDB. PostgreSQL would rank them highest. */
export async function readOrder(text: string, scope: Scope): Promise<string> {
  const named = exactly(text, scope) ?? text;
  const [key, ...others] = await parseClause("sortClause", named);
  if (!key || others.length > 0) throw invalidQuery("Each item of order_by is one expression.");
  checkExpression(key, scope);
  const isOpen = "SortBy" in key && key.SortBy.sortby_nulls === "SORTBY_NULLS_DEFAULT";
  return closed(named) + (isOpen ? "NULLS LAST" : "");
}

/** An item is a column's name, `*`, or expressions with commas between them. */
export async function readOutputs(items: string[], scope: Scope): Promise<Output[]> {
  const outputs: Output[] = [];
  for (const item of items.flatMap((each) => (each.trim() === "*" ? namesIn(scope) : each))) {
    const text = exactly(item, scope) ?? item;
    const targets = (await parseClause("targetList", text)).map(targetOf);
    const [target] = targets;
    if (target && targets.length === 1) outputs.push(outputOf(text, target, scope));
    else outputs.push(...(await readOutputs(split(text, targets), scope)));
  }
  return outputs;
}

const namesIn = ({ columns }: Scope) => columns.map(({ name }) => name);
const targetOf = (node: Node): ResTarget => ("ResTarget" in node ? node.ResTarget : {});

/** A bare name needs no quotes, whatever its letters. */
function exactly(text: string, scope: Scope): string | undefined {
  const names = namesIn(scope);
  const wanted = text.trim();
  const name = names.includes(wanted)
    ? wanted
    : names.find((each) => each.toLowerCase() === wanted.toLowerCase());
  return name && identifier(name);
}

/** The parser's places count bytes. */
function split(text: string, targets: ResTarget[]): string[] {
  const bytes = Buffer.from(OPENINGS.targetList + text);
  return targets.map(({ location }, index) =>
    bytes
      .subarray(location, targets[index + 1]?.location)
      .toString()
      .replace(/,\s*$/, ""),
  );
}

function outputOf(text: string, { name, val }: ResTarget, scope: Scope): Output {
  if (!val || !checkExpression(val, scope).readsData) {
    throw invalidQuery(`${quoted(text)} reads no column, and would pass for data.`);
  }
  if (name) return { name, sql: closed(text) };
  const made = nameOf(val);
  return { name: made, sql: `${closed(text)}AS ${identifier(made)}` };
}
