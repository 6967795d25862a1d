import type { Bbox } from "../../src/wire/values.ts";

const EQUATOR_METRES = 6_378_137;
const ECCENTRICITY_SQUARED = 0.006_694_38;
/** If the scale at the map's edge is further than this from the bar's, the bar says where it holds. */
const MAX_DRIFT = 0.05;

const UNITS = [
  { large: ["km", 1000], small: ["m", 1] },
  { large: ["mi", 1609.344], small: ["ft", 0.3048] },
] as const;

/** Along a parallel of the WGS 84 ellipsoid. */
function metresPerDegree(latitude: number): number {
  const radians = (latitude * Math.PI) / 180;
  const radius = EQUATOR_METRES / Math.sqrt(1 - ECCENTRICITY_SQUARED * Math.sin(radians) ** 2);
  return (radius * Math.cos(radians) * Math.PI) / 180;
}

/** The longest round distances that fit in `room` pixels, metric first, at the middle latitude. */
export function scaleOf([west, south, east, north]: Bbox, width: number, room: number) {
  const isWide = (at: number) =>
    [south, north].some(
      (edge) => Math.abs(metresPerDegree(edge) / metresPerDegree(at) - 1) > MAX_DRIFT,
    );
  const middle = (south + north) / 2;
  const latitude = isWide(middle) ? Math.round(middle) : middle;
  const metresPerPixel = (metresPerDegree(latitude) * (east - west)) / width;
  const bars = UNITS.map(({ large, small }) => {
    const [unit, metres] = room * metresPerPixel >= large[1] ? large : small;
    const most = (room * metresPerPixel) / metres;
    const power = 10 ** Math.floor(Math.log10(most));
    const amount = ([5, 2].find((step) => step * power <= most) ?? 1) * power;
    const label = `${amount.toLocaleString("en-US")} ${unit}`;
    return { label, length: (amount * metres) / metresPerPixel };
  });
  const parallel = latitude ? `${Math.abs(latitude)}° ${latitude > 0 ? "N" : "S"}` : "the equator";
  return { bars, holdsAt: isWide(middle) ? parallel : undefined };
}
