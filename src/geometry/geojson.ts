import { z } from "zod";
import { isRecord } from "../base/json.ts";
import { describeIssues, Problem } from "../base/problem.ts";

const range = { error: "coordinates are longitude (-180 to 180), then latitude (-90 to 90)" };
// A shape drawn across the date line runs past 180.
const position = z.tuple(
  [z.number().min(-540, range).max(540, range), z.number().min(-90, range).max(90, range)],
  z.number(),
);
const line = z.array(position).min(2);
const rings = z.array(z.array(position).min(4));

const simpleGeometry = z.discriminatedUnion("type", [
  z.object({ type: z.literal("Point"), coordinates: position }),
  z.object({ type: z.literal("MultiPoint"), coordinates: z.array(position) }),
  z.object({ type: z.literal("LineString"), coordinates: line }),
  z.object({ type: z.literal("MultiLineString"), coordinates: z.array(line) }),
  z.object({ type: z.literal("Polygon"), coordinates: rings }),
  z.object({ type: z.literal("MultiPolygon"), coordinates: z.array(rings) }),
]);

const geometrySchema = z.discriminatedUnion("type", [
  ...simpleGeometry.options,
  z.object({ type: z.literal("GeometryCollection"), geometries: z.array(simpleGeometry) }),
]);

const featureSchema = z.object({
  type: z.literal("Feature"),
  id: z.union([z.string(), z.number()]).nullish(),
  geometry: geometrySchema.nullable(),
  properties: z.record(z.string(), z.unknown()).nullish(),
});

const geoJsonSchema = z.discriminatedUnion("type", [
  ...geometrySchema.options,
  featureSchema,
  z.object({ type: z.literal("FeatureCollection"), features: z.array(featureSchema) }),
]);

export type CheckedFeature = z.output<typeof featureSchema>;

const CONTENTS = ["coordinates", "geometries", "geometry", "features"];
const TYPE = /^((Multi)?(Point|LineString|Polygon)|(Feature|Geometry)Collection|Feature)$/;

/** Whether it is meant as GeoJSON; `featuresOf` says whether it is sound. */
export function isGeoJson(value: unknown): value is GeoJSON.GeoJSON {
  return isRecord(value) && TYPE.test(String(value.type)) && CONTENTS.some((key) => key in value);
}

export function featuresOf(geojson: unknown): CheckedFeature[] {
  const { data, error } = geoJsonSchema.safeParse(geojson);
  if (error)
    throw new Problem("invalid_geojson", `That is not valid GeoJSON. ${describeIssues(error)}`);
  if (data.type === "FeatureCollection") return data.features;
  return [data.type === "Feature" ? data : { type: "Feature", geometry: data }];
}

/** A layer's row, whose `geometry` the engine has already turned into GeoJSON. */
export function toFeature({ geometry, ...properties }: Record<string, unknown>): GeoJSON.Feature {
  return { type: "Feature", geometry: geometry as GeoJSON.Geometry, properties };
}
