import type { Bbox } from "../../../../wire/values.ts";
import { type Parameters, parameterOf } from "../../address.ts";
import { type Condition, inAnyZone, type Operator, type Test } from "../../where/condition.ts";

/** Latitude first, to a server that keeps to the standard. */
export const WGS_84 = "urn:ogc:def:crs:EPSG::4326";

/** The parameters by which a link may choose rows itself. */
export const FILTERS = ["bbox", "filter", "cql_filter", "featureId", "resourceId"];

export const hasOwnFilter = (url: URL): boolean => parameterOf(url, ...FILTERS) !== undefined;

export const latitudeFirst = ([west, south, east, north]: Bbox): Bbox => [south, west, north, east];

const COMPARISONS: Partial<Record<Operator, string>> = {
  "=": "PropertyIsEqualTo",
  "<>": "PropertyIsNotEqualTo",
  "<": "PropertyIsLessThan",
  "<=": "PropertyIsLessThanOrEqualTo",
  ">": "PropertyIsGreaterThan",
  ">=": "PropertyIsGreaterThanOrEqualTo",
};

/** Only what every server reads as we do. They differ on nulls, truth, letter case and the order of text. */
export function agreedOn(test: Test): Condition | undefined {
  const { type, operator, fold, values } = test;
  if (fold || type === "boolean" || values.length === 0) return undefined;
  if (type === "text" && !["=", "IN", "LIKE"].includes(operator)) return undefined;
  if (type === "date" || !operator.endsWith("IN")) return inAnyZone(test);
  const parts = values.map(
    (value): Test => ({ ...test, operator: operator === "IN" ? "=" : "<>", values: [value] }),
  );
  return parts.length > 1 ? { join: operator === "IN" ? "OR" : "AND", parts } : parts[0];
}

export interface Asked {
  /** Each corner's axes are in the order to send them in. */
  box?: Bbox;
  where?: Condition;
  /** The property that holds the shape. With it, a box is sent as a filter, which a condition can join. */
  geometry?: string;
}

export function filterParameters({ box, where, geometry }: Asked, version: string): Parameters {
  if (box && !geometry) return { bbox: `${box},${WGS_84}` };
  const [filter, gml, property] = version.startsWith("2")
    ? ["fes/2.0", "gml/3.2", "ValueReference"]
    : ["ogc", "gml", "PropertyName"];

  function written(condition: Condition): string {
    if ("join" in condition)
      return tag(condition.join === "AND" ? "And" : "Or", condition.parts.map(written).join(""));
    const { column, operator, values, type } = condition;
    const value = String(values[0]).slice(0, type === "date" ? 10 : undefined);
    const sides = (text: string) => tag(property, escaped(column)) + tag("Literal", escaped(text));
    const comparison = COMPARISONS[operator];
    if (comparison) return tag(comparison, sides(value));
    // Servers escape badly, and to MapServer `_` is one byte. So any sign stands for any text.
    const pattern = value.replace(/[^\p{L}\p{N} ]+/gu, "%");
    return tag("PropertyIsLike", sides(pattern), ' wildCard="%" singleChar="_" escapeChar="!"');
  }

  const corners =
    box &&
    tag("gml:lowerCorner", `${box[0]} ${box[1]}`) + tag("gml:upperCorner", `${box[2]} ${box[3]}`);
  const inBox =
    corners &&
    tag(
      "BBOX",
      tag(property, escaped(geometry ?? "")) + tag("gml:Envelope", corners, ` srsName="${WGS_84}"`),
    );
  const parts = [inBox, where && written(where)].filter(Boolean);
  if (parts.length === 0) return {};
  const namespaces = ` xmlns="http://www.opengis.net/${filter}" xmlns:gml="http://www.opengis.net/${gml}"`;
  return {
    filter: tag(
      "Filter",
      parts.length > 1 ? tag("And", parts.join("")) : parts.join(""),
      namespaces,
    ),
  };
}

function tag(name: string, content: string, attributes = ""): string {
  return `<${name}${attributes}>${content}</${name}>`;
}

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
