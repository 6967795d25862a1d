export const MODE_NAMES = ["walk", "bike", "drive"] as const;

export type Mode = (typeof MODE_NAMES)[number];

/** Who travels. */
export interface Traveller {
  mode: Mode;
  /** One speed for every street, in place of the mode's own. */
  kmh?: number;
}

interface ModeRules {
  /** Overture's names for this traveller. */
  names: string[];
  /** Classes of road that only a rule which names the traveller opens. */
  closed: string[];
  /** A car's speed goes by the road, and this is the most that it can be. */
  kmh: number;
  /** A place further than this from every street is on none. */
  maxGapMeters: number;
  /** How far from a street an area reaches. */
  offStreetMeters: number;
  maxMinutes: number;
}

const FOOTWAYS = ["footway", "pedestrian", "steps", "bridleway"];

export const MODES: Record<Mode, ModeRules> = {
  walk: {
    names: ["foot"],
    closed: ["motorway"],
    kmh: 5,
    maxGapMeters: 500,
    offStreetMeters: 100,
    maxMinutes: 120,
  },
  bike: {
    names: ["bicycle", "vehicle"],
    closed: ["motorway", ...FOOTWAYS],
    kmh: 15,
    maxGapMeters: 500,
    offStreetMeters: 150,
    maxMinutes: 120,
  },
  drive: {
    names: ["car", "motor_vehicle", "vehicle"],
    closed: [...FOOTWAYS, "cycleway", "path", "track"],
    kmh: 130,
    maxGapMeters: 1000,
    offStreetMeters: 250,
    maxMinutes: 60,
  },
};

/** For a road with no posted limit. */
const CAR_KMH = new Map([
  ["motorway", 90],
  ["trunk", 85],
  ["primary", 65],
  ["secondary", 55],
  ["tertiary", 40],
  ["unclassified", 25],
  ["residential", 25],
  ["living_street", 10],
]);
const OTHER_CAR_KMH = 15;

/** The one speed for every street, or null where it goes by the road. */
export function steadyKmh({ mode, kmh }: Traveller): number | null {
  return kmh ?? (mode === "drive" ? null : MODES[mode].kmh);
}

export function kmhOn(traveller: Traveller, roadClass: string, posted?: number): number {
  return (
    steadyKmh(traveller) ??
    Math.min(posted || (CAR_KMH.get(roadClass) ?? OTHER_CAR_KMH), MODES.drive.kmh)
  );
}

/** A drive makes about this much ground, as the crow flies. Most make less. */
const USUAL_DRIVE_KMH = 50;

/** Few trips of so many minutes end further off than this. */
export function usualMeters({ mode, kmh }: Traveller, minutes: number): number {
  return farthestMeters(
    { mode, kmh: kmh ?? (mode === "drive" ? USUAL_DRIVE_KMH : undefined) },
    minutes,
  );
}

/** No trip of so many minutes ends further off than this. */
export function farthestMeters(
  { mode, kmh = MODES[mode].kmh }: Traveller,
  minutes: number,
): number {
  return (kmh * 1000 * minutes) / 60;
}
