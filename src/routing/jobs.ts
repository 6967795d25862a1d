import type { Geometry } from "geojson";
import type { LonLat } from "../geometry/ellipsoid.ts";
import type { Bbox } from "../wire/values.ts";

/** Leaving a place and reaching it differ, wherever streets are one-way. */
export const DIRECTIONS = ["from", "to"] as const;

export interface AreaJob {
  /** By row. */
  places: (Geometry | null)[];
  /** In rising order. */
  minutes: number[];
  /** One area for all of the places together. */
  merge: boolean;
  direction: (typeof DIRECTIONS)[number];
  /** The areas need only be right inside these boxes. */
  within?: Bbox[];
}

export interface TravelArea {
  /** The row of its place, unless merged. */
  row: number | null;
  minutes: number;
  /** WKB. */
  shape: Uint8Array | null;
}

export interface TripJob {
  /** By row. */
  from: (LonLat | null)[];
  to: (LonLat | null)[];
  /** Only so many trips from each origin, the quickest. */
  nearest?: number;
}

/** Only trips that can be made are listed. */
export interface Trip {
  from: number;
  to: number;
  seconds: number;
  meters: number;
  /** WKB. */
  shape: Uint8Array | null;
}

/** By row: metres from a place to its street. Null if it is on none, undefined if that does not matter. */
export type Gaps = (number | null | undefined)[];
