import { isRecord } from "../../base/json.ts";

import { cutAtDateLine } from "../../geometry/date-line.ts";
import { fromPolygons, polygonsOf } from "../../geometry/shapes.ts";

type Position = GeoJSON.Position;

/** What had to be done to one shape. */
export interface ShapeRepairs {
  /** A point's third coordinate, or `true` if another shape had some. */
  height?: number | true;
  closedRing?: boolean;
  crossedDateLine?: boolean;
}

class Malformed extends Error {}

/** A flat, well-formed copy of a geometry, or undefined if it is past mending. */
export function tidyGeometry(given: unknown, done: ShapeRepairs): GeoJSON.Geometry | undefined {
  try {
    const flat = geometry(given, done, 0);
    const isArea = flat.type === "Polygon" || flat.type === "MultiPolygon";
    return done.crossedDateLine && isArea
      ? fromPolygons(polygonsOf(flat).flatMap(cutAtDateLine))
      : flat;
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

function geometry(given: unknown, done: ShapeRepairs, depth: number): GeoJSON.Geometry {
  if (!isRecord(given) || depth > 8) throw new Malformed();
  const position = (item: unknown): Position => {
    const [x = 0, y = 0, z] = list(item, coordinate, 2);
    if (given.type === "Point" && depth === 0) done.height = Number.isNaN(z) ? undefined : z;
    else if (z) done.height = true;
    return [x, y];
  };
  const line = (item: unknown) => unwrapped(list(item, position, 2), done);
  const ring = (item: unknown) => {
    const points = list(item, position, 3);
    const [first = [], last = []] = [points[0], points.at(-1)];
    if (first[0] !== last[0] || first[1] !== last[1]) {
      points.push(first);
      done.closedRing = true;
    }
    if (points.length < 4) throw new Malformed();
    return unwrapped(points, done, { isRing: true });
  };
  const rings = (item: unknown) =>
    list(item, ring).map((hole, _, [outer = []]) =>
      done.crossedDateLine ? within(outer, hole) : hole,
    );
  const { coordinates, geometries } = given;
  switch (String(given.type).toLowerCase()) {
    case "point":
      return { type: "Point", coordinates: position(coordinates) };
    case "multipoint":
      return { type: "MultiPoint", coordinates: list(coordinates, position) };
    case "linestring":
      return { type: "LineString", coordinates: line(coordinates) };
    case "multilinestring":
      return { type: "MultiLineString", coordinates: list(coordinates, line) };
    case "polygon":
      return { type: "Polygon", coordinates: rings(coordinates) };
    case "multipolygon":
      return { type: "MultiPolygon", coordinates: list(coordinates, rings) };
    case "geometrycollection":
      return {
        type: "GeometryCollection",
        geometries: list(geometries, (item) => geometry(item, done, depth + 1)),
      };
    default:
      throw new Malformed();
  }
}

function list<Item>(given: unknown, read: (item: unknown) => Item, least = 1): Item[] {
  if (!Array.isArray(given) || given.length < least) throw new Malformed();
  return given.map(read);
}

function coordinate(given: unknown, axis?: number): number {
  const number = typeof given === "string" && given.trim() ? Number(given) : given;
  if (typeof number === "number" && Number.isFinite(number)) return number;
  if (axis !== undefined && axis > 1) return Number.NaN;
  throw new Malformed();
}

/** A hole goes wherever its outer ring was carried. */
function within(outer: Position[], hole: Position[]): Position[] {
  const west = outer.reduce((least, [x = 0]) => Math.min(least, x), Infinity);
  const isLeftBehind = hole.every(([x = 0]) => x < west);
  return isLeftBehind ? hole.map(([x = 0, y = 0]) => [x + 360, y]) : hole;
}

/** A step from 170 to -170 goes the short way, so the line carries on to 190. */
function unwrapped(points: Position[], done: ShapeRepairs, { isRing = false } = {}): Position[] {
  const isFar = (x: number) => Math.abs(x) > 90 && Math.abs(x) < 180;
  let turns = 0;
  let fewest = 0;
  const turnsAt = points.map(([x = 0], index) => {
    const before = points[index - 1]?.[0] ?? x;
    if (isFar(x) && isFar(before) && x * before < 0) turns += Math.sign(before);
    fewest = Math.min(fewest, turns);
    return turns;
  });
  // A ring that ends a whole turn away goes round a pole, and is already as flat as it can be.
  const areDegrees = () =>
    points.every(([x = 0, y = 0]) => Math.abs(x) <= 180 && Math.abs(y) <= 90);
  if (!turnsAt.some(Boolean) || (isRing && turns !== 0) || !areDegrees()) return points;
  done.crossedDateLine = true;
  return points.map(([x = 0, y = 0], index) => [x + 360 * ((turnsAt[index] ?? 0) - fewest), y]);
}
