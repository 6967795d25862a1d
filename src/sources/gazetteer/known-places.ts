import type { Geometry } from "geojson";
import { count } from "../../base/text.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { literal, readParquet } from "../../duckdb/sql.ts";
import type { LonLat } from "../../geometry/ellipsoid.ts";
import { centreOf, interiorPointOf } from "../../geometry/shapes.ts";
import type { Bbox } from "../../wire/values.ts";
import { groupBy } from "../group-by.ts";
import type { BuiltInName } from "./catalog.ts";
import { countryCode, countryName } from "./countries.ts";
import { fold, foldSql } from "./fold.ts";

/** A town, county, region or country in the built-in data. */
export interface KnownPlace {
  kind: "town" | "county" | "region" | "country";
  name: string;
  /** Its names, folded. */
  keys: string[];
  region: string | null;
  regionCode: string | null;
  countryCode: string;
  /** Of a region, its largest town. */
  centre: LonLat;
  /** Of a region, the sum of its towns. */
  population: number | null;
  isCapital?: boolean;
  /** It was found by a foreign, former or informal name. */
  isAlias?: boolean;
  /** The words that came with its name may point to it, however small it is. */
  mayBeMeant?: boolean;
  /** Of a region, the extent of its towns. */
  box?: Bbox;
  /** The table that it came from. */
  table: BuiltInName;
  outline?: Geometry;
}

const COUNTY_WORD = / (county|parish|borough|census area|planning region)$/;
const SHORTENED = [
  ["st", "saint"],
  ["ste", "sainte"],
  ["mt", "mount"],
  ["ft", "fort"],
];

export type KnownPlaces = ReturnType<typeof createKnownPlaces>;

interface Files {
  file(name: BuiltInName): Promise<string>;
  edition(name: BuiltInName): BuiltInName;
  townNames(): Promise<string>;
}

const MAX_NAMESAKES = 200;
const TOWN_COLUMNS = `'town' AS kind, name, name_keys AS keys, region, region_code AS regionCode,
  iso_a2 AS countryCode, [longitude, latitude] AS centre, population,
  towns.kind = 'capital' AS isCapital, 'towns' AS "table"`;

