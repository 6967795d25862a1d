import type { Job } from "../../duckdb/parquet.ts";
import { identifier } from "../../duckdb/sql.ts";
import { typeOf } from "../../duckdb/stored-table.ts";
import type { ColumnSummary } from "../../wire/reading.ts";
import type { Column } from "../../wire/values.ts";

export function describe(select: string, { engine, signal }: Job): Promise<Column[]> {
  return engine.rows<Column>(
    `SELECT column_name AS name, column_type AS type FROM (DESCRIBE ${select})`,
    { signal },
  );
}

/** Each column's missing count, and for numbers and dates its range. */
export async function summarise(
  select: string,
  columns: Column[],
  { engine, signal }: Job,
): Promise<ColumnSummary[]> {
  if (columns.length === 0) return [];
  const figures = columns.flatMap((column, at) => {
    const cell = identifier(column.name);
    const range = ["number", "time"].includes(typeOf(column)) ? ["min", "max"] : [];
    return [
      `count(*) - count(${cell}) AS missing${at}`,
      ...range.map((end) => `${end}(${cell}) AS ${end}${at}`),
    ];
  });
  const [found = {}] = await engine.rows<Record<string, number | string | null>>(
    `SELECT ${figures} FROM (${select})`,
    { signal },
  );
  return columns.map((column, at) => ({
    ...column,
    missing: Number(found[`missing${at}`]),
    min: found[`min${at}`] ?? undefined,
    max: found[`max${at}`] ?? undefined,
  }));
}
