/** Longitude, then latitude, in degrees. */
export type LonLat = readonly [longitude: number, latitude: number];

/** The mean radius, as Turf uses it, so that buffers and distances agree. */
const EARTH_RADIUS_METERS = 6_371_008.8;

export const RADIANS = Math.PI / 180;
export const METERS_PER_DEGREE = EARTH_RADIUS_METERS * RADIANS;

/** Along the great circle. */
export function distanceMeters([lonA, latA]: LonLat, [lonB, latB]: LonLat): number {
  const haversine =
    Math.sin(((latB - latA) * RADIANS) / 2) ** 2 +
    Math.cos(latA * RADIANS) *
      Math.cos(latB * RADIANS) *
      Math.sin(((lonB - lonA) * RADIANS) / 2) ** 2;
  return 2 * EARTH_RADIUS_METERS * Math.asin(Math.min(1, Math.sqrt(haversine)));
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
