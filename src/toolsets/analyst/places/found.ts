import type { Geometry } from "geojson";
import { Problem } from "../../../base/problem.ts";
import { asking } from "../../../base/question.ts";
import { count } from "../../../base/text.ts";
import type { LonLat } from "../../../geometry/ellipsoid.ts";
import type { GeocoderServices } from "../../../sources/geocoder/index.ts";
import type { Source } from "../../../wire/values.ts";

/** What a search for a name works with. */
export interface SearchContext extends GeocoderServices {
  signal: AbortSignal;
  progress?(done: number, total: number): void;
  cachedOnly?: boolean;
}

/** The answer to a name, whichever source gave it. */
export interface Found {
  name: string;
  /** For cards and layers, where the name alone would not say which: "Portland, Maine". */
  title?: string;
  /** The name with its region and country, or its address. */
  label: string;
  category: string | null;
  centre: LonLat;
  boundary?: Geometry;
  overtureId?: string;
  confidence?: number | null;
  websites?: string[] | null;
  address?: string | null;
  population?: number | null;
  /** For a settlement with no boundary: the radius that suits it. */
  radiusKm?: number;
  sources: Source[];
  notes: string[];
  /** Why it may not be the place, or the outline, that was meant. */
  doubts?: string[];
  /** What else has the name, the likeliest first. */
  others?: { label: string; centre: LonLat }[];
}

const MAX_OPTIONS = 8;

export function ambiguous(name: string, options: string[], parameter = "place_name"): Problem {
  const choices = options.slice(0, MAX_OPTIONS);
  const shown = choices.map((option) => JSON.stringify(option));
  const more = options.length - shown.length;
  return asking(
    "ambiguous_place",
    {
      text: `Which “${name}” do you mean?`,
      options: choices.map((label) => ({ label, arguments: { [parameter]: label } })),
    },
    `${JSON.stringify(name)} could be: ${shown.join(", ")}${more > 0 ? `, or ${count(more, "other")}` : ""}.`,
  );
}

/** In the order that people write, and with the letters that leave no doubt. */
export function coordinatesOf([longitude, latitude]: LonLat): string {
  const side = (degrees: number, sides: string) =>
    `${Math.abs(degrees).toFixed(5)}°${sides[degrees < 0 ? 1 : 0]}`;
  return `${side(latitude, "NS")} ${side(longitude, "EW")}`;
}

const COORDINATES = /^\(?(-?\d+(?:\.\d+)?)°?\s*([NS]?)[,\s]\s*(-?\d+(?:\.\d+)?)°?\s*([EW]?)\)?$/i;

/** "37.786, -122.401" or "37.786°N 122.401°W": latitude first, as maps and phones give it. */
export function parseCoordinates(text: string): LonLat | undefined {
  const [, latitude, south = "", longitude, west = ""] = COORDINATES.exec(text.trim()) ?? [];
  if (!latitude || !longitude) return undefined;
  if (Math.abs(Number(latitude)) > 90 || Math.abs(Number(longitude)) > 180)
    throw new Problem(
      "invalid_place",
      `${text} is off the globe. Give latitude first, then longitude.`,
    );
  return [
    Number(longitude) * (/w/i.test(west) ? -1 : 1),
    Number(latitude) * (/s/i.test(south) ? -1 : 1),
  ];
}
