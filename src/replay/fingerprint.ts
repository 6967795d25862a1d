import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isRecord } from "../base/json.ts";
import type { Job } from "../duckdb/parquet.ts";
import { identifier, literal, readParquet } from "../duckdb/sql.ts";
import {
  isFloat,
  numbered,
  ROW,
  type StoredTable,
  storedTable,
  typeOf,
} from "../duckdb/stored-table.ts";
import type { ThreadValues } from "../state/values.ts";
import type { Column, Value } from "../wire/values.ts";

const MAX_KEYS_TRIED = 6;
const ID_LIKE = /(^|[_ ])(id|code|fips|geoid)$/i;

export function digest(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

/** Equal for equal content, whatever the order of rows and keys, or the bytes of the file. */
export async function fingerprintOf(values: ThreadValues, value: Value, job: Job): Promise<string> {
  if (value.table) return tableFingerprint(await storedTable(values, value), job);
  const file = await values.file(value);
  if (value.image) {
    const { default: sharp } = await import("sharp");
    return digest(await sharp(file).raw().toBuffer());
  }
  const content = JSON.parse(await readFile(file, "utf8"));
  // A chart's rows are a copy of a table's, which has a fingerprint of its own.
  if (value.role === "chart") delete content.data?.values;
  return digest(JSON.stringify(content, withSortedKeys));
}

function withSortedKeys(_key: string, item: unknown): unknown {
  if (!isRecord(item)) return item;
  return Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export async function tableFingerprint(
  { file, columns }: Pick<StoredTable, "file" | "columns">,
  { engine, signal }: Job,
): Promise<string> {
  const summed = await engine.rows(
    `SELECT count(*) AS n, sum(('0x' || md5(to_json(${cellsOf(columns)}))[:16])::UBIGINT)::VARCHAR AS total
     FROM ${readParquet(file)}`,
    { signal },
  );
  return digest(JSON.stringify([columns.map(({ name }) => name), summed]));
}

/** SQL for a row as a list of texts. */
export function cellsOf(columns: Column[]): string {
  return `[${columns.map(cellText).join(", ")}]`;
}

/** The last digits of a sum depend on the order of adding, and those of a projection on the machine. */
function cellText(column: Column): string {
  const cell = identifier(column.name);
  if (typeOf(column) === "shape") {
    return String.raw`regexp_replace(ST_AsText(${cell}), '(\.\d{8})\d+', '\1', 'g')`;
  }
  return isFloat(column)
    ? `printf('%.12g', if(${cell} = 0, 0, ${cell})::DOUBLE)`
    : `${cell}::VARCHAR`;
}

/** The columns that might name a row or a group of rows, likeliest first. A measure never does. */
export function labelColumns({ columns }: StoredTable): Column[] {
  const isWhole = ({ type }: Column) => type.includes("INT");
  const labels = columns.filter((column) => ["text", "time"].includes(typeOf(column)));
  const ids = columns.filter(
    (column) => ID_LIKE.test(column.name) && (isWhole(column) || labels.includes(column)),
  );
  const leading = columns.length > 1 ? columns.slice(0, 1).filter(isWhole) : [];
  return [...new Set([...ids, ...labels, ...leading])];
}

export async function findRowKey(
  table: StoredTable,
  { engine, signal }: Job,
): Promise<string | undefined> {
  const candidates = labelColumns(table).slice(0, MAX_KEYS_TRIED);
  for (const { name } of candidates) {
    const [counted] = await engine.rows<{ n: number }>(
      `SELECT count(DISTINCT coalesce(${identifier(name)}::VARCHAR, '')) AS n FROM ${readParquet(table.file)}`,
      { signal },
    );
    if (counted?.n === table.rows) return name;
  }
  return undefined;
}

/**
 * SQL for each row's `number`, `identity` and `content`. Identity is the key, or else all of the
 * cells; rows that share one are told apart by counting.
 */
export function marksOf(table: StoredTable, rowKey: string | undefined): string {
  const key = table.columns.filter(({ name }) => name === rowKey);
  const hash = (columns: Column[]) => `md5(to_json(${cellsOf(columns)}))`;
  return `(SELECT number, whole[:8] AS content,
      md5(shared || row_number() OVER (PARTITION BY shared ORDER BY whole))[:12] AS identity
    FROM (SELECT ${ROW}, ${hash(table.columns)}, ${hash(key.length ? key : table.columns)}
      FROM ${numbered(table)}) AS hashed(number, whole, shared))`;
}

export async function writeMarks(
  table: StoredTable,
  rowKey: string | undefined,
  { engine, signal }: Job,
): Promise<string> {
  const [row] = await engine.rows<{ marks: string | null }>(
    `SELECT string_agg(identity || content, ' ' ORDER BY identity) AS marks FROM ${marksOf(table, rowKey)}`,
    { signal },
  );
  return row?.marks ?? "";
}

/** SQL like that of `marksOf`, from what `writeMarks` gave. */
export function readMarks(marks: string): string {
  return `(SELECT NULL::BIGINT AS number, mark[13:] AS content, mark[:12] AS identity
    FROM unnest(string_split(${literal(marks)}, ' ')) AS written(mark) WHERE mark <> '')`;
}
