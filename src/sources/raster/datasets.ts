import { basename } from "node:path";
import { Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import { parseAddress } from "../../outbound/guarded-client.ts";
import type { Dataset } from "../../raster/dataset.ts";
import type { Look } from "../../raster/picture/values.ts";
import type { Source } from "../../wire/values.ts";

export interface Raster {
  dataset: Dataset;
  /** The public dataset or a copy; one file that the operator chose; a user's link or upload. */
  origin: "published" | "configured" | "link" | "upload";
  /** Undefined for an upload, which has its own. */
  source?: Source;
  /** The same in larger cells. */
  coarser?: Dataset;
  /** What is known of it besides what its file says. */
  look?: Look & { unit?: string };
}

type Setting = "POPULATION_URL" | "ELEVATION_URL" | "LAND_COVER_URL";

export const POPULATION_YEARS = { first: 1975, lastObserved: 2020, last: 2030, step: 5 };

const WORLD_COVER_CLASSES = {
  10: "Tree cover",
  20: "Shrubland",
  30: "Grassland",
  40: "Cropland",
  50: "Built-up",
  60: "Bare/sparse vegetation",
  70: "Snow and ice",
  80: "Permanent water bodies",
  90: "Herbaceous wetland",
  95: "Mangroves",
  100: "Moss and lichen",
};

export function populationRaster(config: Config, year: number): Raster {
  const address = addressOf(config, "POPULATION_URL");
  if (!address.includes("{seconds}")) return configured(address);
  const inCellsOf = (seconds: number) => ({
    name: "GHS-POP",
    files: [address.replaceAll("{year}", String(year)).replaceAll("{seconds}", String(seconds))],
  });
  return published(
    { dataset: inCellsOf(3), coarser: inCellsOf(30) },
    {
      name: "GHS-POP",
      release: `R2023A, for ${year}`,
      licence: "CC BY 4.0",
      credit:
        "GHS-POP R2023A, European Commission JRC (Schiavina, Freire, Carioli and MacManus 2023)",
      note: "Census totals spread over built-up volume: where people live, not where they work. A shore cell counts only by its part inside an area, so coasts come out low.",
    },
  );
}

export function elevationRaster(config: Config): Raster {
  const address = addressOf(config, "ELEVATION_URL");
  const look = {
    title: "Elevation (m)",
    unit: "metres",
    ramp: "terrain",
    isClassed: false,
  } as const;
  if (!address.includes("{tile}")) return configured(address, look);
  const tile = (metres: number) =>
    address
      .replaceAll("{metres}", String(metres))
      .replaceAll("{tile}", `Copernicus_DSM_COG_${metres / 3}_{lat}_00_{lon}_00_DEM`);
  // A few countries' tiles are withheld at 30 m.
  const dataset = { name: "Copernicus DEM", files: [tile(30), tile(90)], degrees: 1 };
  return published(
    { dataset, look: { ...look, isSeaZero: true } },
    {
      name: "Copernicus DEM",
      release: "GLO-30",
      licence:
        "Copernicus DEM licence. The organisations in charge of the Copernicus programme by law or by delegation do not incur any liability for any use of the Copernicus WorldDEM-30",
      credit:
        "Produced using Copernicus WorldDEM-30 © DLR e.V. 2010-2014 and © Airbus Defence and Space GmbH 2014-2018 provided under COPERNICUS by the European Union and ESA; all rights reserved",
      note: "Metres above the EGM2008 geoid, of the surface in 2011 to 2015, with its roofs and trees. Summits read low. Sea is 0 near land, and has no data farther out.",
    },
  );
}

export function landCoverRaster(config: Config): Raster {
  const address = addressOf(config, "LAND_COVER_URL");
  const look = { title: "Land cover", isClassed: true };
  if (!address.includes("{tile}")) return configured(address, look);
  const files = [address.replaceAll("{tile}", "{lat}{lon}")];
  const dataset = { name: "ESA WorldCover", files, degrees: 3 };
  return published(
    { dataset, look: { ...look, classNames: WORLD_COVER_CLASSES } },
    {
      name: "ESA WorldCover",
      release: "2021, v200",
      licence: "CC BY 4.0",
      credit:
        "© ESA WorldCover project 2021 / Contains modified Copernicus Sentinel data (2021) processed by ESA WorldCover consortium",
      note: "Classed by a model from satellite pictures. Inshore sea is water, and open sea has no data.",
    },
  );
}

export function whyUnset(config: Config, setting: Setting): Problem | undefined {
  if (config[setting]) return undefined;
  const detail = `OFFLINE is set and ${setting} is not. Set it to a GeoTIFF's path or URL.`;
  return new Problem("not_configured", detail);
}

function addressOf(config: Config, setting: Setting): string {
  const address = config[setting];
  if (address) return address;
  throw whyUnset(config, setting);
}

function published(parts: Omit<Raster, "origin">, source: Source): Raster {
  return { ...parts, source, origin: "published" };
}

function configured(address: string, look?: Raster["look"]): Raster {
  const name = fileNameOf(address);
  const source = { name, note: "A raster that this server's operator chose." };
  return { dataset: { name, files: [address] }, source, look, origin: "configured" };
}

export function linkedRaster(address: string): Raster {
  const name = fileNameOf(parseAddress(address).href);
  const source = { name, note: `Read from ${new URL(address).host}` };
  return { dataset: { name, files: [address] }, source, origin: "link" };
}

/** A file does not say whether its cells can be added up, but its name often warns that they cannot. */
export const soundsLikeDensity = (name: string) =>
  /densit|(per[ _-]?|\/)(sq|km|ha\b|m2|m²)/i.test(name);

export const isUrl = (address: string) => /^https?:\/\//i.test(address);

/** Never a folder or a query string, which may be private. */
function fileNameOf(address: string): string {
  return basename(isUrl(address) ? new URL(address).pathname : address) || "The raster";
}
