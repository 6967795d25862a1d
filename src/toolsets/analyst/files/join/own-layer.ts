import type { Job } from "../../../../duckdb/parquet.ts";
import { identifier, literal, readParquet } from "../../../../duckdb/sql.ts";
import { numbered, type StoredTable, typeOf } from "../../../../duckdb/stored-table.ts";
import { namesCode } from "../../../../formats/columns/names.ts";
import { US_STATES } from "../../../../sources/gazetteer/us-states.ts";
import { keyColumns } from "./headers.ts";
import {
  type Boundaries,
  cellText,
  columnScheme,
  lookUp,
  type Scheme,
  SUCCESSORS,
  stateSpellings,
} from "./schemes.ts";

const NAME = /name|^nom|^nome|^naam|^navn|^nazwa|^gen$|^label$|^title$|名/i;
const PARENT =
  /state|stusps|^st(_|$)|prov|region|région|county|country|district|borough|parent|^(bundes)?land$|kreis|canton|estado|^uf$|d[eé]part|^adm\d|^name_[012]$/i;
const US_STATE = /state|stusps|^st(_|$)|^region$/i;
export const KINDS = [
  ...["county", "parish", "borough", "city borough", "census area", "municipio", "municipality"],
  ...["planning region", "province", "district", "prefecture", "governorate", "oblast", "state"],
];

interface Profile {
  name: string;
  distinct: number;
  /** Whether its values are words, rather than codes. */
  isWords: boolean;
}

/** Works out which columns of a layer name its boundaries, and which say what they lie in. */
export async function describeLayer(
  table: StoredTable,
  { engine, signal }: Job,
): Promise<Boundaries> {
  const profiles = keyColumns(table).map(
    ({
      name,
    }) => String.raw`{name: ${literal(name)}, "distinct": count(DISTINCT ${identifier(name)}),
      "isWords": coalesce(avg(regexp_matches(${cellText(name)}, '^\D{3}|^\D*$')::INT) > 0.5, false)}`,
  );
  const [{ columns } = { columns: [] }] = await engine.rows<{ columns: Profile[] }>(
    `SELECT [${profiles.join(", ")}] AS columns FROM ${readParquet(table.file)}`,
    { signal },
  );
  const isText = ({ name }: Profile) =>
    table.columns.some((column) => column.name === name && typeOf(column) === "text");
  // A header that says "name" counts double, so a county's is preferred to its state's or an id.
  const merit = ({ name, distinct, isWords }: Profile) =>
    distinct * (NAME.test(name) ? 2 : 1) * (isWords ? 1 : 0.4) * (PARENT.test(name) ? 0.9 : 1);
  const [named] = columns
    .filter((column) => isText(column) && !namesCode(column.name))
    .filter(
      ({ name, isWords, distinct }) => (isWords && distinct > table.rows / 4) || NAME.test(name),
    )
    .sort((a, b) => merit(b) - merit(a));

  const schemes = columns.map((column): Scheme => {
    const { name, distinct, isWords } = column;
    if (column === named) return columnScheme(name, "name");
    if (PARENT.test(name) && distinct <= table.rows * 0.75) return parentScheme(name);
    if (distinct <= table.rows / 2) return columnScheme(name, "group");
    return columnScheme(name, isWords && NAME.test(name) ? "name" : "code");
  });
  const withRole = (role: Scheme["role"]) => columns.filter((_, at) => schemes[at]?.role === role);
  const parents = withRole("parent").sort((a, b) => Number(b.isWords) - Number(a.isWords));
  const parent = parents.find(({ name }) => US_STATE.test(name)) ?? parents[0];
  const code = withRole("code")
    .filter(({ name }) => namesCode(name) || /id$/i.test(name))
    .sort((a, b) => b.distinct - a.distinct)[0];
  const words = [named && cellText(named.name), parent && parentLabel(parent.name)].filter(Boolean);
  return {
    ...table,
    listing: `(SELECT *, NULL::BIGINT[] AS ${SUCCESSORS} FROM ${numbered(table)})`,
    label: `concat_ws(' ', nullif(concat_ws(', ', ${words.join(", ") || "NULL"}), ''), ${code ? `'(' || ${cellText(code.name)} || ')'` : "NULL"})`,
    schemes,
    kinds: KINDS,
    notes: [],
  };
}

/** A layer may have STATEFP where the table says "Texas". */
export function parentScheme(name: string): Scheme {
  const text = cellText(name);
  const spellings = US_STATE.test(name)
    ? `coalesce(${stateSpellings(text)}, [${text}])`
    : `[${text}]`;
  return { name, role: "parent", texts: spellings };
}

export function parentLabel(name: string): string {
  const isFips = /fp|fips/i.test(name) && US_STATE.test(name);
  const names = US_STATES.map(({ fips, postal, name: state }): [string, string] => [
    isFips ? fips : `US-${postal}`,
    literal(state),
  ]);
  return `coalesce(${lookUp(cellText(name), names)}, ${cellText(name)})`;
}
