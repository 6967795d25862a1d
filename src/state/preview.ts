import { readFile } from "node:fs/promises";
import { count, cut, withoutNoise } from "../base/text.ts";
import type { Engine } from "../duckdb/engine.ts";
import { isGeometry } from "../duckdb/parquet.ts";
import { identifier, readParquet } from "../duckdb/sql.ts";
import { isFloat, typeOf } from "../duckdb/stored-table.ts";
import { type Column, HANDLE_PREFIX, type Value } from "../wire/values.ts";
import type { TableOptions } from "./drafts.ts";
import type { ThreadValues } from "./values.ts";

const CELL_CHARACTERS = 80;
const MAX_ROWS = 100;
const MAX_COLUMNS = 16;
/** What a JavaScript number always keeps. */
const EXACT_DIGITS = 15;

/** `@state:places_1: layer, 14 rows, "Cafes"`. */
export function summarise({ name, kind, table, image, title }: Value): string {
  const size = table ? count(table.rows, "row") : image && `${image.width}×${image.height} px`;
  const parts = [kind, size, title && JSON.stringify(cut(title, 80))];
  return `${HANDLE_PREFIX}${name}: ${parts.filter(Boolean).join(", ")}`;
}

export function listColumns({ table }: Value, characters: number): string {
  return cut((table?.columns ?? []).map(({ name }) => name).join(", "), characters);
}

interface Stores {
  values: ThreadValues;
  engine: Engine;
}

/** Gives as much of a value as fits in `characters`, saying what was left out. */
export type Preview = (characters: number) => string;

/** Reads the start of a value, before the room for it is known. Never an image's bytes. */
export async function readPreview(
  value: Value,
  stores: Stores,
  { previewRows = 5, previewColumns, previewBy }: TableOptions = {},
): Promise<Preview> {
  const { table } = value;
  if (value.kind === "json" && previewRows > 0) {
    const text = await readFile(await stores.values.file(value), "utf8");
    return (characters) => cut(text, Math.min(characters, 400));
  }
  if (!table) return () => "";
  const plain = table.columns.filter((column) => !isGeometry(column));
  const shown = previewedColumns(value, previewColumns);
  if (previewRows === 0 || table.rows === 0 || shown.length === 0)
    return (characters) => `Columns: ${listColumns(value, characters - 10)}`;

  // As text, since JSON has no infinity and rounds a long decimal.
  const cells = shown.map(
    (column, at) =>
      `stored.${identifier(column.name)}${typeOf(column) === "number" ? "::VARCHAR" : ""} AS c${at}`,
  );
  const read = await stores.engine.rows(
    `SELECT ${cells} FROM ${readParquet(await stores.values.file(value))} AS stored
     ${previewBy ? `ORDER BY stored.${identifier(previewBy)}` : ""} LIMIT ${Math.min(previewRows, MAX_ROWS)}`,
  );
  const rows = read.map((row) => shown.map((column, at) => shortCell(row[`c${at}`], column)));
  const sample = { rows, shown: shown.map(nameOf), all: plain.map(nameOf), total: table.rows };
  return (characters) => listRows({ ...sample, previewBy }, characters);
}

const nameOf = ({ name }: Column) => name;

/** Those that a tool chose, or else the first few. */
export function previewedColumns({ table }: Value, chosen: string[] | undefined): Column[] {
  const plain = (table?.columns ?? []).filter((column) => !isGeometry(column));
  const named = (wanted: string) =>
    plain.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  return chosen?.flatMap(named) ?? plain.slice(0, MAX_COLUMNS);
}

interface Sample {
  rows: unknown[][];
  shown: string[];
  all: string[];
  total: number;
  previewBy?: string;
}

function listRows({ rows, shown, all, total, previewBy }: Sample, characters: number): string {
  // A cell is shown only under its column's whole name.
  const headed = shown.filter(
    (_, at) => at === 0 || JSON.stringify(shown.slice(0, at + 1)).length <= characters / 2,
  );
  const others = all.filter((name) => !headed.includes(name));
  const lines = [
    ...(others.length ? [cut(`Columns not shown: ${others.join(", ")}`, characters / 4)] : []),
    cut(JSON.stringify(headed), characters / 2),
  ];
  const room = characters - 60;
  let listed = 0;
  for (const row of rows) {
    const line = JSON.stringify(row.slice(0, headed.length));
    if (lines.join("\n").length + line.length > room) break;
    lines.push(line);
    listed++;
  }
  if (listed < total)
    lines.push(
      `(the first ${listed} of ${count(total, "row")}${previewBy ? `, by ${previewBy}` : ""})`,
    );
  return lines.join("\n");
}

function shortCell(cell: unknown, column: Column): unknown {
  if (typeof cell === "string" && typeOf(column) === "number") {
    const isExact = isFloat(column) || cell.replace(/\.0*$|\D/g, "").length <= EXACT_DIGITS;
    return isExact && Number.isFinite(Number(cell)) ? withoutNoise(Number(cell)) : cell;
  }
  if (typeof cell === "string") return cut(cell, CELL_CHARACTERS);
  if (typeof cell !== "object" || cell === null) return cell;
  const text = JSON.stringify(cell);
  return text.length > CELL_CHARACTERS ? cut(text, CELL_CHARACTERS) : cell;
}
