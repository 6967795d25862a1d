import type { Engine } from "../../duckdb/engine.ts";
import type { Row } from "../../duckdb/rows.ts";
import { identifier, literal, readParquet } from "../../duckdb/sql.ts";
import type { ThreadValues } from "../../state/values.ts";
import type { Column, Value } from "../../wire/values.ts";
import type { Evidence, Subject } from "./evidence.ts";
import { type Measure, measureOfName } from "./units.ts";
import { keywords } from "./words.ts";
import type { Authorship } from "./written.ts";

/** A table this small is read whole. Of a larger one, a model has seen no more than these first rows. */
const SAMPLE_ROWS = 300;
const MAX_COLUMNS = 60;
const MAX_LABELS_SOUGHT = 40;
const ROWS_PER_LABEL = 20;
const ROW = "file_row_number";

export interface NumericColumn extends Measure {
  name: string;
  words: string[];
  isWholeNumbers: boolean;
}

export interface Summary {
  sum: number;
  mean: number;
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

const TEXTUAL = /^(VARCHAR|DATE|TIMESTAMP.*|ENUM.*)$/;
const NUMBERED_LABEL = /(^|_)(year|id|code|zip|fips)$/i;

/** The first rows of each table, in one query. */
export async function readSheets(
  values: Value[],
  evidence: Evidence,
  readers: Readers,
): Promise<Sheet[]> {
  const sheets = await Promise.all(values.map((value) => emptySheet(value, evidence)));
  await addRows(
    sheets.map((sheet) => ({ sheet, filter: `LIMIT ${SAMPLE_ROWS}` })),
    readers,
  );
  for (const sheet of sheets) {
    for (const column of sheet.numeric) {
      const cells = [...sheet.rows.values()].map((row) => row[column.name]);
      column.isWholeNumbers = cells.every((cell) => Number.isInteger(numberIn(cell) ?? 0));
      const summary = sheet.isWhole && summarise(cells);
      if (summary) sheet.summaries.set(column.name, summary);
    }
  }
  return sheets;
}

async function emptySheet(value: Value, evidence: Evidence): Promise<Sheet> {
  const authorship = await evidence.authorship(value);
  const columns = (value.table?.columns ?? []).slice(0, MAX_COLUMNS);
  const isLabel = ({ name, type }: Column) =>
    TEXTUAL.test(type) || (NUMERIC.test(type) && NUMBERED_LABEL.test(name));
  const holdsData = ({ name, type }: Column) =>
    (NUMERIC.test(type) || type === "BOOLEAN") &&
    !authorship.writtenColumns.has(name.toLowerCase());
  const total = value.table?.rows ?? 0;
  return {
    ...authorship,
    value,
    subject: evidence.subjectOf([value.name]),
    total,
    numeric: columns.filter(holdsData).map(({ name }) => ({
      name,
      words: keywords(name),
      isWholeNumbers: true,
      ...measureOfName(name),
    })),
    labelling: columns.filter(isLabel).map(({ name }) => name),
    rows: new Map(),
    isWhole: total <= SAMPLE_ROWS,
    summaries: new Map(),
    tallies: new Map(),
  };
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
    return `{sum: sum(${cell}), mean: avg(${cell}), min: min(${cell}), max: max(${cell})} AS ${identifier(name)}`;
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
  sheet.summaries = new Map(Object.entries(totals).filter(([, { sum }]) => sum !== null));
  sheet.tallies = new Map(counted.map(({ name, label, n }) => [tallyKey(name, label), n]));

  // A label that many rows share names a group, of which a few rows are enough to know it by.
  const labels = counted.sort((a, b) => a.n - b.n).slice(0, MAX_LABELS_SOUGHT);
  await addRows(
    labels.map(({ name, label, n }) => ({
      sheet,
      filter: `WHERE ${identifier(name)} = ${literal(label)} LIMIT ${Math.min(n, ROWS_PER_LABEL)}`,
    })),
    readers,
  );
}

export function tallyKey(column: string, label: unknown): string {
  return JSON.stringify([column, label]);
}

async function addRows(
  wanted: { sheet: Sheet; filter: string }[],
  { engine, values, signal }: Readers,
): Promise<void> {
  if (wanted.length === 0) return;
  const lists = await Promise.all(
    wanted.map(async ({ sheet, filter }, index) => {
      const columns = new Set([ROW, ...sheet.numeric.map(({ name }) => name), ...sheet.labelling]);
      const fields = [...columns].map((name) => `${literal(name)}: ${identifier(name)}`);
      const table = readParquet(await values.file(sheet.value), { rowNumbers: true });
      return `(SELECT list(cells) FROM (SELECT {${fields.join(", ")}} AS cells FROM ${table} ${filter})) AS "${index}"`;
    }),
  );
  const [found] = await engine.rows<Record<number, Row[] | null>>(`SELECT ${lists.join(", ")}`, {
    signal,
  });
  for (const [index, { sheet }] of wanted.entries()) {
    for (const row of found?.[index] ?? []) sheet.rows.set(Number(row[ROW]), row);
  }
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
  const sum = sorted.reduce((total, number) => total + number, 0);
  return {
    sum,
    mean: sum / sorted.length,
    min: at(0),
    max: at(-1),
    median: (at((sorted.length - 1) >> 1) + at(sorted.length >> 1)) / 2,
  };
}
