import { appendFile } from "node:fs/promises";
import type { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import type { Job } from "../../duckdb/parquet.ts";
import type { Ask, Cell } from "./connection.ts";
import type { Statement } from "./statement.ts";
import { isShape } from "./table.ts";

/** A row may be a point or a coastline, so batches start small, and are then of about this size. */
const BATCH_BYTES = 1e6;
const FIRST_BATCH_ROWS = 200;

export interface Transfer extends Pick<Job, "scratch"> {
  maxRows: number;
  /** Given a size that was passed, such as "more than 5,000 rows". */
  tooLarge(size: string): Problem;
  progress?(done: number, total: number): void;
}

export interface ArrivedColumn {
  name: string;
  /** PostgreSQL's name for it. */
  type: string;
  /** Of `numeric`: whether any cell has a fraction, and the most digits before a point. */
  hasFraction?: boolean;
  digits?: number;
}

export interface Arrived {
  /** A JSON list of cells on each line, all as text. Shapes are hex WKB. */
  file: string;
  columns: ArrivedColumn[];
  rows: number;
  longestLine: number;
}

/** Every row of a statement, or none. */
export async function transfer(ask: Ask, statement: Statement, job: Transfer): Promise<Arrived> {
  const { sql, parameters, names } = statement;
  const tooMany = () => job.tooLarge(`more than ${count(job.maxRows, "row")}`);
  const columns = await columnsOf(ask, statement);
  const expected = await estimateRows(ask, statement);
  // An estimate is no reason to refuse, but it is one to count before moving anything.
  if (expected > job.maxRows && (await countUpTo(ask, statement, job.maxRows + 1)) > job.maxRows)
    throw tooMany();

  const labels = names.map((_, index) => `c${index}`);
  const cells = columns.map((column, index) =>
    isShape(column) ? `encode(ST_AsBinary(ST_Force2D(c${index}::geometry)), 'hex')` : `c${index}`,
  );
  // A cursor takes nothing but a query.
  await ask(
    `DECLARE answer NO SCROLL CURSOR FOR SELECT ${cells.join(", ")} FROM (${sql}) AS result(${labels.join(", ")})`,
    parameters,
  );
  const arrived = { file: await job.scratch("ndjson"), columns, rows: 0, longestLine: 0 };
  let bytes = 0;
  async function write(rows: Cell[][]): Promise<void> {
    const lines = rows.map((row) => `${JSON.stringify(row)}\n`);
    for (const { length } of lines) {
      bytes += length;
      arrived.longestLine = Math.max(arrived.longestLine, length);
    }
    arrived.rows += rows.length;
    measureNumerics(columns, rows);
    await appendFile(arrived.file, lines.join(""));
  }

  let held: Cell[][] = [];
  for (let wanted = FIRST_BATCH_ROWS; ; ) {
    // The database works on one batch while the last is written.
    const [{ rows }] = await Promise.all([ask(`FETCH ${wanted} FROM answer`), write(held)]);
    const done = arrived.rows + rows.length;
    if (done > job.maxRows) throw tooMany();
    if (rows.length < wanted) return write(rows).then(() => arrived);
    held = rows;
    const rowBytes = bytes > 0 ? bytes / arrived.rows : JSON.stringify(rows).length / rows.length;
    wanted = Math.ceil(BATCH_BYTES / rowBytes);
    job.progress?.(done, Math.max(expected, done + wanted));
  }
}

/** The planner's guess. Nothing is run. */
export async function estimateRows(ask: Ask, { sql, parameters }: Statement): Promise<number> {
  const { rows } = await ask(`EXPLAIN (FORMAT JSON) ${sql}`, parameters);
  return JSON.parse(rows[0]?.[0] ?? "")[0].Plan["Plan Rows"];
}

export async function countUpTo(
  ask: Ask,
  { sql, parameters }: Statement,
  most: number,
): Promise<number> {
  const counting = `SELECT count(*) FROM (SELECT FROM (${sql}) AS result LIMIT ${most}) AS seen`;
  return Number((await ask(counting, parameters)).rows[0]?.[0]);
}

async function columnsOf(
  ask: Ask,
  { sql, parameters, names }: Statement,
): Promise<ArrivedColumn[]> {
  const { fields } = await ask(`SELECT * FROM (${sql}) AS result LIMIT 0`, parameters);
  const { rows } = await ask(
    "SELECT typname FROM unnest($1::oid[]) WITH ORDINALITY AS field(oid, place) JOIN pg_type USING (oid) ORDER BY place",
    [fields.map(({ dataTypeID }) => dataTypeID)],
  );
  return names.map((name, index) => ({ name, type: rows[index]?.[0] ?? "text" }));
}

function measureNumerics(columns: ArrivedColumn[], rows: Cell[][]): void {
  for (const [index, column] of columns.entries()) {
    if (column.type !== "numeric") continue;
    for (const row of rows) {
      const [, whole = "", rest] = /^-?(\d*)(.*)$/.exec(row[index] ?? "") ?? [];
      column.hasFraction ||= Boolean(rest);
      column.digits = Math.max(column.digits ?? 0, whole.length);
    }
  }
}
