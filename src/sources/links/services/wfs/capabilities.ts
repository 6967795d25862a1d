import { child, childText, descendants, type XmlElement } from "../../../../base/xml.ts";
import type { Bbox } from "../../../../wire/values.ts";
import type { Field } from "../../service.ts";

export interface FeatureType {
  name: string;
  title?: string;
  crs?: string;
  /** In longitude and latitude. */
  extent?: Bbox;
  /** Its server's own name for GeoJSON, if that is offered. */
  geoJson?: string;
}

export interface Capabilities {
  version: string;
  publisher?: string;
  licence?: string;
  /** The most rows in a reply, if it says. */
  maxRows?: number;
  types: FeatureType[];
  geoJson?: string;
}

const GEOJSON = /^(application\/(geo\+|vnd\.geo\+)?json\b.*|(geo)?json)$/i;

export const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

export function capabilitiesOf(root: XmlElement): Capabilities {
  const named = (element: XmlElement | undefined, kind: string, ...names: string[]) =>
    descendants(element, kind).find(({ attributes }) => names.includes(attributes.name ?? ""));
  const geoJsonAmong = (formats: XmlElement[]) =>
    formats.map(({ text }) => text.trim()).find((name) => GEOJSON.test(name));
  const formats = named(named(root, "Operation", "GetFeature"), "Parameter", "outputFormat");
  const geoJson = geoJsonAmong(descendants(formats, "Value"));
  const limit = named(root, "Constraint", "CountDefault", "DefaultMaxFeatures");
  const terms = childText(child(root, "ServiceIdentification"), "AccessConstraints");

  return {
    version: root.attributes.version ?? "2.0.0",
    publisher: childText(child(root, "ServiceProvider"), "ProviderName"),
    licence: terms && !/^none$/i.test(terms) ? terms : undefined,
    maxRows: Number(childText(limit, "DefaultValue") ?? childText(limit, "Value")) || undefined,
    geoJson,
    types: descendants(root, "FeatureType").map((type) => {
      const own = descendants(child(type, "OutputFormats"), "Format");
      const box = child(type, "WGS84BoundingBox");
      const extent = `${childText(box, "LowerCorner")} ${childText(box, "UpperCorner")}`
        .split(/\s+/)
        .map(Number);
      return {
        name: childText(type, "Name") ?? "",
        title: childText(type, "Title"),
        crs:
          childText(type, "DefaultCRS") ?? childText(type, "DefaultSRS") ?? childText(type, "SRS"),
        extent: extent.length === 4 && extent.every(Number.isFinite) ? (extent as Bbox) : undefined,
        geoJson: own.length ? geoJsonAmong(own) : geoJson,
      };
    }),
  };
}

export interface Schema {
  fields: Field[];
  /** The name of the property that holds the shape. */
  geometry?: string;
}

const TYPES: [RegExp, Field["type"]][] = [
  [/^(int|integer|long|short|byte|decimal|double|float|unsigned\w+|\w+tiveInteger)$/, "number"],
  [/^(date|dateTime|TimeInstantType)$/, "date"],
  [/^string$/, "text"],
  [/^boolean$/, "boolean"],
];

/** From a reply to DescribeFeatureType. A layer that follows an outside schema, as INSPIRE's do, has none. */
export function schemaOf(root: XmlElement, name: string): Schema | undefined {
  const declared = root.children.find(
    (element) => element.name === "element" && element.attributes.name === localName(name),
  );
  const typeName = localName(declared?.attributes.type ?? "");
  const type =
    child(declared, "complexType") ??
    root.children.find(
      (other) => other.name === "complexType" && other.attributes.name === typeName,
    );
  const properties = descendants(type, "element").map((element) => ({
    name: element.attributes.name ?? "",
    type: localName(
      element.attributes.type ?? descendants(element, "restriction")[0]?.attributes.base ?? "",
    ),
  }));
  const base = descendants(type, "extension")[0]?.attributes.base ?? "AbstractFeatureType";
  if (properties.length === 0 || !base.endsWith("AbstractFeatureType")) return undefined;

  const isShape = ({ type }: { type: string }) =>
    /(Geometry|Point|Curve|LineString|Surface|Polygon)PropertyType$/.test(type);
  const fields = properties
    .filter((property) => !isShape(property))
    .map(
      (property): Field => ({
        name: property.name,
        type: TYPES.find(([pattern]) => pattern.test(property.type))?.[1],
      }),
    );
  // MapServer calls every column text until it is told otherwise.
  const isUntyped = fields.every((field) => field.type === "text");
  return {
    fields: isUntyped ? fields.map((field) => ({ name: field.name })) : fields,
    geometry: properties.find(isShape)?.name,
  };
}
