import { describeTable, selectToParquet } from "../../../../duckdb/parquet.ts";
import { literal, readParquet } from "../../../../duckdb/sql.ts";
import { numbered, ROW, type StoredTable } from "../../../../duckdb/stored-table.ts";
import { BUILT_IN } from "../../../../sources/gazetteer/catalog.ts";
import {
  FORMER_COUNTIES,
  REDRAWN,
  RENAMED_COUNTIES,
} from "../../../../sources/gazetteer/county-changes.ts";
import type { Gazetteer } from "../../../../sources/gazetteer/index.ts";
import { US_STATES } from "../../../../sources/gazetteer/us-states.ts";
import type { ToolContext } from "../../../../tools/tool.ts";
import { type Boundaries, columnScheme, lookUp, SUCCESSORS, stateSpellings } from "./schemes.ts";

/** The built-in boundaries, and Overture's level for each. */
export const OUTLINES = {
  natural_earth_countries: "country",
  us_states: "region",
  us_counties: "county",
  us_counties_2017: "county",
};
export type OutlineName = keyof typeof OUTLINES;

type Description = Omit<Boundaries, keyof StoredTable | "notes">;

const NATION = ["United States", "United States of America", "US", "USA", "U.S."];
const CONTINENTS = [
  "Africa",
  "Americas",
  "Asia",
  "Europe",
  "North America",
  "Oceania",
  "South America",
];

export async function builtInOutlines(
  gazetteer: Gazetteer,
  name: OutlineName,
  context: ToolContext,
): Promise<Boundaries> {
  const edition = gazetteer.edition(name);
  const { source } = BUILT_IN[edition];
  context.credit(source);
  if (name === "natural_earth_countries")
    context.doubt(
      "The countries' own population_estimate and gdp_million_usd are from about 2009.",
    );
  const { file, facts } = await describeTable(await gazetteer.file(edition), context);
  const table = { ...facts, name, file };
  const description =
    name === "natural_earth_countries"
      ? countries(table, await gazetteer.countryKeys())
      : (name === "us_states" ? states : counties)(table);
  return {
    ...table,
    ...description,
    derive: gazetteer.derive,
    notes: [`${source.name}: ${source.note}`],
  };
}

/**
 * Figures belong on the outlines of their own time. Where a table has rows for counties of 2017 and
 * none for those that replaced them, the old outlines take their place.
 */
export async function withCountiesOfTheTable(
  gazetteer: Gazetteer,
  boundaries: Boundaries,
  usedRows: string,
  context: ToolContext,
): Promise<Boundaries | undefined> {
  if (boundaries.name !== "us_counties") return undefined;
  const used = await context.engine.rows<{ fips: string; isFormer: boolean }>(
    `SELECT fips, ${SUCCESSORS} IS NOT NULL AS "isFormer" FROM ${boundaries.listing} WHERE ${ROW} IN (${usedRows})`,
    { signal: context.signal },
  );
  const changes = REDRAWN.filter(
    ({ before, after }) =>
      used.some(({ fips, isFormer }) => isFormer && before.test(fips)) &&
      !used.some(({ fips }) => after.test(fips)),
  );
  if (changes.length === 0) return undefined;
  const isIn = (side: "before" | "after") =>
    `regexp_matches(fips, ${literal(changes.map((change) => change[side].source).join("|"))})`;
  const select = `FROM ${readParquet(boundaries.file)} WHERE NOT ${isIn("after")} UNION ALL
    FROM ${readParquet(await gazetteer.file("us_counties_2017"))} WHERE ${isIn("before")} ORDER BY fips`;
  const { file, facts } = await describeTable(await selectToParquet(select, context), context);
  context.credit(BUILT_IN.us_counties_2017.source);
  const table = { ...facts, name: boundaries.name, file };
  const notes = changes.map(({ what }) => `The table has ${what}, so their old outlines are used.`);
  return { ...table, ...counties(table), notes: [...notes, ...boundaries.notes] };
}

