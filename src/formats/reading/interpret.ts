import { selectToParquet } from "../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../duckdb/sql.ts";
import { typeOf } from "../../duckdb/stored-table.ts";
import type { Reading } from "../../wire/reading.ts";
import type { Column } from "../../wire/values.ts";
import { countedDates } from "../columns/counted-dates.ts";
import { dittosIn } from "../columns/dittos.ts";
import { withFirstRow } from "../columns/first-row.ts";
import { columnNamed, columnNames } from "../columns/names.ts";
import { type Profile, profileColumns } from "../columns/profile.ts";
import { describe, summarise } from "../columns/ranges.ts";
import { sentinelsIn } from "../columns/sentinels.ts";
import { termsOf, typeColumns } from "../columns/types.ts";
import { record, type Verdict } from "../columns/verdict.ts";
import { type Body, findBody } from "../rows/body.ts";
import { findTotals } from "../rows/totals.ts";
import type { GridTable } from "./grid.ts";
import type { ImportJob } from "./job.ts";
import { someNames, type Table } from "./table.ts";

export interface TypedTable extends Table {
  columns: Column[];
}

/** Says what a table's rows and columns mean: which rows are data, and what each cell stands for. */
export async function interpret(given: Table, job: ImportJob): Promise<TypedTable> {
  const table = structuredClone(given);
  const { grid } = table;
  if (grid) table.select = await readGrid(Object.assign(table, { grid }), job);
  const found = await describe(table.select, job);
  const names = columnNames(found.map(({ name }) => name));
  const columns = found.map(({ type }, at) => ({ name: names[at] ?? "", type }));
  const { types, missing, fillDown = [] } = job.reading;
  for (const name of [...Object.keys({ ...types, ...missing }), ...fillDown])
    columnNamed(name, columns);
  table.select = `FROM (${table.select}) AS tidy(${names.map(identifier)})`;
  return readNumbers({ ...table, columns }, job);
}

/** SQL for a grid's rows of data, each column in the type that all of its cells fit. */
async function readGrid(table: GridTable, job: ImportJob): Promise<string> {
  const types = { ...table.types, ...job.reading.types };
  const reading = { separator: table.reading.separator, ...job.reading, types };
  const typed = Object.keys(types).map((name) => name.toLowerCase());
  const body = await findBody(table, job);
  let columns = await profileColumns(body, job, typed);
  if (!table.grid.shapes) {
    const { figures, labels } = termsOf(columns, reading);
    // A total's label may have been the one cell that did not fit its column.
    if (await findTotals(body, figures, labels, job))
      columns = await profileColumns(body, job, typed);
  }
  await body.report(job);

  const verdicts = verdictsOn(columns, body, reading);
  record(verdicts, table);
  const renamed = columns.filter(
    ({ name, heading }) => /_\d+$/.test(name) && heading && name !== heading,
  );
  if (renamed.length)
    table.notes.push(
      `Renamed, as the name was taken: ${someNames(renamed.map(({ name }) => name))}.`,
    );

  const filled = reading.fillDown?.map((name) => name.toLowerCase());
  const expressions = columns.flatMap((column) =>
    expressionsFor(column, verdicts.get(column.name), filled?.includes(column.name.toLowerCase())),
  );
  if (table.grid.shapes) expressions.push("ST_GeomFromWKB(from_hex(staged.wkb)) AS geometry");
  return `SELECT ${expressions.join(", ")} FROM (${body.select}) AS staged${filled?.length ? " ORDER BY staged.row" : ""}`;
}

function verdictsOn(columns: Profile[], body: Body, reading: Reading): Map<string, Verdict> {
  const { table } = body;
  const verdicts = typeColumns(columns, reading);
  // Columns with a doubtful total in them must not be added up.
  for (const name of table.questions.flatMap((question) => question.columns))
    verdicts.set(name, {});
  for (const column of table.reading.headerRow && !reading.headerRow ? columns : []) {
    const { question } = verdicts.get(column.name) ?? {};
    if (question)
      verdicts.set(column.name, { question: withFirstRow(question, column, body.sample[0]) });
  }
  const [first] = columns;
  const question = first && !table.grid.names && dittosIn(first, body.sample, reading);
  if (question) verdicts.set(first.name, { question });
  return verdicts;
}

function expressionsFor(
  { name, cell }: Profile,
  { sql = cell, added = {} }: Verdict = {},
  fillsDown = false,
): string[] {
  const value = fillsDown ? `last_value(${sql} IGNORE NULLS) OVER (ORDER BY staged.row)` : sql;
  return [[name, value], ...Object.entries(added)].map(
    ([alias = "", expression]) => `${expression} AS ${identifier(alias)}`,
  );
}

/** Some numbers are not amounts: marks for no data, and dates. Any format may have those. */
async function readNumbers(table: TypedTable, job: ImportJob): Promise<TypedTable> {
  const numbers = table.columns.filter((column) => typeOf(column) === "number");
  const ranges = await summarise(table.select, numbers, job);
  const verdicts = await sentinelsIn(ranges, table.select, job);
  for (const column of ranges) {
    const verdict = countedDates(column, job.reading);
    if (verdict) verdicts.set(column.name, verdict);
  }
  record(verdicts, table);
  if (![...verdicts.values()].some(({ sql }) => sql)) return table;
  const expressions = table.columns.map(
    ({ name }) => `${verdicts.get(name)?.sql ?? identifier(name)} AS ${identifier(name)}`,
  );
  // Written out, so that no later step has to plan both layers of conversions again.
  const file = await selectToParquet(`SELECT ${expressions} FROM (${table.select})`, job);
  const select = `FROM ${readParquet(file)}`;
  return { ...table, select, columns: await describe(select, job) };
}
