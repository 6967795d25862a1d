import type { Feature, Geometry, Position } from "geojson";
import { Problem } from "../../../../base/problem.ts";
import { child, descendants, type XmlElement } from "../../../../base/xml.ts";

const MEMBER = /^(member|featureMembers?)$/;
const SHAPE =
  /^(Multi)?(Point|LineString|Curve|Polygon|Surface)$|^(MultiGeometry|Composite(Curve|Surface))$/;
const ROUND = /^(Arc|Circle|CubicSpline|BSpline|Bezier|Clothoid)/;

/** The features of a GML collection, with their coordinates in the order in which they are written. */
export function featuresIn(collection: XmlElement): {
  features: Feature<Geometry | null>[];
  crs?: string;
} {
  let crs: string | undefined;
  const members = collection.children
    .filter(({ name }) => MEMBER.test(name))
    .flatMap(({ children }) => children);
  const features = members.map(({ attributes, children }): Feature<Geometry | null> => {
    const parts = children.filter(({ name }) => name !== "boundedBy");
    const [shape] = parts.flatMap(shapesIn);
    crs ??= shape?.attributes.srsName;
    return {
      type: "Feature",
      id: attributes["gml:id"] ?? attributes.fid,
      properties: recordOf(parts.filter((part) => shapesIn(part).length === 0)),
      geometry: shape ? geometryOf(shape, 2) : null,
    };
  });
  return { features, crs };
}

function shapesIn({ children }: XmlElement): XmlElement[] {
  return children.flatMap((element) => (SHAPE.test(element.name) ? [element] : shapesIn(element)));
}

/** A property that comes several times is a list. */
function recordOf(elements: XmlElement[]): Record<string, unknown> {
  const values = new Map<string, unknown[]>();
  for (const element of elements)
    values.set(element.name, [...(values.get(element.name) ?? []), cellOf(element)]);
  return Object.fromEntries(
    [...values].map(([name, list]) => [name, list.length > 1 ? list : list[0]]),
  );
}

function cellOf({ children, text, attributes }: XmlElement): unknown {
  const [only, other] = children;
  if (!only) return text.trim() || attributes["xlink:href"] || null;
  return other ? recordOf(children) : cellOf(only);
}

function geometryOf(shape: XmlElement, outerAxes: number): Geometry {
  const axes = Number(shape.attributes.srsDimension ?? outerAxes);
  const positions = (element: XmlElement) => positionsOf(element, axes);
  const ringsOf = ({ children }: XmlElement) =>
    children.filter(({ name }) => /terior$|BoundaryIs$/.test(name)).map(positions);
  switch (shape.name) {
    case "Point":
      return { type: "Point", coordinates: positions(shape)[0] ?? [] };
    case "LineString":
    case "Curve":
    case "CompositeCurve":
      return { type: "LineString", coordinates: positions(shape) };
    case "Polygon":
      return { type: "Polygon", coordinates: ringsOf(shape) };
    case "Surface":
      return joined(
        descendants(child(shape, "patches"), "PolygonPatch").map((patch) => ({
          type: "Polygon",
          coordinates: ringsOf(patch),
        })),
      );
    default:
      return joined(shapesIn(shape).map((part) => geometryOf(part, axes)));
  }
}

/** Parts of one kind make a Multi of it. */
function joined(parts: Geometry[]): Geometry {
  const kinds = new Set(parts.map(({ type }) => type.replace("Multi", "")));
  const [kind] = kinds;
  if (kinds.size !== 1 || kind === "GeometryCollection")
    return { type: "GeometryCollection", geometries: parts };
  const coordinates = parts.flatMap((part): unknown[] =>
    "coordinates" in part
      ? part.type.startsWith("Multi")
        ? part.coordinates
        : [part.coordinates]
      : [],
  );
  return { type: `Multi${kind}`, coordinates } as Geometry;
}

function positionsOf(
  { name, attributes, children, text }: XmlElement,
  outerAxes: number,
): Position[] {
  if (ROUND.test(name))
    throw new Problem(
      "unreadable_file",
      "Its shapes have arcs, which are not read. Export the layer as a GeoPackage or GeoJSON.",
    );
  const axes = Number(attributes.srsDimension ?? outerAxes) || 2;
  const words = () => text.split(/\s+/).filter(Boolean);
  if (name === "pos") return [words().map(Number)];
  if (name === "coordinates") return words().map((word) => word.split(",").map(Number));
  if (name !== "posList") return children.flatMap((element) => positionsOf(element, axes));
  const numbers = words().map(Number);
  return Array.from({ length: Math.ceil(numbers.length / axes) }, (_, at) =>
    numbers.slice(at * axes, (at + 1) * axes),
  );
}
