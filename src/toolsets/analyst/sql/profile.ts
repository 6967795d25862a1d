import { count, cut } from "../../../base/text.ts";
import type { Job } from "../../../duckdb/parquet.ts";
import type { SandboxTable } from "../../../duckdb/sandbox.ts";
import { identifier, literal, readTable } from "../../../duckdb/sql.ts";
import { isFloat, typeOf } from "../../../duckdb/stored-table.ts";
import { withoutAccentsSql } from "../../../sources/gazetteer/fold.ts";
import type { Column } from "../../../wire/values.ts";

/** Wider tables have the rest of their columns named, but not looked into. */
const PROFILED_COLUMNS = 80;
/** A declared source can have billions of rows. */
const PROFILED_ROWS = 1_000_000;
const COMMON_VALUES = 6;
/** Telling values apart holds them all in memory. */
const MAX_COMPARED_CELLS = 2_000_000;

function columnsOf(table: SandboxTable, { engine, signal }: Job): Promise<Column[]> {
  return engine.rows<Column>(
    `SELECT column_name AS name, column_type AS type FROM (DESCRIBE FROM ${readTable(table)})`,
    { signal },
  );
}

/** As it must be written in SQL. */
function written({ name }: Column): string {
  return /^[a-z_]\w*$/i.test(name) ? name : identifier(name);
}

/** Text is quoted, so that a code such as '06075' is seen to be text. */
function shown(cell: string | null, column: Column, length: number): string {
  if (cell === null) return "NULL";
  if (isRanged(column)) return cell;
  return typeOf(column) === "text" ? literal(cut(cell, length)) : cut(cell, length);
}

/** One well-filled row, as `name='Lyon', population=472317, geometry`. */
export async function exampleColumns(table: SandboxTable, job: Job): Promise<string> {
  const columns = await columnsOf(table, job);
  const cells = columns
    .slice(0, PROFILED_COLUMNS)
    .map((column) =>
      ["shape", "other"].includes(typeOf(column)) ? "NULL" : `${identifier(column.name)}::VARCHAR`,
    );
  const [first] = await job.engine.rows<{ cells: (string | null)[] }>(
    `FROM (SELECT [${cells.join(", ")}] AS cells FROM ${readTable(table)} LIMIT 100)
     ORDER BY list_count(cells) DESC LIMIT 1`,
    { signal: job.signal },
  );
  const examples = columns.map((column, index) => {
    const cell = first?.cells[index];
    return cell ? `${written(column)}=${shown(cell, column, 20)}` : written(column);
  });
  return examples.join(", ");
}

interface Extent {
  filled: number;
  /** NaN or infinite, as a division by zero leaves it. */
  endless: number;
  range: (string | null)[];
}

interface Variety {
  common: string[];
  different: number;
  /** Different apart from case, accents and spaces. */
  folded: number;
}

