import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import type { PostgisSourceConfig } from "../../config/file.ts";
import { identifier } from "../../duckdb/sql.ts";
import type { Ask } from "./connection.ts";

export const WGS84 = 4326;
/** The shapes that need no work before DuckDB can read them. */
const STRAIGHT = /^(Multi)?(Point|LineString|Polygon)[ZM]*$/;

export interface RemoteColumn {
  /** As expressions know it. The main shape is `geometry`, as in every layer. */
  name: string;
  /** As the table knows it. */
  storedAs: string;
  /** PostgreSQL's name for it, such as `int4`; a domain's base type. */
  type: string;
  comment: string | null;
  /** Of a shape, where the column's type says: `MultiPolygon`. */
  shape?: string;
  /** Of a shape, where the column's type or the config file says. */
  srid?: number;
  /** The SRID is only the config file's word, and rows may hold 0. */
  isAssumed?: boolean;
}

export interface RemoteTable {
  /** The source's name. */
  name: string;
  /** Quoted, with its schema. */
  relation: string;
  comment: string | null;
  /** Tables have pages to sample, and views do not. */
  hasPages: boolean;
  /** Row-level security applies to our role. */
  isRestricted: boolean;
  columns: RemoteColumn[];
}

export const isShape = ({ type }: { type: string }): boolean => /^geo(metry|graphy)$/.test(type);

/** The name as it was written, and failing that as SQL would read it. */
const DESCRIBE = `
  SELECT json_build_object(
    'relation', format('%I.%I', nspname, relname),
    'comment', obj_description(c.oid, 'pg_class'),
    'hasPages', relkind IN ('r', 'm', 'p'),
    'isRestricted', row_security_active(c.oid),
    'columns', (
      SELECT json_agg(json_build_object(
          'storedAs', attname,
          'type', coalesce(base.typname, own.typname),
          'written', coalesce(format_type(base.oid, own.typtypmod), format_type(atttypid, atttypmod)),
          'comment', col_description(c.oid, attnum)) ORDER BY attnum)
      FROM pg_attribute JOIN pg_type own ON own.oid = atttypid LEFT JOIN pg_type base ON base.oid = own.typbasetype
      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND has_column_privilege(c.oid, attnum, 'SELECT')))
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid = coalesce(to_regclass($1), to_regclass($2))`;

/** Hosted databases keep PostGIS in a schema of its own. */
const FIND_POSTGIS = `
  SELECT set_config('search_path', concat_ws(',', nullif(current_setting('search_path'), ''), extnamespace::regnamespace), true)
  FROM pg_extension WHERE extname = 'postgis'`;

interface Described extends Omit<RemoteTable, "name" | "columns"> {
  columns: (Pick<RemoteColumn, "storedAs" | "type" | "comment"> & { written: string })[] | null;
}

/** The columns that our role may read, as of now. */
export async function describeRemote(
  ask: Ask,
  name: string,
  declared: PostgisSourceConfig,
): Promise<RemoteTable> {
  await ask(FIND_POSTGIS);
  const asWritten = declared.table.split(".").map(identifier).join(".");
  const { rows } = await ask(DESCRIBE, [asWritten, declared.table]);
  const found: Described | null = JSON.parse(rows[0]?.[0] ?? "null");
  if (!found) throw misdeclared(name, `its database has no table or view ${declared.table}`);
  if (!found.columns) throw misdeclared(name, `its role may not read ${declared.table}`);

  const shapes = found.columns.filter(isShape).map(({ storedAs }) => storedAs);
  const main = declared.geometry ?? (shapes.includes("geometry") ? "geometry" : shapes[0]);
  if (main && !shapes.includes(main))
    throw misdeclared(name, `${declared.table} has no geometry column ${cut(main, 80)}`);
  const columns = found.columns.map(({ written, ...column }): RemoteColumn => {
    const isNamesake = main && column.storedAs.toLowerCase() === "geometry";
    const other = isNamesake ? `${column.storedAs}_stored` : column.storedAs;
    const named = { ...column, name: column.storedAs === main ? "geometry" : other };
    if (!isShape(column)) return named;
    const [, shape, srid] = /\((\w+)(?:,(\d+))?\)$/.exec(written) ?? [];
    const typed = Number(srid) || (column.type === "geography" ? WGS84 : undefined);
    return { ...named, shape, srid: typed ?? declared.srid, isAssumed: !typed };
  });
  return { ...found, name, columns };
}

function misdeclared(name: string, fault: string): Problem {
  return new Problem("unavailable", `The source ${name} cannot be read: ${fault}.`, {
    fixHint: `Whoever runs this server should check it under "sources" in the config file.`,
  });
}

/** A shape as it is stored, with its SRID. */
export function storedShape({ storedAs, srid, isAssumed }: RemoteColumn): string {
  const cell = `${identifier(storedAs)}::geometry`;
  return srid && isAssumed
    ? `(CASE ST_SRID(${cell}) WHEN 0 THEN ST_SetSRID(${cell}, ${srid}) ELSE ${cell} END)`
    : cell;
}

/** A cell as expressions and results see it. */
export function cellOf(column: RemoteColumn): string {
  const { storedAs, type, shape = "", srid, isAssumed } = column;
  // In four bytes, 1.1 does not equal 1.1, and the sum of a million rows is out by percents.
  if (type === "float4") return `nullif(${identifier(storedAs)}, 'NaN')::text::float8`;
  // Loaders write NaN for a missing value, and PostgreSQL takes it for greater than any number.
  if (type === "float8") return `nullif(${identifier(storedAs)}, 'NaN')`;
  if (type === "money") return `${identifier(storedAs)}::numeric`;
  if (!isShape(column)) return identifier(storedAs);
  const straight = STRAIGHT.test(shape)
    ? storedShape(column)
    : `ST_CurveToLine(${storedShape(column)})`;
  return srid === WGS84 && !isAssumed ? straight : `ST_Transform(${straight}, ${WGS84})`;
}

export function mainShape({ columns }: RemoteTable): RemoteColumn | undefined {
  return columns.find((column) => column.name === "geometry" && isShape(column));
}

/** The table as expressions see it, under the source's name. The planner leaves out the cells that go unused. */
export function viewOf(table: RemoteTable, narrowing = ""): string {
  const cells = table.columns.map((column) => `${cellOf(column)} AS ${identifier(column.name)}`);
  return `(SELECT ${cells.join(", ")} FROM ${table.relation} ${narrowing}) AS ${identifier(table.name)}`;
}
