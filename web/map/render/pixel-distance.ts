import type { Geometry, Position } from "geojson";
import type { MapLibreMap, Point } from "maplibre-gl";

/** How far a spot on the screen is from a shape's nearest point, line or edge. */
export function pixelsTo(map: MapLibreMap, spot: Point, geometry: Geometry): number {
  const { lng } = map.unproject(spot);
  let least = Infinity;
  for (const path of pathsOf(geometry)) {
    // On the copy of the world that the spot is on.
    const shift = 360 * Math.round((lng - (path[0]?.[0] ?? 0)) / 360);
    const corners = path.map(([x = 0, y = 0]) => map.project([x + shift, y]));
    for (const [at, from] of corners.entries())
      least = Math.min(least, spot.dist(footOn(from, corners[at + 1] ?? from, spot)));
  }
  return least;
}

function footOn(from: Point, to: Point, spot: Point): Point {
  const [edge, offset] = [to.sub(from), spot.sub(from)];
  const along = (offset.x * edge.x + offset.y * edge.y) / (from.distSqr(to) || 1);
  return from.add(edge.mult(Math.min(Math.max(along, 0), 1)));
}

/** A point is a path of one position. */
function pathsOf(geometry: Geometry): Position[][] {
  switch (geometry.type) {
    case "Point":
      return [[geometry.coordinates]];
    case "MultiPoint":
      return geometry.coordinates.map((position) => [position]);
    case "LineString":
      return [geometry.coordinates];
    case "MultiPolygon":
      return geometry.coordinates.flat();
    case "GeometryCollection":
      return geometry.geometries.flatMap(pathsOf);
    default:
      return geometry.coordinates;
  }
}