/** Looks names up in the built-in tables. Each takes a folded name, and gives the largest first. */
export function createKnownPlaces(engine: Engine, { file, edition, townNames }: Files) {
  const table = async (name: BuiltInName) => readParquet(await file(name));
  let allRegions: KnownPlace[] | undefined;

  /** One query for any number of names. */
  async function townsByKey(keys: string[]): Promise<Map<string, KnownPlace[]>> {
    const rows = await engine.rows<KnownPlace & { id: string; key: string }>(
      `SELECT id, key, NOT is_own AS isAlias, ${TOWN_COLUMNS} FROM ${readParquet(await townNames())} AS towns
       WHERE key IN (${[...new Set(keys.flatMap(formsOf))].map(literal).join(", ") || "NULL"}) ORDER BY id`,
    );
    const byForm = groupBy(rows, ({ key }) => key);
    return new Map(
      keys.map((key) => {
        const found = formsOf(key).flatMap((form) => byForm.get(form) ?? []);
        const towns = [...groupBy(found, ({ id }) => id).values()]
          .flatMap((same) => same.find(({ isAlias }) => !isAlias) ?? same.slice(0, 1))
          .map((town) => (town.isAlias ? { ...town, keys: [...town.keys, key] } : town))
          .sort((a, b) => (b.population ?? 0) - (a.population ?? 0));
        return [key, towns.slice(0, MAX_NAMESAKES)];
      }),
    );
  }

  async function regions(): Promise<KnownPlace[]> {
    allRegions ??= await engine.rows<KnownPlace>(
      `SELECT 'region' AS kind, region AS name, [${foldSql("region")}] AS keys, region,
         region_code AS regionCode, iso_a2 AS countryCode, sum(population)::BIGINT AS population,
         arg_max([longitude, latitude], coalesce(population, 0)) AS centre, 'towns' AS "table",
         [min(longitude), min(latitude), max(longitude), max(latitude)] AS box
       FROM ${await table("towns")} WHERE region IS NOT NULL
       GROUP BY region, region_code, iso_a2 ORDER BY population DESC`,
    );
    return allRegions;
  }

  async function outlined(name: BuiltInName, columns: string, condition: string, key: string) {
    const rows = await engine.rows<KnownPlace & { outline: Geometry }>(
      `SELECT ${columns}, geometry AS outline, '${name}' AS "table" FROM ${await table(name)} WHERE ${condition}`,
      { parameters: { key } },
    );
    return rows.flatMap((row) => {
      const centre = interiorPointOf(row.outline) ?? centreOf(row.outline);
      return centre ? [{ ...row, centre }] : [];
    });
  }

  return {
    regions,

    townsByKey,

    towns: async (key: string) => (await townsByKey([key])).get(key) ?? [],

    townsSpeltLike: async (key: string) =>
      engine.rows<KnownPlace>(
        `SELECT ${TOWN_COLUMNS} FROM ${await table("towns")} AS towns
         WHERE jaro_winkler_similarity(name_keys[1], $key) > 0.92 AND abs(length(name_keys[1]) - length($key)) < 3
         ORDER BY jaro_winkler_similarity(name_keys[1], $key) + log(coalesce(population, 1)) / 50 DESC, id LIMIT 3`,
        { parameters: { key } },
      ),

    /** US states come with their outlines. */
    async regionsNamed(key: string): Promise<KnownPlace[]> {
      const bare = key.replace(/^state of | (state|province)$/, "");
      const named = (await regions()).filter(({ keys }) => keys.includes(bare));
      return Promise.all(
        named.map(async (region) => {
          if (region.countryCode !== "US") return region;
          const [state] = await outlined(
            "us_states",
            "name",
            "postal = $key",
            region.regionCode ?? "",
          );
          return { ...region, ...state };
        }),
      );
    },

    async counties(key: string): Promise<KnownPlace[]> {
      const [ending] = COUNTY_WORD.exec(key) ?? [];
      if (!ending) return [];
      const counties = await outlined(
        edition("us_counties"),
        "'county' AS kind, name, state AS region, state_postal AS regionCode, 'US' AS countryCode, NULL AS population",
        `${foldSql("name")} = $key ORDER BY state, fips`,
        key.slice(0, -ending.length),
      );
      const titled = ending.replace(/ \w/g, (start) => start.toUpperCase());
      return counties.map((county) => ({
        ...county,
        name: county.name + titled,
        keys: [key, fold(county.name)],
      }));
    },

    async countries(key: string): Promise<KnownPlace[]> {
      const code = countryCode(key.replace(/ country$/, ""));
      if (!code) return [];
      const found = await outlined(
        "natural_earth_countries",
        "'country' AS kind, NULL AS region, NULL AS regionCode, iso_a2 AS countryCode, population_estimate AS population",
        "iso_a2 = $key",
        code,
      );
      const name = countryName(code);
      // "Granada" is Grenada only in Spanish.
      const isAlias = !key.includes(fold(name));
      return found.map((country) => ({ ...country, name, keys: [key], isAlias }));
    },
  };
}

/** "Mt Vernon" is Mount Vernon, and "Saint Louis" St. Louis. */
function formsOf(key: string): string[] {
  const words = key.split(" ");
  const withEach = (side: 0 | 1) =>
    words.map((word) => SHORTENED.find((pair) => pair.includes(word))?.[side] ?? word).join(" ");
  return [key, withEach(0), withEach(1)];
}

/** "Springfield, Illinois, United States". */
export function labelOf({ kind, name, region, countryCode }: KnownPlace): string {
  if (kind === "country") return `${name} (country)`;
  if (kind === "region")
    return `${name} ${countryCode === "US" ? "State" : "Province"}, ${countryName(countryCode)}`;
  return [name, region, countryName(countryCode)].filter(Boolean).join(", ");
}

/** An answer to "which one?": looked up again, it gives this place and no other. */
export function choiceOf(place: KnownPlace): string {
  if (place.kind !== "town" || place.region) return labelOf(place);
  const size = place.population ? count(place.population, "person", "people") : "size not known";
  return `${labelOf(place)} (${size})`;
}

/** A circle that would hold the town at 1,500 people to the square kilometre. */
export function townRadiusKm({ population }: Pick<KnownPlace, "population">): number {
  return Math.min(25, Math.max(1, Math.round(Math.sqrt((population ?? 0) / 1500 / Math.PI))));
}
