import { declaredCrs } from "../../../../formats/json/records.ts";
import { type Parameters, withParameters } from "../../address.ts";
import { collectionSchema, rowOf } from "../../geojson.ts";
import type { Field, Page } from "../../service.ts";
import { jsonOf, refusal, type Web, type WebReply } from "../../web.ts";
import { swapped } from "./axes.ts";
import type { FeatureType } from "./capabilities.ts";
import { featuresIn } from "./gml.ts";
import { complaintIn, rootOf } from "./xml.ts";

/** Systems in degrees have these codes, and by the standard put latitude first. */
const IN_DEGREES = /^EPSG:4\d{3}$/;

/** One layer of one server. */
export interface Layer {
  /** With the version, the layer's name, and whatever else the link had. */
  url: URL;
  version: string;
  type: FeatureType;
  fields: Field[];
}

/** One reply's rows, east first as far as the standards tell. */
export async function getFeatures(
  web: Web,
  layer: Layer,
  rows: number,
  parameters: Parameters,
): Promise<Page> {
  const { url, version, type } = layer;
  const size = version.startsWith("2") ? "count" : "maxFeatures";
  const address = withParameters(url, {
    request: "GetFeature",
    outputFormat: type.geoJson,
    [size]: rows,
    ...parameters,
  });
  const reply = await web(address);
  const page = type.geoJson && collectionSchema.safeParse(jsonOf(reply)).data;
  if (page && reply.status === 200)
    return { rows: page.features.map(rowOf), crs: declaredCrs(page) };
  if (type.geoJson && !reply.body.subarray(0, 100).includes("<"))
    throw refusal(reply, complaintIn(reply));
  return fromGml(reply, layer, address.searchParams.get("srsName") ?? type.crs);
}

function fromGml(
  reply: WebReply,
  { version, fields }: Layer,
  expectedCrs: string | undefined,
): Page {
  const { features, crs: name = expectedCrs } = featuresIn(rootOf(reply, "FeatureCollection"));
  const crs = declaredCrs({ crs: name?.replace(/^.*epsg\.xml#/, "EPSG:") });
  const isLatitudeFirst =
    IN_DEGREES.test(crs ?? "") && version !== "1.0.0" && !name?.includes("epsg.xml#");
  const rows = features.map(({ id, properties: given, geometry }) => {
    // GML leaves out its nulls, and all its cells are text.
    const properties = {
      ...Object.fromEntries(fields.map((field) => [field.name, typed(given?.[field.name], field)])),
    };
    return rowOf({
      id,
      properties: { ...properties, ...given, ...properties },
      geometry: isLatitudeFirst ? swapped(geometry) : geometry,
    });
  });
  return { rows, crs };
}

function typed(cell: unknown, { type }: Field): unknown {
  if (typeof cell !== "string") return cell ?? null;
  if (type === "boolean") return cell === "true" || cell === "1";
  return type === "number" && !/^-?\d{16,}$/.test(cell) ? Number(cell) : cell;
}

/** Undefined if the server does not know, or has no way to ask. */
export async function countFeatures(
  web: Web,
  { url, version }: Layer,
  parameters: Parameters,
): Promise<number | undefined> {
  if (version === "1.0.0") return undefined;
  const reply = await web(
    withParameters(url, { request: "GetFeature", resultType: "hits", ...parameters }),
  );
  const { numberMatched, numberOfFeatures } = rootOf(reply, "FeatureCollection").attributes;
  const total = Number(numberMatched ?? numberOfFeatures);
  return Number.isInteger(total) ? total : undefined;
}
