import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { identifier } from "../../../duckdb/sql.ts";
import { findColumn, type StoredTable, typeOf } from "../../../duckdb/stored-table.ts";
import type { ToolContext } from "../../../tools/tool.ts";

/** The column's name as the table spells it. */
export function numberColumn(table: StoredTable, name: string): string {
  const column = findColumn(table, name);
  if (typeOf(column) === "number") return column.name;
  throw new Problem("not_a_number", `${column.name} is ${column.type}, not a number.`, {
    fixHint: "Cast it in a query first.",
  });
}

/** NULL where the cell is NaN or infinite. */
export function finite(column: string): string {
  return `CASE WHEN isfinite(${identifier(column)}::DOUBLE) THEN ${identifier(column)}::DOUBLE END`;
}

export function hasAreas({ geometryTypes = [] }: StoredTable): boolean {
  return geometryTypes.some((type) => /Polygon|Collection/.test(type));
}

export function checkRows({ name, rows }: StoredTable, most: number): void {
  if (rows <= most) return;
  throw new Problem(
    "too_large",
    `${name} has ${count(rows, "row")}, and the limit is ${count(most, "row")}.`,
    { fixHint: "Take a part of it, or add it up into larger areas first." },
  );
}

/** A table's columns from `alias`, to go beside new ones. One that has a new one's name gains `_original`. */
export function columnsBeside(
  { columns }: Pick<StoredTable, "columns">,
  alias: string,
  added: string[],
): { select: string[]; renamed?: string } {
  const fresh = new Set(added.map((name) => name.toLowerCase()));
  const taken = new Set([...fresh, ...columns.map(({ name }) => name.toLowerCase())]);
  const changes: string[] = [];
  const select = columns.map(({ name }) => {
    let kept = name;
    if (fresh.has(name.toLowerCase())) {
      while (taken.has(kept.toLowerCase())) kept += "_original";
      taken.add(kept.toLowerCase());
      changes.push(`${name} is now ${kept}`);
    }
    return `${alias}.${identifier(name)} AS ${identifier(kept)}`;
  });
  return { select, renamed: changes[0] && `Of the layer's own columns, ${changes.join(", ")}.` };
}

/** The column that most likely names a row, if there is one. */
export function labelColumns({ columns }: StoredTable): string[] {
  const texts = columns.filter((column) => typeOf(column) === "text").map(({ name }) => name);
  return [texts.find((name) => /name/i.test(name)) ?? texts[0] ?? []].flat();
}

export async function oneRow<Shape>(sql: string, { engine, signal }: ToolContext): Promise<Shape> {
  return (await engine.rows<Shape>(sql, { signal }))[0] as Shape;
}

/** "3 rows have", "1 row has". */
export function counted(amount: number, noun: string, singular: string, plural: string): string {
  return `${count(amount, noun)} ${amount === 1 ? singular : plural}`;
}

export const digits = (number: number, most = 3): string =>
  number.toLocaleString("en-US", { maximumSignificantDigits: most });
