import type { Geometry } from "geojson";
import { boxesAround, indexBoxes } from "./boxes.ts";
import { distanceMeters, type LonLat } from "./ellipsoid.ts";
import type { PolygonIndex } from "./polygon-index.ts";
import { partsOf, pathsOf } from "./shapes.ts";

/**
 * The index of circles that were drawn round `centres`, row for row. Their sides cut inside the
 * radius, so a point is tested by its distance instead.
 */
export function indexCircles(
  drawn: PolygonIndex,
  centres: readonly (Geometry | null)[],
  meters: number,
): PolygonIndex {
  const circles = centres.flatMap((geometry, owner) =>
    pointsOf(geometry).flatMap((centre) =>
      boxesAround(centre, meters).map((box) => ({ owner, centre, box })),
    ),
  );
  const circlesIn = indexBoxes(circles, ({ box }) => box);

  function containing(longitude: number, latitude: number): number[] {
    const owners = circlesIn([longitude, latitude, longitude, latitude])
      .filter(({ centre }) => distanceMeters(centre, [longitude, latitude]) <= meters)
      .map(({ owner }) => owner);
    return [...new Set(owners)].sort((a, b) => a - b);
  }

  return {
    boxes: circles.map(({ box }) => box),
    containing,
    touches: (geometry) =>
      drawn.touches(geometry) ||
      pointsOf(geometry).some((point) => containing(point[0], point[1]).length > 0),
  };
}

function pointsOf(geometry: Geometry | null): LonLat[] {
  return partsOf(geometry).flatMap((part) => (part.type === "Point" ? pathsOf(part).flat() : []));
}
