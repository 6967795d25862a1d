import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Feature, Geometry } from "geojson";
import { pointAt } from "../../geometry/shapes.ts";
import { hexWkb } from "../../geometry/wkb.ts";
import type { BuiltInName } from "./catalog.ts";
import {
  countryFacts,
  countryOutlines,
  naturalEarthTowns,
  postalCodeOf,
  usOutlines,
} from "./packages.ts";
import { townRows } from "./town-rows.ts";

export type OutlineName = "countries" | "states" | "towns";

const ROWS: Record<BuiltInName, () => object[]> = {
  natural_earth_countries() {
    const outlines = countryOutlines();
    return countryFacts().map((facts, at) => ({
      name: facts.name,
      admin_name: facts.admin,
      iso_a2: facts.adm0_a3 === "KOS" ? "XK" : facts.iso_a2,
      iso_a3: facts.iso_a3,
      continent: facts.continent,
      subregion: facts.subregion,
      population_estimate: facts.pop_est,
      gdp_million_usd: facts.gdp_md_est,
      income_group: facts.income_grp,
      geometry: outlines[at]?.geometry,
    }));
  },
  natural_earth_places: () =>
    naturalEarthTowns().map((town) => ({
      name: town.city,
      country_name: town.country,
      iso_a2: /^[A-Z]{2}$/.test(String(town.iso2)) ? town.iso2 : undefined,
      latitude: town.lat,
      longitude: town.lng,
      population_max: town.pop > 0 ? Math.round(town.pop) : undefined,
      timezone: town.timezone,
    })),
  towns: townRows,
  us_states: () =>
    usOutlines("states").map(({ id, name, geometry }) => ({
      fips: id,
      name,
      postal: postalCodeOf(id),
      geometry,
    })),
  us_counties() {
    const states = new Map(usOutlines("states").map(({ id, name }) => [id, name]));
    return usOutlines("counties").map(({ id, name, geometry }) => ({
      fips: id,
      name,
      state_fips: id.slice(0, 2),
      state: states.get(id.slice(0, 2)),
      state_postal: postalCodeOf(id.slice(0, 2)),
      geometry,
    }));
  },
};

const FEATURES: Record<OutlineName, () => Feature[]> = {
  countries() {
    const facts = countryFacts();
    return countryOutlines().map(({ geometry }, at) =>
      feature(geometry, { name: facts[at]?.name }),
    );
  },
  states: () => usOutlines("states").map(({ name, geometry }) => feature(geometry, { name })),
  towns: () =>
    naturalEarthTowns()
      .toSorted((a, b) => b.pop - a.pop)
      .map(({ city, pop, lng, lat }) =>
        feature(pointAt([lng, lat]), { name: city, population: Math.max(0, Math.round(pop)) }),
      ),
};

/** Runs in a worker. One JSON object a line, with any outline as hexadecimal WKB. */
export function writeRows({ name, file }: { name: BuiltInName; file: string }): void {
  const lines = ROWS[name]().map((row) =>
    JSON.stringify(
      "geometry" in row ? { ...row, geometry: hexWkb(row.geometry as Geometry) } : row,
    ),
  );
  writeFileSync(file, lines.join("\n"));
}

/** Runs in a worker. Gzipped GeoJSON, to about 100 m. */
export function writeOutlines({ name, file }: { name: OutlineName; file: string }): void {
  const text = JSON.stringify(
    { type: "FeatureCollection", features: FEATURES[name]() },
    (_, item) => (typeof item === "number" ? Math.round(item * 1000) / 1000 : item),
  );
  writeFileSync(file, gzipSync(text));
}

function feature(geometry: Geometry, properties: object): Feature {
  return { type: "Feature", geometry, properties };
}
