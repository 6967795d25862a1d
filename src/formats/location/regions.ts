import { createRequire } from "node:module";
import { wordsOf } from "../columns/names.ts";
import { shareOf } from "../reading/table.ts";

export type LonLat = [longitude: number, latitude: number];

interface Town {
  lng: number;
  lat: number;
  country: string;
  iso2: string | number;
  iso3: string;
  province: string;
  state_ansi?: string;
}

const REGION =
  /^(country|countries|nation|iso\d?|state|st|province|prov|region|région|región|land|bundesland|pays|país|pais|paese|estado|provincia|uf|kraj|страна|国家?)$/;
const LANGUAGES = ["en", "es", "fr", "de", "pt", "it", "nl", "pl", "ru", "zh", "ja"];
/** A sign or a swap moves a point by far more than this, and few places are further from a town. */
const REACH_DEGREES = 4;

let townsByRegion: Map<string, LonLat[]> | undefined;

const keyOf = (name: string) =>
  name
    .normalize("NFD")
    .replace(/[\p{M}.]/gu, "")
    .toLowerCase()
    .trim();

/** A country or province is known by its towns: enough to tell one hemisphere from another. */
function townsIn(region: string): LonLat[] | undefined {
  if (!townsByRegion) {
    const regions = new Map<string, LonLat[]>();
    const towns: Town[] = createRequire(import.meta.url)("city-timezones").cityMapping;
    for (const { lng, lat, country, iso2, iso3, province, state_ansi } of towns) {
      for (const name of [country, iso2, iso3, province, state_ansi]) {
        const key = typeof name === "string" && keyOf(name);
        if (key) (regions.get(key) ?? regions.set(key, []).get(key))?.push([lng, lat]);
      }
    }
    const codes = new Map(towns.map(({ iso2, iso3 }) => [String(iso2), keyOf(String(iso3))]));
    for (const language of LANGUAGES) {
      const names = new Intl.DisplayNames(language, { type: "region" });
      for (const [code, known] of codes) {
        const key = /^[A-Z]{2}$/.test(code) && keyOf(names.of(code) ?? "");
        if (key && !regions.has(key)) regions.set(key, regions.get(known) ?? []);
      }
    }
    townsByRegion = regions;
  }
  return townsByRegion.get(keyOf(region));
}

/** The first column that is named for countries or states, and mostly holds known ones. */
export function regionColumn<Named extends { name: string; cells: string[] }>(
  columns: Named[],
): Named | undefined {
  return columns.find(
    ({ name, cells }) =>
      wordsOf(name).some((word) => REGION.test(word)) && shareOf(cells, townsIn) >= 0.6,
  );
}

/** Undefined for a region that is not known. */
export function isNear(region: string, [x, y]: LonLat): boolean | undefined {
  const squeeze = Math.cos((y * Math.PI) / 180);
  return townsIn(region)?.some(
    ([lng, lat]) => Math.hypot((((lng - x + 540) % 360) - 180) * squeeze, lat - y) <= REACH_DEGREES,
  );
}
