import { Problem } from "../base/problem.ts";
import { cleanText, cut } from "../base/text.ts";
import {
  type ChosenRows,
  MAX_SELECTED_ROWS,
  type RowChoice,
  type RowFilter,
  type RowPage,
  type RowRequest,
} from "../wire/rows.ts";
import type { Bbox, Column } from "../wire/values.ts";
import type { Engine } from "./engine.ts";
import { identifier, literal } from "./sql.ts";
import { findColumn, numbered, ROW, type StoredTable, typeOf } from "./stored-table.ts";

/** One page of the rows that pass, in the order asked for. Ties keep their stored order. */
export async function pageRows(
  engine: Engine,
  table: StoredTable,
  request: RowRequest,
  signal?: AbortSignal,
): Promise<RowPage> {
  const { sort, offset, limit } = request;
  const columns = table.columns.filter((column) => request.geometry || typeOf(column) !== "shape");
  const condition = conditionOf(table, request);
  const order = orderOf(table, sort);
  // The page is picked on narrow rows, so that sorting never carries every column along.
  const { total, rowNumbers } =
    condition === "true" && order.length === 0
      ? plainPage(table.rows, offset, limit)
      : await pickPage(
          engine,
          `FROM ${numbered(table)} WHERE ${condition}`,
          order,
          request,
          signal,
        );
  const found = await engine.rows(
    `SELECT ${[ROW, ...columns.map(({ name }) => identifier(name))].join(", ")}
     FROM ${numbered(table)} WHERE ${among(rowNumbers)}`,
    { signal },
  );
  const byNumber = new Map(found.map(({ [ROW]: number, ...row }) => [number, row]));
  const rows = rowNumbers.map((number) => byNumber.get(number) ?? {});
  return { total, columns, rows, rowNumbers };
}

function plainPage(total: number, offset: number, limit: number) {
  const length = Math.max(0, Math.min(limit, total - offset));
  return { total, rowNumbers: Array.from({ length }, (_, index) => offset + index) };
}

async function pickPage(
  engine: Engine,
  from: string,
  order: string[],
  { offset, limit }: RowRequest,
  signal?: AbortSignal,
) {
  const [[counted], picked] = await Promise.all([
    engine.rows<{ total: number }>(`SELECT count(*) AS total ${from}`, { signal }),
    engine.rows<{ [ROW]: number }>(
      `SELECT ${ROW} ${from} ORDER BY ${[...order, ROW].join(", ")} LIMIT ${limit} OFFSET ${offset}`,
      { signal },
    ),
  ]);
  return { total: counted?.total ?? 0, rowNumbers: picked.map((row) => row[ROW]) };
}

export async function chooseRows(
  engine: Engine,
  table: StoredTable,
  choice: RowChoice,
  signal?: AbortSignal,
): Promise<ChosenRows> {
  const extent =
    engine.spatial && table.geometryTypes
      ? "[min(ST_XMin(geometry)), min(ST_YMin(geometry)), max(ST_XMax(geometry)), max(ST_YMax(geometry))]"
      : "NULL";
  const [chosen] = await engine.rows<{ total: number; numbers: string | null; bbox: Bbox | null }>(
    `SELECT count(*) AS total, ${extent} AS bbox,
       to_json(list_sort(list(${ROW}))[:${MAX_SELECTED_ROWS}]) AS numbers
     FROM ${numbered(table)} WHERE ${conditionOf(table, choice)}`,
    { signal },
  );
  return {
    total: chosen?.total ?? 0,
    rowNumbers: JSON.parse(chosen?.numbers ?? "[]"),
    bbox: chosen?.bbox?.every(Number.isFinite) ? chosen.bbox : undefined,
  };
}

/** The rows that pass, with all their columns, sorted or else in stored order. */
export function selectChosen(
  table: StoredTable,
  choice: RowChoice,
  sort: RowRequest["sort"] = [],
): string {
  return `SELECT * EXCLUDE (${ROW}) FROM ${numbered(table)}
    WHERE ${conditionOf(table, choice)} ORDER BY ${[...orderOf(table, sort), ROW].join(", ")}`;
}

function orderOf(table: StoredTable, sort: RowRequest["sort"]): string[] {
  return sort.map(({ column, descending }) => {
    const sorted = findColumn(table, column);
    const name = identifier(sorted.name);
    return `${typeOf(sorted) === "text" ? folded(name) : name} ${descending ? "DESC" : "ASC"} NULLS LAST`;
  });
}

function conditionOf(table: StoredTable, { search, filters, rowNumbers }: RowChoice): string {
  const conditions = filters.map((filter) => passes(findColumn(table, filter.column), filter));
  if (rowNumbers) conditions.push(among(rowNumbers));
  if (search?.trim()) {
    const columns = table.columns.filter((column) => typeOf(column) !== "shape");
    const anywhere = columns.map(({ name }) =>
      contains(identifier(name), cleanText(search).trim()),
    );
    conditions.push(`(${anywhere.join(" OR ") || "false"})`);
  }
  return conditions.join(" AND ") || "true";
}

/** The numbers go in as one string: a million literals would take seconds to parse. */
function among(rowNumbers: number[]): string {
  return `${ROW} IN (SELECT unnest('[${rowNumbers.join(",")}]'::BIGINT[]))`;
}

function passes(column: Column, { test, value = "" }: RowFilter): string {
  const cell = identifier(column.name);
  const type = typeOf(column);
  const text = cleanText(String(value)).trim();
  const empty = type === "text" ? `coalesce(trim(${cell}), '') = ''` : `${cell} IS NULL`;
  if (test === "empty") return empty;
  if (test === "filled") return `NOT ${empty}`;
  if (test === "contains") return contains(cell, text);

  const compare = test === "!=" ? "IS DISTINCT FROM" : test;
  const refuse = (example: string) =>
    new Problem(
      "invalid_filter",
      `${column.name} cannot be compared with ${JSON.stringify(cut(text, 40))}. Write it like ${example}.`,
    );
  if (type === "number") {
    const number = Number(text.replace(/(?<=\d),(?=\d{3}(\D|$))/g, ""));
    if (!text || !Number.isFinite(number)) throw refuse("1234.5");
    const exact = column.type === "FLOAT" ? "::FLOAT" : "";
    return `${cell} ${compare} ${/^-?\d+$/.test(text) ? text : number}${exact}`;
  }
  if (type === "time") {
    if (!/^\d{4}(-\d\d(-\d\d([T ][\d:]+)?)?)?$/.test(text)) throw refuse("2025-03-01");
    // Only as much as was typed is compared, so "= 2025-03" is all of March.
    return `left(${cell}::VARCHAR, ${text.length}) ${compare} ${literal(text.replace("T", " "))}`;
  }
  return `${folded(cell)} ${compare} ${folded(literal(text))}`;
}

function contains(cell: string, text: string): string {
  return `contains(${folded(cell)}, ${folded(literal(text))})`;
}

function folded(expression: string): string {
  return `lower(strip_accents(${expression}::VARCHAR))`;
}
