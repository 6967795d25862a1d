import { isRecord } from "../base/json.ts";
import type { Problem } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import { invalidQuery, type SqlNode, walkSql } from "./parse.ts";

/** The others read files, run SQL that was given as text, or change the instance. */
const TABLE_FUNCTIONS = new Set([
  "range",
  "generate_series",
  "unnest",
  "json_each",
  "json_tree",
  "st_generatepoints",
  "square_grid",
  "hex_grid",
  "nearest",
]);

/** These tell of the server, bind SQL that was given as text, or hold a thread. */
const REFUSED_FUNCTIONS = new Set([
  "current_query",
  "current_setting",
  "json_serialize_plan",
  "pg_get_viewdef",
  "pg_sleep",
  "sleep_ms",
  "write_log",
]);

/** PROJ opens the files that a definition names, and DuckDB's lock does not reach it. */
const PLAIN_CRS =
  /^([a-z]+:\w+|(\s*\+(proj|datum|ellps|units|zone|south|no_defs|k|lat_ts|(lat|lon|x|y|k)_\d)(=[\w.-]+)?(?=\s|$))+\s*)$/i;

/** These measure in the shapes' own units, and their counterparts in metres. */
const IN_METRES = new Map([
  ["st_area", "area_m2(g)"],
  ["st_buffer", "buffer_m(g, metres)"],
  ["st_distance", "distance_m(a, b)"],
  ["st_distance_geos", "distance_m(a, b)"],
  ["st_dwithin", "within_m(a, b, metres)"],
  ["st_dwithin_geos", "within_m(a, b, metres)"],
  ["st_length", "length_m(g)"],
  ["st_perimeter", "length_m(g)"],
]);

export interface Reads {
  /** In lower case, without the statement's own WITH tables. */
  tables: string[];
  functions: Set<string>;
}

/** What a statement reads. Refuses one that reaches for anything but named tables. */
export function checkReads(tree: SqlNode): Reads {
  const tables = new Set<string>();
  const functions = new Set<string>();
  walkSql(tree, (node, withNames) => {
    if (node.type === "BASE_TABLE") {
      const name = tableName(node);
      if (!withNames.has(name)) tables.add(name);
    } else if (node.type === "TABLE_FUNCTION") {
      checkTableFunction(nameOf(node.function));
      for (const name of tableArguments(node.function)) if (!withNames.has(name)) tables.add(name);
    } else if (node.type === "SHOW_REF" && !node.query) {
      throw invalidQuery("SHOW is not available. list_sources names every table.");
    } else if (node.class === "FUNCTION") {
      checkFunction(node);
      functions.add(nameOf(node));
    }
  });
  return { tables: [...tables], functions };
}

/** Why a statement's measures would be in degrees, if they would. */
export function inDegrees({ functions }: Reads): Problem | undefined {
  const used = [...IN_METRES].filter(([name]) => functions.has(name));
  if (used.length === 0 || functions.has("st_transform")) return undefined;
  return invalidQuery(
    used
      .map(([name, macro]) => `${name} would work in degrees, not metres. Use ${macro}.`)
      .join(" "),
    "Shapes are in longitude and latitude. To measure on a projection of your own, ST_Transform them first.",
  );
}

function nameOf(call: unknown): string {
  return isRecord(call) ? String(call.function_name).toLowerCase() : "";
}

function tableName({ catalog_name, schema_name, table_name }: SqlNode): string {
  return [catalog_name, schema_name, table_name].filter(Boolean).join(".").toLowerCase();
}

function checkTableFunction(name: string): void {
  if (TABLE_FUNCTIONS.has(name)) return;
  throw invalidQuery(
    `${cut(name, 60)}() cannot be used. SQL reads the sources and this thread's tables, by name.`,
    "list_sources names them. A file or a URL must be added to the thread first.",
  );
}

/** `nearest` reads the two tables that it is given the names of, bare or in quotes. */
function tableArguments(call: unknown): string[] {
  if (nameOf(call) !== "nearest") return [];
  const { children } = call as { children: SqlNode[] };
  return [0, 1].map((index) => {
    const { type, alias, column_names, value } = children[index] ?? {};
    const name = type === "COLUMN_REF" ? column_names : isRecord(value) && value.value;
    if (name && !alias && /^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(String(name)))
      return String(name).toLowerCase();
    throw invalidQuery(
      "nearest takes the names of two tables, then how many to find: FROM nearest(homes, schools, 1).",
      "To use some of a table's rows, name them first: WITH open AS (FROM schools WHERE …).",
    );
  });
}

function checkFunction(call: SqlNode): void {
  const name = nameOf(call);
  if (REFUSED_FUNCTIONS.has(name)) throw invalidQuery(`${name}() cannot be used.`);
  if (name !== "st_transform" || !Array.isArray(call.children)) return;
  // In `geometry.ST_Transform(…)` the shape is parsed as the schema.
  const systems = call.schema ? call.children : call.children.slice(1);
  if (systems.every(isPlainArgument)) return;
  throw invalidQuery(
    "ST_Transform takes its coordinate systems as plain codes, such as 'EPSG:4326'.",
    "distance_m, area_m2, length_m and buffer_m are true in metres with no transform.",
  );
}

function isPlainArgument(argument: SqlNode): boolean {
  if (isRecord(argument.cast_type)) return argument.cast_type.id === "BOOLEAN";
  return isRecord(argument.value) && PLAIN_CRS.test(String(argument.value.value));
}
