import type { Geometry, LineString, MultiPolygon, Point, Polygon } from "geojson";
import { distanceMeters, type LonLat, meanPosition } from "./ellipsoid.ts";

/** A line, or a closed ring. */
export type Path = LonLat[];
/** An outer ring, then its holes. */
export type Rings = Path[];
export type SimpleShape = Point | LineString | Polygon;

/** The single points, lines and polygons that a geometry is made of. */
export function partsOf(geometry: Geometry | null): SimpleShape[] {
  if (!geometry) return [];
  switch (geometry.type) {
    case "GeometryCollection":
      return geometry.geometries.flatMap(partsOf);
    case "MultiPoint":
      return geometry.coordinates.map((coordinates) => ({ type: "Point", coordinates }));
    case "MultiLineString":
      return geometry.coordinates.map((coordinates) => ({ type: "LineString", coordinates }));
    case "MultiPolygon":
      return geometry.coordinates.map((coordinates) => ({ type: "Polygon", coordinates }));
    default:
      // An empty point has NaN for coordinates, and other empty shapes have none.
      return Number.isFinite(pathsOf(geometry)[0]?.[0]?.[0]) ? [geometry] : [];
  }
}

/** A point is a path of one position. */
export function pathsOf({ type, coordinates }: SimpleShape): Path[] {
  const paths =
    type === "Point" ? [[coordinates]] : type === "LineString" ? [coordinates] : coordinates;
  return paths as unknown as Path[];
}

export function fromPaths(type: SimpleShape["type"], paths: Path[]): SimpleShape {
  const coordinates = { Point: paths[0]?.[0], LineString: paths[0], Polygon: paths }[type];
  return { type, coordinates } as unknown as SimpleShape;
}

export function polygonsOf(geometry: Geometry | null): Rings[] {
  return partsOf(geometry)
    .filter(({ type }) => type === "Polygon")
    .map(pathsOf);
}

export function fromPolygons(polygons: Rings[]): Polygon | MultiPolygon {
  const coordinates = polygons.map((rings) => rings.map((ring) => ring.map(([x, y]) => [x, y])));
  return coordinates.length === 1 && coordinates[0]
    ? { type: "Polygon", coordinates: coordinates[0] }
    : { type: "MultiPolygon", coordinates };
}

export function pointAt([longitude, latitude]: LonLat): Point {
  return { type: "Point", coordinates: [longitude, latitude] };
}

export type Edge = [from: LonLat, to: LonLat];

export function edgesOf(path: Path): Edge[] {
  return path.slice(1).map((to, index) => [path[index] ?? to, to]);
}

/** The middle of the outline, which for a circle is its centre even where ±180° cuts it. */
export function centreOf(geometry: Geometry | null): LonLat | undefined {
  const outlines = partsOf(geometry).map((part) => pathsOf(part)[0] ?? []);
  const weighted = outlines.flatMap((outline): [LonLat, number][] => {
    if (outline.length === 1) return outline.map((position) => [position, 1]);
    const isCut = ([from, to]: Edge) => Math.abs(from[0]) === 180 && from[0] === to[0];
    return edgesOf(outline)
      .filter((edge) => !isCut(edge))
      .flatMap((edge) => edge.map((end): [LonLat, number] => [end, distanceMeters(...edge)]));
  });
  return weighted.length > 1 ? meanPosition(weighted) : weighted[0]?.[0];
}

/** A point well inside the polygons: the middle of the widest stretch at half a part's height. */
export function interiorPointOf(geometry: Geometry | null): LonLat | undefined {
  let widest: { width: number; middle: LonLat } | undefined;
  for (const rings of polygonsOf(geometry)) {
    const latitudes = (rings[0] ?? []).map(([, latitude]) => latitude).sort((a, b) => a - b);
    const latitude = ((latitudes[0] ?? 0) + (latitudes.at(-1) ?? 0)) / 2;
    const crossings = rings
      .flatMap(edgesOf)
      .flatMap((edge) => crossingAt(edge, latitude) ?? [])
      .sort((a, b) => a - b);
    for (let index = 0; index + 1 < crossings.length; index += 2) {
      const [west = 0, east = 0] = crossings.slice(index, index + 2);
      if (east - west > (widest?.width ?? 0))
        widest = { width: east - west, middle: [(west + east) / 2, latitude] };
    }
  }
  return widest?.middle;
}

/** The longitude at which an edge crosses a parallel. Only an edge's lower end counts as on it. */
export function crossingAt([from, to]: Edge, latitude: number): number | undefined {
  if (from[1] > latitude === to[1] > latitude) return undefined;
  // Neighbours run along a shared edge in opposite directions, and must round it alike.
  const [low, high] = from[1] < to[1] ? [from, to] : [to, from];
  return low[0] + ((latitude - low[1]) / (high[1] - low[1])) * (high[0] - low[0]);
}
