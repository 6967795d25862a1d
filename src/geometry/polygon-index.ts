import type { Geometry } from "geojson";
import type { Bbox } from "../wire/values.ts";
import { boxOf, indexBoxes, splitAtDateLine } from "./boxes.ts";
import { type LonLat, longitudeNear } from "./ellipsoid.ts";
import {
  crossingAt,
  type Edge,
  edgesOf,
  partsOf,
  pathsOf,
  polygonsOf,
  type Rings,
} from "./shapes.ts";

export interface PointIndex {
  /** One for each polygon, within ±180°. Empty when no geometry was a polygon. */
  boxes: Bbox[];
  /** Which geometries hold the point, in order. On a shared edge, exactly one of the two does. */
  containing(longitude: number, latitude: number): number[];
}

/** Answers questions about many polygons, however detailed, without the spatial extension. */
export interface PolygonIndex extends PointIndex {
  /** Whether a shape has any point in common with any of the polygons. */
  touches(geometry: Geometry | null): boolean;
}

interface Part {
  owner: number;
  rings: Rings;
  box: Bbox;
  /** Built on first use: most parts of a large layer are never asked about. */
  edgesIn?: (box: Bbox) => Edge[];
}

export function indexPolygons(geometries: readonly (Geometry | null)[]): PolygonIndex {
  const parts = geometries.flatMap((geometry, owner) =>
    polygonsOf(geometry).map((rings): Part => ({ owner, rings, box: boxOf(rings[0] ?? []) })),
  );
  // A shape drawn across the date line runs past 180, and is listed on both sides.
  const entries = parts.flatMap((part) => splitAtDateLine(part.box).map((box) => ({ part, box })));
  const entriesIn = indexBoxes(entries, ({ box }) => box);
  const partsIn = (box: Bbox) =>
    (box[2] > 180 ? splitAtDateLine(box).flatMap(entriesIn) : entriesIn(box)).map(
      ({ part }) => part,
    );

  function containing(longitude: number, latitude: number): number[] {
    const owners = partsIn([longitude, latitude, longitude, latitude])
      .filter((part) => holds(part, [longitude, latitude]))
      .map(({ owner }) => owner);
    return owners.length > 1 ? [...new Set(owners)].sort((a, b) => a - b) : owners;
  }

  function someEdge(box: Bbox, test: (edge: Edge) => boolean): boolean {
    return partsIn(box).some((part) => {
      const shift = longitudeFor(part, box[0]) - box[0];
      return edgesIn(part, [box[0] + shift, box[1], box[2] + shift, box[3]]).some(([from, to]) =>
        test([
          [from[0] - shift, from[1]],
          [to[0] - shift, to[1]],
        ]),
      );
    });
  }

  return {
    boxes: entries.map(({ box }) => box),
    containing,
    touches: (geometry) =>
      partsOf(geometry).some((shape) => {
        const paths = pathsOf(shape);
        const [outline = []] = paths;
        if (outline[0] && containing(outline[0][0], outline[0][1]).length > 0) return true;
        const box = boxOf(outline);
        const nearby = partsIn(box);
        if (nearby.length === 0) return false;
        const crosses = (edge: Edge) => someEdge(boxOf(edge), (other) => edgesMeet(edge, other));
        if (paths.flatMap(edgesOf).some(crosses)) return true;
        if (shape.type !== "Polygon") return false;
        const enclosing: Part = { owner: 0, rings: paths, box };
        return nearby.some(({ rings }) => rings[0]?.[0] && holds(enclosing, rings[0][0]));
      }),
  };
}

function edgesIn(part: Part, box: Bbox): Edge[] {
  part.edgesIn ??= indexBoxes(part.rings.flatMap(edgesOf), boxOf);
  return part.edgesIn(box);
}

function longitudeFor({ box }: Part, longitude: number): number {
  return longitudeNear(longitude, (box[0] + box[2]) / 2);
}

/** Counts the edges that a ray due east crosses. */
function holds(part: Part, [given, latitude]: LonLat): boolean {
  const longitude = longitudeFor(part, given);
  const crossed = edgesIn(part, [longitude, latitude, Infinity, latitude]).filter(
    (edge) => (crossingAt(edge, latitude) ?? -Infinity) > longitude,
  );
  return crossed.length % 2 === 1;
}

function edgesMeet([a, b]: Edge, [c, d]: Edge): boolean {
  const side = (from: LonLat, to: LonLat, point: LonLat) =>
    Math.sign((to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0]));
  return side(a, b, c) * side(a, b, d) <= 0 && side(c, d, a) * side(c, d, b) <= 0;
}
