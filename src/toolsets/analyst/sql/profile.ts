import { count, cut } from "../../../base/text.ts";
import type { Job } from "../../../duckdb/parquet.ts";
import type { SandboxTable } from "../../../duckdb/sandbox.ts";
import { identifier, readTable } from "../../../duckdb/sql.ts";
import { typeOf } from "../../../duckdb/stored-table.ts";
import type { Column } from "../../../wire/values.ts";

/** Wider tables have the rest of their columns named, but not looked into. */
const PROFILED_COLUMNS = 60;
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
  return typeOf(column) === "text" ? `'${cut(cell, length)}'` : cut(cell, length);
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

interface Profile {
  filled: number;
  values: (string | null)[] | null;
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
  const profiles = profiled.map((column) => {
    const cell = identifier(column.name);
    const common = `approx_top_k(${cell}::VARCHAR, ${COMMON_VALUES})`;
    const values = isRanged(column) ? `[min(${cell}), max(${cell})]::VARCHAR[]` : common;
    return `{filled: count(${cell}), values: ${typeOf(column) === "shape" ? "NULL" : values}}`;
  });
  const [found] = await job.engine.rows<{ rows: number; seen: number; profiles: Profile[] }>(
    `SELECT (SELECT count(*) FROM ${readTable(table)}) AS rows, count(*) AS seen,
       [${profiles.join(", ")}] AS profiles
     FROM (FROM ${readTable(table)} LIMIT ${PROFILED_ROWS})`,
    { signal: job.signal },
  );
  const { rows = 0, seen = 0 } = found ?? {};
  const isCompared = !isSample && rows * columns.length <= MAX_COMPARED_CELLS;
  const variety = isCompared ? await varietyOf(table, profiled, job) : undefined;
  const lines = profiled.map((column, index) => {
    const [different = 0, folded = 0] = variety?.columns[index] ?? [];
    const { filled = 0, values = null } = found?.profiles[index] ?? {};
    const cells = filled ? (values ?? []).map((cell) => shown(cell, column, 40)) : [];
    const parts = [
      Object.hasOwn(meanings, column.name) && meanings[column.name],
      filled < seen && `NULL in ${count(seen - filled, "row")}`,
      isRanged(column) ? cells.join(" to ") : cells.join(", "),
      different > COMMON_VALUES && `${count(different, "different value")} in all`,
      folded < different && `only ${folded} differ apart from case, accents and spaces`,
    ];
    return `- ${written(column)} ${column.type}: ${parts.filter(Boolean).join("; ")}`;
  });
  if (seen < rows) lines.unshift(`Values are from the first ${count(seen, "row")}.`);
  if (variety && rows > 1)
    lines.unshift(
      `${count(variety.repeats, "row is an exact copy", "rows are exact copies")} of another.`,
    );
  const rest = columns.slice(PROFILED_COLUMNS).map(written);
  return { rows, lines: rest.length ? [...lines, `Also: ${rest.join(", ")}`] : lines };
}

/** The rows that repeat, and each text column's different values, as written and folded. */
async function varietyOf(table: SandboxTable, columns: Column[], { engine, signal }: Job) {
  const counts = columns.map((column) => {
    const cell = identifier(column.name);
    return typeOf(column) === "text"
      ? `[count(DISTINCT ${cell}), count(DISTINCT strip_accents(lower(replace(${cell}, ' ', ''))))]`
      : "[0, 0]";
  });
  const [found] = await engine.rows<{ repeats: number; columns: number[][] }>(
    `SELECT count(*) - count(DISTINCT hash(*COLUMNS(*))) AS repeats, [${counts.join(", ")}] AS columns FROM ${readTable(table)}`,
    { signal },
  );
  return found;
}

function isRanged(column: Column): boolean {
  return ["number", "time"].includes(typeOf(column));
}
