import type { Geometry } from "geojson";
import { boxesAround, boxOf, indexBoxes } from "./boxes.ts";
import { distanceMeters, type LonLat, longitudeNear, RADIANS } from "./ellipsoid.ts";
import { type Edge, edgesOf, partsOf, pathsOf } from "./shapes.ts";

const FIRST_REACH_METERS = 200;
const MAX_REACH_METERS = 4e6;

/** Measures from a point to the nearest part of a shape's lines. Undefined if it has none. */
export function distanceToLines(shape: Geometry | null): ((point: LonLat) => number) | undefined {
  const lines = partsOf(shape).filter(({ type }) => type === "LineString");
  const edges = lines.flatMap(pathsOf).flatMap(edgesOf);
  if (edges.length === 0) return undefined;
  const search = indexBoxes(edges, boxOf);
  const nearestOf = (some: Edge[], point: LonLat) =>
    some.reduce(
      (least, edge) => Math.min(least, distanceMeters(point, footOn(edge, point))),
      Infinity,
    );
  return (point) => {
    for (let reach = FIRST_REACH_METERS; reach < MAX_REACH_METERS; reach *= 4) {
      const meters = nearestOf(boxesAround(point, reach).flatMap(search), point);
      if (meters <= reach) return meters;
    }
    return nearestOf(edges, point);
  };
}

/** Found on a plane that is true at the point. Being a little off along the edge costs almost nothing. */
function footOn([[fromX, fromY], [toX, toY]]: Edge, [longitude, latitude]: LonLat): LonLat {
  const squeeze = Math.cos(latitude * RADIANS) ** 2;
  const [dx, dy] = [toX - fromX, toY - fromY];
  const east = longitudeNear(longitude, fromX + dx / 2) - fromX;
  const along =
    (east * dx * squeeze + (latitude - fromY) * dy) / (dx * dx * squeeze + dy * dy || 1);
  const share = Math.min(Math.max(along, 0), 1);
  return [fromX + share * dx, fromY + share * dy];
}