/** A line for each column: its type and meaning, how much is missing, and its range or common values. */
export async function profileColumns(
  table: SandboxTable,
  meanings: Record<string, string>,
  job: Job,
  { isSample = false } = {},
): Promise<{ rows: number; lines: string[] }> {
  const columns = await columnsOf(table, job);
  const profiled = columns.slice(0, PROFILED_COLUMNS);
  const { rows, seen, extents } = await extentsOf(table, profiled, job);
  const listed = profiled.filter((column) => !isRanged(column) && typeOf(column) !== "shape");
  const compared = Math.min(seen, Math.floor(MAX_COMPARED_CELLS / listed.length));
  const varieties = await varietiesOf(table, listed, compared, job);
  const isWhole = !isSample && compared === rows;

  const lines = profiled.map((column, index) => {
    const { filled = 0, endless = 0, range = [] } = extents[index] ?? {};
    const { common = [], different = 0, folded = 0 } = varieties.get(column) ?? {};
    const cells = (some: (string | null)[]) => some.map((cell) => shown(cell, column, 40));
    const parts = [
      Object.hasOwn(meanings, column.name) && meanings[column.name],
      filled < seen && `NULL in ${count(seen - filled, "row")}`,
      endless > 0 && `NaN or infinite in ${count(endless, "row")}`,
      filled > endless && cells(range).join(" to "),
      cells(common).join(", "),
      different > COMMON_VALUES &&
        (isWhole ? `${count(different, "different value")} in all` : "and others"),
      isWhole && folded < different && `only ${folded} differ apart from case, accents and spaces`,
    ];
    return `- ${written(column)} ${column.type}: ${parts.filter(Boolean).join("; ")}`;
  });
  if (compared < seen) lines.unshift(`Common values are from the first ${count(compared, "row")}.`);
  if (seen < rows) lines.unshift(`Values are from the first ${count(seen, "row")}.`);
  if (!isSample && rows > 1 && rows * columns.length <= MAX_COMPARED_CELLS) {
    const copies = await copiesIn(table, columns, job);
    lines.unshift(`${count(copies, "row is an exact copy", "rows are exact copies")} of another.`);
  }
  const rest = columns.slice(PROFILED_COLUMNS).map(written);
  return { rows, lines: rest.length ? [...lines, `Not looked into: ${rest.join(", ")}`] : lines };
}

async function extentsOf(table: SandboxTable, columns: Column[], { engine, signal }: Job) {
  const extents = columns.map((column) => {
    const cell = identifier(column.name);
    const finite = isFloat(column) ? `if(isfinite(${cell}), ${cell}, NULL)` : cell;
    const range = isRanged(column) ? `[min(${finite}), max(${finite})]` : "[]";
    return `{filled: count(${cell}), endless: count(${cell}) - count(${finite}), range: ${range}::VARCHAR[]}`;
  });
  const [found] = await engine.rows<{ rows: number; seen: number; extents: Extent[] }>(
    `SELECT (SELECT count(*) FROM ${readTable(table)}) AS rows, count(*) AS seen, [${extents}] AS extents
     FROM (FROM ${readTable(table)} LIMIT ${PROFILED_ROWS})`,
    { signal },
  );
  return found ?? { rows: 0, seen: 0, extents: [] };
}

/** Counted exactly, in the first `rows` rows. */
async function varietiesOf(
  table: SandboxTable,
  columns: Column[],
  rows: number,
  { engine, signal }: Job,
): Promise<Map<Column | undefined, Variety>> {
  if (columns.length === 0) return new Map();
  const cells = columns.map(({ name }) => `${identifier(name)}::VARCHAR`);
  const found = await engine.rows<Variety & { position: number }>(
    `WITH cells AS (
       SELECT unnest(range(${columns.length})) AS position, unnest([${cells}]) AS cell
       FROM (FROM ${readTable(table)} LIMIT ${rows})),
     counted AS (
       SELECT position, cell, count(*) AS n, lower(replace(cell, ' ', '')) AS plain
       FROM cells WHERE cell IS NOT NULL GROUP BY position, cell)
     SELECT position, count(*) AS different,
       count(DISTINCT ${withoutAccentsSql("plain")}) AS folded,
       arg_min(left(cell, 100), (-n, hash(cell)), ${COMMON_VALUES}) AS common
     FROM counted GROUP BY position`,
    { signal },
  );
  return new Map(found.map(({ position, ...variety }) => [columns[position], variety]));
}

async function copiesIn(table: SandboxTable, columns: Column[], { engine, signal }: Job) {
  // Lists that differ can hash alike.
  const cells = columns.map(
    (column) => identifier(column.name) + (typeOf(column) === "other" ? "::VARCHAR" : ""),
  );
  const [found] = await engine.rows<{ copies: number }>(
    `SELECT count(*) - count(DISTINCT hash(${cells})) AS copies FROM ${readTable(table)}`,
    { signal },
  );
  return found?.copies ?? 0;
}

function isRanged(column: Column): boolean {
  return ["number", "time"].includes(typeOf(column));
}
