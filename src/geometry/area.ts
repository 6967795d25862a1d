import type { Geometry } from "geojson";
import { edgesOf, type Path, polygonsOf } from "./shapes.ts";

const SEMI_MINOR_METERS = 6_356_752.314_245;
const ECCENTRICITY = 0.081_819_190_842_6;

/** On the WGS 84 ellipsoid. */
export function areaSquareMeters(geometry: Geometry | null): number {
  return polygonsOf(geometry)
    .flatMap((rings) => rings.map((ring, at) => ringArea(ring) * (at === 0 ? 1 : -1)))
    .reduce((sum, area) => sum + area, 0);
}

function ringArea(ring: Path): number {
  const strips = edgesOf(ring).map(
    ([from, to]) => ((to[0] - from[0]) * (zoneArea(from[1]) + zoneArea(to[1]))) / 720,
  );
  return Math.abs(strips.reduce((sum, strip) => sum + strip, 0));
}

/** Between the equator and a parallel, all the way round. */
export function zoneArea(latitude: number): number {
  const sine = Math.sin((latitude * Math.PI) / 180);
  const scaled = ECCENTRICITY * sine;
  return (
    Math.PI *
    SEMI_MINOR_METERS ** 2 *
    (sine / (1 - scaled ** 2) + Math.atanh(scaled) / ECCENTRICITY)
  );
}