function countries(table: StoredTable, keys: string): Description {
  return {
    listing: `(SELECT *, NULL::BIGINT[] AS ${SUCCESSORS} FROM ${numbered(table)} JOIN ${readParquet(keys)} USING (name))`,
    label: "name",
    kinds: [],
    schemes: [
      { name: "iso_a2", role: "code", texts: "[iso_a2] || other_a2", title: "ISO 3166" },
      { name: "iso_a3", role: "code", texts: "[iso_a3] || other_a3" },
      { name: "iso_numeric", role: "code", texts: "iso_numeric", header: /iso|m49|country|ccn3/i },
      { name: "name", role: "name", texts: "[name, iso_a3] || other_names" },
      {
        name: "fips_10_4",
        role: "code",
        texts: "fips_10_4",
        title: "FIPS 10-4",
        header: /fips|gec/i,
        isRare: true,
      },
    ],
    builtIn: { edgeMeters: 5000, wider: ["World", "European Union", "Euro area", ...CONTINENTS] },
  };
}

function states(table: StoredTable): Description {
  return {
    listing: `(SELECT *, NULL::BIGINT[] AS ${SUCCESSORS} FROM ${numbered(table)})`,
    label: "name",
    kinds: ["state", "commonwealth", "territory"],
    schemes: [
      {
        name: "fips",
        role: "code",
        texts: "[fips, fips || '000', 'US' || fips]",
        header: /state|^st$/i,
      },
      { name: "postal", role: "code", texts: "[postal, 'US-' || postal]" },
      {
        name: "name",
        role: "name",
        texts: String.raw`list_filter(${stateSpellings("fips")}, lambda text: NOT regexp_matches(text, '\d'))`,
      },
    ],
    builtIn: { edgeMeters: 2000, country: "US", wider: NATION },
  };
}

function counties(table: StoredTable): Description {
  const renamed = (field: "oldFips" | "oldName") =>
    lookUp(
      "fips",
      RENAMED_COUNTIES.map((county) => [county.fips, literal(county[field])]),
    );
  // From 500 up, these four states number cities, some of which share a county's name.
  const kind = "if(regexp_matches(fips, '^(24|29|32|51)[5-9]'), ' city', ' county')";
  return {
    listing: `(FROM ${numbered(table)} UNION ALL BY NAME ${formerCounties(table)})`,
    label: "name || ', ' || state_postal || ' (' || fips || ')'",
    kinds: [
      "county",
      "parish",
      "borough",
      "city borough",
      "census area",
      "municipio",
      "municipality",
      "planning region",
    ],
    schemes: [
      {
        name: "fips",
        role: "code",
        texts: `[fips, ${renamed("oldFips")}]`,
        header: /county|cnty/i,
      },
      { name: "name", role: "name", texts: `[name, name || ${kind}, ${renamed("oldName")}]` },
      {
        name: "county_fips",
        role: "code",
        texts: "[fips[3:]]",
        header: /county|cnty|^co(fips|fp)?$/i,
        isPartial: true,
      },
      { ...columnScheme("state", "parent"), texts: stateSpellings("state_fips") },
    ],
    builtIn: { edgeMeters: 2000, country: "US", wider: NATION, parents: "us_states" },
  };
}

function formerCounties(table: StoredTable): string {
  const rows = FORMER_COUNTIES.map(({ fips, name, successors }, at) => {
    const state = US_STATES.find((each) => fips.startsWith(each.fips));
    const texts = [fips, name, state?.fips, state?.name, state?.postal].map((text = "") =>
      literal(text),
    );
    return `(${table.rows + at}, ${texts.join(", ")}, [${successors.map(literal).join(", ")}])`;
  });
  return `SELECT former.* EXCLUDE (codes), list(today.${ROW} ORDER BY list_position(codes, today.fips)) AS ${SUCCESSORS}
    FROM (VALUES ${rows.join(", ")}) AS former(${ROW}, fips, name, state_fips, state, state_postal, codes)
    JOIN ${numbered(table)} AS today ON list_contains(codes, today.fips)
    WHERE former.fips NOT IN (SELECT fips FROM ${numbered(table)}) GROUP BY ALL`;
}
