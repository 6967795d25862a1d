import { cut } from "../../base/text.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../duckdb/sql.ts";
import { type StoredTable, typeOf } from "../../duckdb/stored-table.ts";
import type { ColumnSketch } from "../../wire/recipes.ts";

const SKETCHED_ROWS = 20_000;
const MARKS = 16;
const EXAMPLES = 3;
const EXAMPLE_ROWS = 200;

type Table = Pick<StoredTable, "file" | "columns">;

/** Shapes are left out: they are made from a file's columns, and are none of them. */
export async function sketchColumns(table: Table, job: Job): Promise<ColumnSketch[]> {
  const columns = table.columns.filter((column) => typeOf(column) !== "shape");
  if (columns.length === 0) return [];
  const figures = columns.flatMap((column, at) => {
    const cell = identifier(column.name);
    const byType: Record<string, string> = {
      number: `median(${cell}::DOUBLE) FILTER (isfinite(${cell}::DOUBLE)) AS median${at}`,
      text: `array_to_string(min(DISTINCT md5(${cell})[:6], ${MARKS}), ' ') AS marks${at}`,
    };
    return [`count(${cell}) AS filled${at}`, byType[typeOf(column)] ?? []].flat();
  });
  const [found = {}] = await job.engine.rows<Record<string, number | string | null>>(
    `SELECT ${figures} FROM (FROM ${readParquet(table.file)} LIMIT ${SKETCHED_ROWS})`,
    { signal: job.signal },
  );
  return columns.map((column, at) => {
    const [median, marks] = [found[`median${at}`], found[`marks${at}`]];
    return {
      name: column.name,
      type: found[`filled${at}`] ? typeOf(column) : undefined,
      median: typeof median === "number" ? Number(median.toPrecision(3)) : undefined,
      marks: typeof marks === "string" && marks ? marks : undefined,
    };
  });
}

/** How alike two columns' cells are, from 0 to 1. Undefined where that cannot be told. */
export function likeness(was: ColumnSketch, now: ColumnSketch): number | undefined {
  if (!was.type || !now.type) return undefined;
  if (was.type !== now.type) return 0;
  if (was.median !== undefined && now.median !== undefined) {
    const ratio = was.median === now.median ? 1 : was.median / now.median;
    return Math.max(0, Math.min(ratio, 1 / ratio));
  }
  if (!was.marks || !now.marks) return undefined;
  // The lowest hashes of the two together are a fair sample of all their texts.
  const [these, those] = [was.marks.split(" "), now.marks.split(" ")];
  const sample = [...new Set([...these, ...those])].sort().slice(0, MARKS);
  return sample.filter((it) => these.includes(it) && those.includes(it)).length / sample.length;
}

/** A few cells of each of those columns, for a person to tell them by. */
export async function examplesOf(
  table: Table,
  names: string[],
  { engine, signal }: Job,
): Promise<Map<string, string[]>> {
  const wanted = names.filter((name) => table.columns.some((column) => column.name === name));
  if (wanted.length === 0) return new Map();
  const rows = await engine.rows<{ cells: (string | null)[] }>(
    `SELECT [${wanted.map((name) => `${identifier(name)}::VARCHAR`)}] AS cells
     FROM ${readParquet(table.file)} LIMIT ${EXAMPLE_ROWS}`,
    { signal },
  );
  const cellsAt = (at: number) => [...new Set(rows.flatMap(({ cells }) => cells[at] ?? []))];
  return new Map(
    wanted.map((name, at) => [
      name,
      cellsAt(at)
        .slice(0, EXAMPLES)
        .map((cell) => cut(cell, 40)),
    ]),
  );
}
