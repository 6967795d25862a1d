import { appendFile } from "node:fs/promises";
import type { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import type { Job } from "../../duckdb/parquet.ts";
import type { Ask, Cell } from "./connection.ts";
import type { Statement } from "./statement.ts";
import { isShape } from "./table.ts";

/** A row may be a point or a coastline, so batches start small and grow to about this size. */
const BATCH_BYTES = 2e6;
const FIRST_BATCH_ROWS = 200;
/** Under the size of JavaScript's longest string, whatever escapes it needs. */
const MAX_ROW_BYTES = 100e6;

export interface Transfer extends Pick<Job, "scratch"> {
  maxRows: number;
  maxBytes: number;
  /** Given a size that was passed, such as "more than 500 MB". */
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
  for (let wanted = FIRST_BATCH_ROWS; ; ) {
    const { rows } = await ask(`FETCH ${wanted} FROM answer`);
    arrived.rows += rows.length;
    if (arrived.rows > job.maxRows) throw tooMany();
    const lines = rows.map((row) => `${JSON.stringify(row)}\n`);
    for (const { length } of lines) {
      bytes += length;
      arrived.longestLine = Math.max(arrived.longestLine, length);
    }
    if (bytes > job.maxBytes) throw job.tooLarge(`more than ${job.maxBytes / 1e6} MB`);
    if (arrived.longestLine > MAX_ROW_BYTES)
      throw job.tooLarge(`a row of over ${MAX_ROW_BYTES / 1e6} MB`);
    measureNumerics(columns, rows);
    await appendFile(arrived.file, lines.join(""));
    if (rows.length < wanted) return arrived;
    job.progress?.(arrived.rows, Math.max(expected, arrived.rows + wanted));
    wanted = Math.min(wanted * 50, Math.ceil((BATCH_BYTES * arrived.rows) / bytes));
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
