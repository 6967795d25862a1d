import type { RowFilter } from "../../../src/wire/rows.ts";
import type { Column } from "../../../src/wire/values.ts";
import { isNumeric } from "../../table/cells.ts";
import type { RowSource } from "../../table/use-rows.ts";

type Row = Record<string, unknown>;

let sources = 0;

/** Rows that lie in the page, searched, filtered and sorted by the server's rules. */
export function heldRows(columns: Column[], rows: Row[]): RowSource {
  const columnOf = (name: string) => columns.find((it) => it.name === name) ?? { name, type: "" };
  return {
    id: `held ${sources++}`,
    async load({ search = "", filters = [], sort = [], offset, limit }) {
      const sought = folded(search).trim();
      const tests = filters.map((filter) => testOf(columnOf(filter.column), filter));
      const passing = [...rows.entries()].filter(
        ([, row]) =>
          tests.every((test) => test(row)) &&
          (!sought || Object.values(row).some((cell) => folded(cell).includes(sought))),
      );
      for (const { column, descending } of sort.toReversed()) {
        const keyOf = isNumeric(columnOf(column)) ? Number : folded;
        const keys = rows.map(({ [column]: cell }) => (cell == null ? undefined : keyOf(cell)));
        passing.sort(([a], [b]) => {
          const [first, second] = [keys[a], keys[b]];
          if (first === undefined || second === undefined)
            return Number(first === undefined) - Number(second === undefined);
          return compare(first, second) * (descending ? -1 : 1);
        });
      }
      const page = passing.slice(offset, offset + limit);
      return {
        total: passing.length,
        columns,
        rows: page.map(([, row]) => row),
        rowNumbers: page.map(([number]) => number),
      };
    },
  };
}

const ORDERS = { "=": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };

function testOf(column: Column, { test, value = "" }: RowFilter): (row: Row) => boolean {
  const { name, type } = column;
  const text = folded(value).trim();
  if (test === "contains") return (row) => folded(row[name]).includes(text);
  if (test === "empty" || test === "filled")
    return (row) => (folded(row[name]).trim() === "") === (test === "empty");

  const number = Number(text.replace(/(?<=\d),(?=\d{3}(\D|$))/g, ""));
  if (isNumeric(column) && (!text || !Number.isFinite(number)))
    throw new Error(`${name} cannot be compared with “${value}”. Write it like 1234.5.`);
  const orderOf = (cell: unknown) => {
    if (isNumeric(column)) return compare(Number(cell), number);
    if (!/^(DATE|TIMESTAMP)/.test(type)) return compare(folded(cell), text);
    // Only as much as was typed is compared, so "= 2025-03" is all of March.
    return compare(folded(cell).replace("t", " ").slice(0, text.length), text.replace("t", " "));
  };
  return ({ [name]: cell }) =>
    cell == null ? test === "!=" : ORDERS[test].includes(orderOf(cell));
}

function compare(first: number | string, second: number | string): number {
  return first < second ? -1 : Number(first > second);
}

function folded(cell: unknown): string {
  const text = typeof cell === "object" && cell ? JSON.stringify(cell) : String(cell ?? "");
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
