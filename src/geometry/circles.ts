import type { Geometry } from "geojson";
import { boxesAround, indexBoxes } from "./boxes.ts";
import { distanceMeters, type LonLat } from "./ellipsoid.ts";
import type { PointIndex, PolygonIndex } from "./polygon-index.ts";
import { partsOf, pathsOf } from "./shapes.ts";

/** Circles round each row's points. They go by distance, as a drawn circle's sides cut inside it. */
export function indexCircles(centres: readonly (Geometry | null)[], meters: number): PointIndex {
  const circles = centres.flatMap((geometry, owner) =>
    pointsOf(geometry).flatMap((centre) =>
      boxesAround(centre, meters).map((box) => ({ owner, centre, box })),
    ),
  );
  const circlesIn = indexBoxes(circles, ({ box }) => box);
  return {
    boxes: circles.map(({ box }) => box),
    containing(longitude, latitude) {
      const owners = circlesIn([longitude, latitude, longitude, latitude])
        .filter(({ centre }) => distanceMeters(centre, [longitude, latitude]) <= meters)
        .map(({ owner }) => owner);
      return [...new Set(owners)].sort((a, b) => a - b);
    },
  };
}

/** Tests points against the circles, and lines and polygons against their drawing. */
export function withDrawing(circles: PointIndex, drawn: PolygonIndex): PolygonIndex {
  return {
    ...circles,
    touches: (geometry) =>
      drawn.touches(geometry) ||
      pointsOf(geometry).some((point) => circles.containing(point[0], point[1]).length > 0),
  };
}

function pointsOf(geometry: Geometry | null): LonLat[] {
  return partsOf(geometry).flatMap((part) => (part.type === "Point" ? pathsOf(part).flat() : []));
}
