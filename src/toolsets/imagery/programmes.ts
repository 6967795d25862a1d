import type { Source } from "../../wire/values.ts";

/** What differs between the imagery programmes, once their pixels are read. */
export interface Programme {
  name: string;
  /** The field that its picture is stored in. */
  field: string;
  /** The longest side of an area. */
  mostKilometres: number;
  /** What to do about a larger one. */
  beyond: string;
  /** A thinner area is widened to this, and a single point gets ten times as much. */
  leastMetres: number;
  ndviCaveat: string;
  source(date: string): Source & { credit: string };
}

export const NAIP: Programme = {
  name: "NAIP",
  field: "naip_image",
  mostKilometres: 60,
  beyond: "Choose a smaller area, or use fetch_sentinel_image, which also works outside the US.",
  leastMetres: 50,
  ndviCaveat: "NAIP is not calibrated, so its NDVI does not compare between years.",
  source: (date) => ({
    name: "NAIP aerial imagery",
    release: date,
    licence: "Public domain",
    credit: "NAIP, USDA Farm Service Agency",
    note: `Captured ${date}. Read from Microsoft's Planetary Computer.`,
  }),
};

export const SENTINEL: Programme = {
  name: "Sentinel-2",
  field: "sentinel_image",
  mostKilometres: 250,
  beyond: "Choose a smaller area, or show a NASA GIBS layer.",
  leastMetres: 200,
  ndviCaveat: "NDVI is from surface reflectance, leaving out cloud and cloud shadow.",
  source: (date) => ({
    name: "Sentinel-2 Level-2A",
    release: date,
    licence: "Copernicus open data",
    credit: `Contains modified Copernicus Sentinel data ${date.slice(0, 4)}`,
    note: `Captured ${date}. Read from Element 84's Earth Search.`,
  }),
};
