import type { Engine } from "../../duckdb/engine.ts";
import type { Row } from "../../duckdb/rows.ts";
import { identifier, literal, readParquet } from "../../duckdb/sql.ts";
import type { ThreadValues } from "../../state/values.ts";
import type { Value } from "../../wire/values.ts";
import type { Evidence, Subject } from "./evidence.ts";
import { type Measure, measureOfName } from "./units.ts";
import { keywords } from "./words.ts";
import type { Authorship } from "./written.ts";

/** A table this small is read whole. Of a larger one, a model has seen no more than these first rows. */
const SAMPLE_ROWS = 300;
const MOST_COLUMNS = 60;
const ROW = "file_row_number";

export interface NumericColumn extends Measure {
  name: string;
  words: string[];
}

export interface Summary {
  count: number;
  sum: number;
  min: number;
  max: number;
  median?: number;
}

/** As much of a table as an answer could be about. */
export interface Sheet extends Authorship {
  value: Value;
  subject: Subject;
  total: number;
  /** Those that hold data. */
  numeric: NumericColumn[];
  /** Columns whose cells can name a row. */
  labelling: string[];
  /** By row number. Every row, if `isWhole`. */
  rows: Map<number, Row>;
  isWhole: boolean;
  /** Over all rows, by column. A large table's are worked out by `deepen`. */
  summaries: Map<string, Summary>;
  /** For a large table: how many rows have a label, by column and label. */
  tallies: Map<string, number>;
}

export interface Readers {
  engine: Engine;
  values: ThreadValues;
  signal: AbortSignal;
}

const NUMERIC = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))$/;

export async function readSheet(
  value: Value,
  evidence: Evidence,
  readers: Readers,
): Promise<Sheet> {
  const authorship = await evidence.authorship(value);
  const columns = (value.table?.columns ?? []).slice(0, MOST_COLUMNS);
  const isLabel = ({ name, type }: { name: string; type: string }) =>
    /^(VARCHAR|DATE|TIMESTAMP.*|ENUM.*)$/.test(type) ||
    (NUMERIC.test(type) && /(^|_)(year|id|code|zip|fips)$/i.test(name));
  const total = value.table?.rows ?? 0;
  const sheet: Sheet = {
    ...authorship,
    value,
    subject: evidence.subjectOf([value.name]),
    total,
    numeric: columns
      .filter(
        ({ name, type }) =>
          (NUMERIC.test(type) || type === "BOOLEAN") &&
          !authorship.writtenColumns.has(name.toLowerCase()),
      )
      .map(({ name }) => ({ name, words: keywords(name), ...measureOfName(name) })),
    labelling: columns.filter(isLabel).map(({ name }) => name),
    rows: new Map(),
    isWhole: total <= SAMPLE_ROWS,
    summaries: new Map(),
    tallies: new Map(),
  };
  await addRows(sheet, "", readers);
  for (const { name } of sheet.isWhole ? sheet.numeric : []) {
    const summary = summarise([...sheet.rows.values()].map((row) => row[name]));
    if (summary) sheet.summaries.set(name, summary);
  }
  return sheet;
}

/** Reads what a large table has on `phrases` past its first rows, and its columns' totals. */
export async function deepen(sheet: Sheet, phrases: string[], readers: Readers): Promise<void> {
  const table = readParquet(await readers.values.file(sheet.value));
  const rows = <Shape>(sql: string) => readers.engine.rows<Shape>(sql, { signal: readers.signal });
  const wanted = phrases.map(literal).join(", ") || "NULL";
  const texts =
    sheet.value.table?.columns.filter(
      ({ name, type }) => type === "VARCHAR" && sheet.labelling.includes(name),
    ) ?? [];

  const summaries = sheet.numeric.map(({ name }) => {
    const cell = `${identifier(name)}::DOUBLE`;
    return `{count: count(${cell}), sum: sum(${cell}), min: min(${cell}), max: max(${cell})} AS ${identifier(name)}`;
  });
  const tallies = texts.map(
    ({ name }) =>
      `SELECT ${literal(name)} AS name, ${identifier(name)} AS label, count(*) AS n FROM ${table} WHERE ${identifier(name)} IN (${wanted}) GROUP BY ALL`,
  );
  const [[totals = {}], counted] = await Promise.all([
    summaries.length > 0
      ? rows<Record<string, Summary>>(`SELECT ${summaries.join(", ")} FROM ${table}`)
      : [],
    tallies.length > 0
      ? rows<{ name: string; label: string; n: number }>(tallies.join(" UNION ALL "))
      : [],
  ]);
  sheet.summaries = new Map(Object.entries(totals).filter(([, { count }]) => count > 0));
  sheet.tallies = new Map(counted.map(({ name, label, n }) => [tallyKey(name, label), n]));

  // A label that many rows share names a group, of which one row is enough to know it by.
  for (const { name, label, n } of counted.slice(0, 40)) {
    await addRows(sheet, `WHERE ${identifier(name)} = ${literal(label)}`, readers, Math.min(n, 20));
  }
}

export function tallyKey(column: string, label: unknown): string {
  return JSON.stringify([column, label]);
}

async function addRows(
  sheet: Sheet,
  where: string,
  { engine, values, signal }: Readers,
  limit = SAMPLE_ROWS,
): Promise<void> {
  const wanted = new Set([ROW, ...sheet.numeric.map(({ name }) => name), ...sheet.labelling]);
  const table = readParquet(await values.file(sheet.value), { rowNumbers: true });
  const rows = await engine.rows(
    `SELECT ${[...wanted].map(identifier).join(", ")} FROM ${table} ${where} LIMIT ${limit}`,
    { signal },
  );
  for (const row of rows) sheet.rows.set(Number(row[ROW]), row);
}

export function numberIn(cell: unknown): number | undefined {
  return cell === null || cell === undefined || Number.isNaN(Number(cell))
    ? undefined
    : Number(cell);
}

export function summarise(cells: unknown[]): Summary | undefined {
  const sorted = cells.flatMap((cell) => numberIn(cell) ?? []).sort((a, b) => a - b);
  const at = (index: number) => sorted.at(index) ?? 0;
  if (sorted.length === 0) return undefined;
  return {
    count: sorted.length,
    sum: sorted.reduce((sum, number) => sum + number, 0),
    min: at(0),
    max: at(-1),
    median: (at((sorted.length - 1) >> 1) + at(sorted.length >> 1)) / 2,
  };
}
