import type { Geometry } from "geojson";
import type { Engine } from "../../duckdb/engine.ts";
import { readParquet } from "../../duckdb/sql.ts";
import { centreOf, interiorPointOf } from "../../geometry/shapes.ts";
import type { LonLat } from "../../geometry/sphere.ts";
import type { Bbox } from "../../wire/values.ts";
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
  /** Of a region, the extent of its towns. */
  box?: Bbox;
  /** The table that it came from. */
  table: BuiltInName;
  outline?: Geometry;
}

const COUNTY_WORD = / (county|parish|borough|census area)$/;

export type KnownPlaces = ReturnType<typeof createKnownPlaces>;

/** Looks names up in the built-in tables. Each takes a folded name, and gives the largest first. */
export function createKnownPlaces(engine: Engine, fileOf: (name: BuiltInName) => Promise<string>) {
  const table = async (name: BuiltInName) => readParquet(await fileOf(name));
  let allRegions: KnownPlace[] | undefined;

  const townsWhere = async (condition: string, key: string, order = "") =>
    engine.rows<KnownPlace>(
      `SELECT 'town' AS kind, name, name_keys AS keys, region, region_code AS regionCode,
         iso_a2 AS countryCode, [longitude, latitude] AS centre, population,
         towns.kind = 'capital' AS isCapital, 'towns' AS "table"
       FROM ${await table("towns")} AS towns WHERE ${condition}
       ORDER BY ${order} population DESC NULLS LAST, id LIMIT 200`,
      { parameters: { key } },
    );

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

    towns: (key: string) =>
      townsWhere(
        "list_has_any(name_keys, [$key, regexp_replace($key, '^st ', 'saint '), regexp_replace($key, '^saint ', 'st ')])",
        key,
      ),

    townsSpeltLike: (key: string) =>
      townsWhere(
        "jaro_winkler_similarity(name_keys[1], $key) > 0.92 AND abs(length(name_keys[1]) - length($key)) < 3",
        key,
        "jaro_winkler_similarity(name_keys[1], $key) + log(coalesce(population, 1)) / 50 DESC,",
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
        "us_counties",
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
      return found.map((country) => ({ ...country, name: countryName(code), keys: [key] }));
    },
  };
}

/** "Springfield, Illinois, United States": looked up again, it gives the same place. */
export function labelOf({ kind, name, region, countryCode }: KnownPlace): string {
  if (kind === "country") return `${name} (country)`;
  if (kind === "region")
    return `${name} ${countryCode === "US" ? "State" : "Province"}, ${countryName(countryCode)}`;
  return [name, region, countryName(countryCode)].filter(Boolean).join(", ");
}

/** A circle that would hold the town at 1,500 people to the square kilometre. */
export function townRadiusKm({ population }: KnownPlace): number {
  return Math.min(25, Math.max(1, Math.round(Math.sqrt((population ?? 0) / 1500 / Math.PI))));
}
