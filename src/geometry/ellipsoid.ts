import geographiclib from "geographiclib-geodesic";

/** Longitude, then latitude, in degrees. */
export type LonLat = readonly [longitude: number, latitude: number];

const { WGS84, DISTANCE, AZIMUTH, LATITUDE, LONGITUDE } = geographiclib.Geodesic;
const ECCENTRICITY_SQUARED = WGS84.f * (2 - WGS84.f);

/** The ground curves most along a meridian at the equator, and least at a pole. */
export const LEAST_RADIUS = WGS84.a * (1 - ECCENTRICITY_SQUARED);
export const GREATEST_RADIUS = WGS84.a / (1 - WGS84.f);

export const RADIANS = Math.PI / 180;
/** The shortest degree of latitude, so that a box sized by it is never too small. */
export const METERS_PER_DEGREE = LEAST_RADIUS * RADIANS;

/** The shortest way over the WGS 84 ellipsoid, as SQL's `distance_m` gives it. */
export function distanceMeters([lonA, latA]: LonLat, [lonB, latB]: LonLat): number {
  return WGS84.Inverse(latA, lonA, latB, lonB, DISTANCE).s12 ?? Number.NaN;
}

/** A way over the ground. Its bearing is in degrees clockwise from north, at the start. */
export interface Course {
  meters: number;
  bearing: number;
}

export function courseBetween([lonA, latA]: LonLat, [lonB, latB]: LonLat): Course {
  const { s12 = 0, azi1 = 0 } = WGS84.Inverse(latA, lonA, latB, lonB, DISTANCE | AZIMUTH);
  return { meters: s12, bearing: azi1 };
}

export function destination([longitude, latitude]: LonLat, { meters, bearing }: Course): LonLat {
  const { lon2 = 0, lat2 = 0 } = WGS84.Direct(
    latitude,
    longitude,
    bearing,
    meters,
    LATITUDE | LONGITUDE,
  );
  return [lon2, lat2];
}

/** The length of one degree of longitude, and of latitude, at that latitude. */
export function metersPerDegree(latitude: number): [east: number, north: number] {
  const across = primeVerticalRadius(latitude);
  const along = (across / WGS84.a) ** 3 * LEAST_RADIUS;
  return [across * Math.cos(latitude * RADIANS) * RADIANS, along * RADIANS];
}

/** Metres from the Earth's centre. */
export function geocentric([longitude, latitude]: LonLat): [x: number, y: number, z: number] {
  const radius = primeVerticalRadius(latitude);
  const fromAxis = radius * Math.cos(latitude * RADIANS);
  return [
    fromAxis * Math.cos(longitude * RADIANS),
    fromAxis * Math.sin(longitude * RADIANS),
    radius * (1 - ECCENTRICITY_SQUARED) * Math.sin(latitude * RADIANS),
  ];
}

function primeVerticalRadius(latitude: number): number {
  return WGS84.a / Math.sqrt(1 - ECCENTRICITY_SQUARED * Math.sin(latitude * RADIANS) ** 2);
}

/** The same meridian, named within 180 degrees of `reference`. */
export function longitudeNear(longitude: number, reference = 0): number {
  const gap = longitude - reference;
  return Math.abs(gap) <= 180 ? longitude : longitude - 360 * Math.round(gap / 360);
}

/** The weighted mean direction, which the date line does not disturb. */
export function meanPosition(weighted: Iterable<[LonLat, number]>): LonLat {
  let [x, y, z] = [0, 0, 0];
  for (const [[longitude, latitude], weight] of weighted) {
    const across = weight * Math.cos(latitude * RADIANS);
    x += across * Math.cos(longitude * RADIANS);
    y += across * Math.sin(longitude * RADIANS);
    z += weight * Math.sin(latitude * RADIANS);
  }
  return [Math.atan2(y, x) / RADIANS, Math.atan2(z, Math.hypot(x, y)) / RADIANS];
}

/** "250 m", "1.5 km". */
export function formatDistance(meters: number): string {
  if (meters < 1000) return `${Number(meters.toFixed(1))} m`;
  return `${Number((meters / 1000).toFixed(3))} km`;
}
