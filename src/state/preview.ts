import { readFile } from "node:fs/promises";
import { count, cut, withoutNoise } from "../base/text.ts";
import type { Engine } from "../duckdb/engine.ts";
import { isGeometry } from "../duckdb/parquet.ts";
import type { Row } from "../duckdb/rows.ts";
import { identifier, readParquet } from "../duckdb/sql.ts";
import { HANDLE_PREFIX, type Value } from "../wire/values.ts";
import type { TableOptions } from "./drafts.ts";
import type { ThreadValues } from "./values.ts";

const CELL_CHARACTERS = 80;
const MAX_ROWS = 100;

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
  const plain = table.columns.filter((column) => !isGeometry(column)).map(({ name }) => name);
  const shown = previewColumns ?? plain.slice(0, 16);
  if (previewRows === 0 || table.rows === 0 || shown.length === 0)
    return (characters) => `Columns: ${listColumns(value, characters - 10)}`;

  const rows = await stores.engine.rows(
    `SELECT ${shown.map(identifier).join(", ")} FROM ${readParquet(await stores.values.file(value))}
     ${previewBy ? `ORDER BY ${identifier(previewBy)}` : ""} LIMIT ${Math.min(previewRows, MAX_ROWS)}`,
  );
  const others = plain.filter((name) => !shown.includes(name));
  return (characters) =>
    listRows({ rows, shown, others, total: table.rows, previewBy }, characters);
}

interface Sample {
  rows: Row[];
  shown: string[];
  others: string[];
  total: number;
  previewBy?: string;
}

function listRows({ rows, shown, others, total, previewBy }: Sample, characters: number): string {
  const lines = [
    ...(others.length ? [cut(`Columns not shown: ${others.join(", ")}`, characters / 4)] : []),
    cut(JSON.stringify(shown), characters / 3),
  ];
  const room = characters - 60;
  let listed = 0;
  for (const row of rows) {
    const line = JSON.stringify(shown.map((name) => shortCell(row[name])));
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

function shortCell(cell: unknown): unknown {
  if (typeof cell === "number") return withoutNoise(cell);
  if (typeof cell === "string") return cut(cell, CELL_CHARACTERS);
  if (typeof cell !== "object" || cell === null) return cell;
  const text = JSON.stringify(cell);
  return text.length > CELL_CHARACTERS ? cut(text, CELL_CHARACTERS) : cell;
}
