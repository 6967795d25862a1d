import { Problem } from "../../../base/problem.ts";
import { findColumn, type StoredTable, typeOf } from "../../../duckdb/stored-table.ts";
import type { LayerStyle, StyleRequest, WorkedStyle } from "../../../wire/style.ts";
import { byCategory, byClass, type Coloring, figure } from "./classes.ts";
import { toHex } from "./palettes.ts";
import { type Reader, rangeOf, type Variable } from "./variables.ts";

/** Looks at a layer's rows to turn a request into a style. `alongside` shares its colour scale. */
export async function workOutStyle(
  table: StoredTable,
  request: StyleRequest,
  reader: Reader,
  alongside?: Variable,
): Promise<WorkedStyle> {
  const style: LayerStyle = {};
  const sentences: string[] = [];
  const coloring = await colorOf(table, request, reader, alongside);
  if (coloring) style.color = coloring.color;
  if (request.size_by) {
    requirePoints(table, "Sizing");
    const variable = numeric({ table, column: findColumn(table, request.size_by) });
    const { min, max } = await rangeOf([variable], reader);
    style.size = { field: variable.column.name, min, max };
    const sign = min < 0 ? ", whatever its sign" : "";
    sentences.push(
      `Sized by ${variable.column.name}${sign}, from ${figure(min)} to ${figure(max)}.`,
    );
  }
  if (request.label_by) {
    style.label = { field: findColumn(table, request.label_by).name };
    sentences.push(`Labelled with ${style.label.field}.`);
  }
  // The colours come last, since they end in a list.
  return { style, description: [...sentences, coloring?.description ?? []].flat().join(" ") };
}

async function colorOf(
  table: StoredTable,
  request: StyleRequest,
  reader: Reader,
  alongside: Variable | undefined,
): Promise<Coloring | undefined> {
  const { color_by, method, color, breaks, classes, palette } = request;
  const own = color_by ? { table, column: findColumn(table, color_by) } : undefined;
  const scale = [own ?? [], alongside ?? []].flat();
  if (method === "heat") {
    requirePoints(table, "A heat map");
    const weight = own && {
      field: own.column.name,
      max: (await rangeOf(scale.map(numeric), reader)).max,
    };
    const description = `A heat map of ${weight ? weight.field : "the points' density"}.`;
    return { color: { type: "heat", weight }, description };
  }
  if (!own) {
    if (color)
      return { color: { type: "single", color: toHex(color) }, description: "One colour." };
    if (!(method || breaks?.length || classes || palette)) return undefined;
    const names = table.columns.filter((column) => typeOf(column) !== "shape");
    const listed = names.slice(0, 30).map(({ name }) => name);
    throw invalidStyle(`Name a column in color_by: ${listed.join(", ")}.`);
  }
  if (new Set(scale.map(({ column }) => typeOf(column))).size > 1) {
    throw invalidStyle("To share a scale, both columns must be numbers, or both text.");
  }
  const graduated = method
    ? method !== "category"
    : breaks?.length || typeOf(own.column) === "number";
  return graduated ? byClass(numeric(own), scale, request, reader) : byCategory(own, scale, reader);
}

function numeric(variable: Variable): Variable {
  const { name, type } = variable.column;
  if (typeOf(variable.column) === "number") return variable;
  throw invalidStyle(
    `${name} is ${type}, not a number. Use method category, or cast it in a query.`,
  );
}

function requirePoints({ name, geometryTypes = [] }: StoredTable, what: string): void {
  if (geometryTypes.some((type) => type.includes("Point"))) return;
  throw invalidStyle(
    `${what} needs points, and ${name} has none. Make them with ST_PointOnSurface in a query.`,
  );
}

function invalidStyle(detail: string): Problem {
  return new Problem("invalid_style", detail);
}
