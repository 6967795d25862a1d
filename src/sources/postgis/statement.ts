import { invalidQuery } from "../../duckdb/parse.ts";
import { ROW } from "../../duckdb/stored-table.ts";
import type { Area } from "../overture/area.ts";
import { areaFilter } from "./area.ts";
import type { Ask } from "./connection.ts";
import { type Output, readCondition, readOrder, readOutputs } from "./expressions.ts";
import { type RemoteTable, viewOf } from "./table.ts";

/** What to work out in the database. The texts are PostgreSQL's expressions, and run as written. */
export interface RowsRequest {
  columns?: string[];
  where?: string;
  area?: Area;
  /** An answer for each of the area's rows, whose place in it is the result's column `ROW`. */
  perArea?: boolean;
  groupBy?: string[];
  aggregates?: string[];
  orderBy?: string[];
  /** The first so many by `orderBy`, and any that tie with the last. */
  top?: number;
}

export interface Statement {
  sql: string;
  parameters: string[];
  /** The result's columns. PostgreSQL would cut a long name short. */
  names: string[];
}

export async function statementFor(
  ask: Ask,
  table: RemoteTable,
  request: RowsRequest,
): Promise<Statement> {
  const { where, area, perArea, orderBy = [], top } = request;
  if (top && orderBy.length === 0)
    throw invalidQuery("top needs order_by, to say which come first.");
  const { groups, outputs } = await outputsFor(table, request);
  const names = outputs.map(({ name }) => name);
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice) throw invalidQuery(`Two columns would be called ${twice}. Name them with AS.`);

  const ranked = {
    ...table,
    columns: [...table.columns, ...names.map((name) => ({ name, type: "" }))],
  };
  const keys = await Promise.all(orderBy.map((key) => readOrder(key, ranked)));
  const places = groups.map((_, index) => index + 1);
  const order = keys.length > 0 ? keys : places;
  const condition = where && (await readCondition(where, table));
  const filter = area && (await areaFilter(ask, table, area, { apart: perArea }));
  const inArea = filter && `WHERE ${filter.meets(perArea ? "plumbline_shape" : "$1::geometry")}`;
  const select = [
    `SELECT ${outputs.map(({ sql }) => sql).join(", ")} FROM ${viewOf(table, inArea)}`,
    condition && `WHERE ${condition}`,
    places.length > 0 && `GROUP BY ${places.join(", ")}`,
    order.length > 0 && `ORDER BY ${order.join(", ")}`,
    top && `FETCH FIRST ${top} ROWS WITH TIES`,
  ]
    .filter(Boolean)
    .join("\n");
  const parameters = filter ? [filter.parameter] : [];
  if (!perArea) return { sql: select, parameters, names };
  const sql = `SELECT ${ROW} - 1, found.*
    FROM unnest($1::geometry[]) WITH ORDINALITY AS plumbline_area(plumbline_shape, ${ROW}), LATERAL (${select}) AS found`;
  return { sql, parameters, names: [ROW, ...names] };
}

async function outputsFor(
  table: RemoteTable,
  { columns = [], groupBy = [], aggregates = [], perArea }: RowsRequest,
): Promise<{ groups: Output[]; outputs: Output[] }> {
  if (groupBy.length === 0 && aggregates.length === 0 && !perArea)
    return { groups: [], outputs: await readOutputs(columns.length > 0 ? columns : ["*"], table) };
  const groups = await readOutputs(groupBy, table);
  const figures = await readOutputs(aggregates.length > 0 ? aggregates : ["count(*)"], table);
  const outputs = [...groups, ...figures];
  const stray = (await readOutputs(columns, table)).find(({ name }) =>
    outputs.every((output) => output.name !== name),
  );
  if (!stray) return { groups, outputs };
  throw invalidQuery(
    `A summary has no place for the column ${stray.name}. Put it in group_by, or leave columns out.`,
  );
}
