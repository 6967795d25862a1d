import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { identifier, literal } from "../../duckdb/sql.ts";
import { typeOf } from "../../duckdb/stored-table.ts";
import type { Thread } from "../../state/threads.ts";
import type { Page } from "../../state/values.ts";
import type { Column, Value } from "../../wire/values.ts";
import { columnNames } from "../columns/names.ts";
import { lookIn } from "../writing/layer-look.ts";
import { writers } from "../writing/pool.ts";
import { asText, type ExportTable, exportTable, isLayerShape } from "../writing/table.ts";
import type { PackageLayer } from "./file.ts";
import { qmlOf } from "./qml.ts";

export interface GeoPackageLayer extends ExportTable {
  /** A QGIS style, which becomes the layer's default. */
  qml?: string;
}

/** Values as a GeoPackage holds them, each layer styled as the thread's map draws it. */
export async function styledTables(
  { values, map }: Thread,
  wanted: Value[],
  page?: Page,
): Promise<GeoPackageLayer[]> {
  const [{ intent }, all] = await Promise.all([map.read(), values.list()]);
  return Promise.all(
    wanted.map(async (value) => ({
      ...(await exportTable(values, value, page)),
      qml: value.kind === "layer" ? qmlOf(lookIn(intent, all, value)) : undefined,
    })),
  );
}

/** SQLite takes 2,000, and so does every program that would open the file. One is the key. */
const MAX_COLUMNS = 1999;

/** Why a GeoPackage cannot hold this table, if it cannot. */
export function misfitOf({ name, columns }: ExportTable): Problem | undefined {
  if (columns.length <= MAX_COLUMNS) return undefined;
  const detail = `${name} has ${count(columns.length, "column")}, and a GeoPackage holds ${count(MAX_COLUMNS, "column")}. Save it as CSV or Parquet, or select fewer columns.`;
  return new Problem("too_many_columns", detail);
}

/** Any number of layers and plain tables in one file. Needs no spatial extension. */
export async function writeGeoPackage(
  tables: GeoPackageLayer[],
  { engine, scratch, signal }: Job,
): Promise<string> {
  const layers: PackageLayer[] = [];
  for (const table of tables) {
    const misfit = misfitOf(table);
    if (misfit) throw misfit;
    const fields = table.columns.filter((column) => !isLayerShape(column));
    const isLayer = fields.length < table.columns.length;
    const cells = [...fields.map(cellOf), ...(isLayer ? ["hex(ST_AsWKB(geometry))"] : [])];
    const rows = await scratch("ndjson");
    await engine.run(
      `COPY (SELECT json_array(${cells.join(", ")}) AS cells FROM ${table.from}) TO ${literal(rows)} (FORMAT json)`,
      { signal },
    );
    const [type = "GEOMETRY", otherType] = table.geometryTypes ?? [];
    layers.push({
      // SQLite and the standard keep these prefixes for themselves.
      name: table.name.replace(/^(?=(gpkg|sqlite|rtree)_|layer_styles$)/, "t_"),
      description: [table.title, ...table.credits].filter(Boolean).join("\n"),
      key: columnNames(
        ["fid"],
        table.columns.map(({ name }) => name.toLowerCase()),
      ).join(),
      fields: fields.map((column) => ({ name: column.name, type: fieldType(column) })),
      shapes: isLayer
        ? {
            type: otherType ? "GEOMETRY" : type.replace(/ .*/, "").toUpperCase(),
            hasHeights: table.geometryTypes?.some((name) => name.includes(" Z")) ?? false,
            bbox: table.bbox,
          }
        : undefined,
      rows,
      qml: table.qml,
    });
  }
  const file = await scratch("gpkg");
  await writers().run("writePackageFile", { file, layers }, { signal });
  return file;
}

function fieldType(column: Column): string {
  const type = typeOf(column);
  if (type === "number") return column.type.includes("INT") ? "INTEGER" : "REAL";
  if (type === "time") return column.type === "DATE" ? "DATE" : "DATETIME";
  return type === "boolean" ? "BOOLEAN" : "TEXT";
}

/** Whole numbers travel as text, which keeps all 64 bits. SQLite turns them back. */
function cellOf(column: Column): string {
  const cell = identifier(column.name);
  const type = fieldType(column);
  if (type === "REAL") return `if(isfinite(${cell}::DOUBLE), ${cell}::DOUBLE, NULL)`;
  // A time with no zone is some place's own, and a Z would pass it off as UTC.
  const zone = column.type.includes("TIME ZONE") ? "Z" : "";
  if (type === "DATETIME") return `strftime(${cell}::TIMESTAMP, '%Y-%m-%dT%H:%M:%S.%g${zone}')`;
  return type === "BOOLEAN" ? cell : asText(column);
}
