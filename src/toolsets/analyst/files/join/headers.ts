import { type StoredTable, typeOf } from "../../../../duckdb/stored-table.ts";
import { namesCode } from "../../../../formats/columns/names.ts";
import type { Column } from "../../../../wire/values.ts";

const MAX_TRIED_COLUMNS = 40;
const AREA = /county|cnty|country|state|^st$|region|district|ward|precinct|tract|^iso|^m49$|^geo$/i;

/** Whether a header says that its numbers stand for areas. "id" does not. */
export const isAreaHeader = (name: string): boolean => namesCode(name) || AREA.test(name);

/** Many towns have a county's or a state's name without being in it. */
export const isTownHeader = (name: string): boolean => /city|town|seat|capital|street/i.test(name);

export const isPostalHeader = (name: string): boolean =>
  /zip|zcta|post.?code|postal|^fsa$/i.test(name);

/** The columns that could be keys: text, and numbers that are no measure, or that `also` names. */
export function keyColumns({ columns }: StoredTable, also: string[] = []): Column[] {
  const isKey = (name: string) =>
    isAreaHeader(name) || /(^|[_ ])id$/i.test(name) || also.includes(name.toLowerCase());
  return columns
    .filter(
      (column) => typeOf(column) === "text" || (typeOf(column) === "number" && isKey(column.name)),
    )
    .slice(0, MAX_TRIED_COLUMNS);
}
