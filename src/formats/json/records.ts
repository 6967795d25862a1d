import { arcgisToGeoJSON } from "@terraformer/arcgis";
import { isRecord } from "../../base/json.ts";
import { isGeoJson } from "../../geometry/geojson.ts";
import type { Reading } from "../../wire/reading.ts";
import type { Features } from "../reading/features.ts";

export const isFeature = (item: unknown): boolean =>
  isRecord(item) &&
  (item.type === "Feature" || ("geometry" in item && "properties" in item) || isEsriFeature(item));

function isEsriFeature(item: Record<string, unknown>): boolean {
  const keys = Object.keys(item);
  return (
    isRecord(item.attributes) && keys.every((key) => /^(attributes|geometry|centroid)$/.test(key))
  );
}

/** Adds a GeoJSON or Esri feature, a geometry, or a plain record. */
export function addItem(features: Features, item: unknown): void {
  const record = isRecord(item) ? item : { value: item };
  const { geometry, ...others } = record;
  if (isEsriFeature(record) && isRecord(record.attributes)) {
    features.add(record.attributes, isRecord(geometry) ? fromEsri(geometry) : geometry);
  } else if (isFeature(record)) {
    const properties = isRecord(record.properties) ? record.properties : {};
    features.add({ id: record.id ?? undefined, ...properties }, geometry ?? null);
  } else if (isGeoJson(item)) features.add({}, item);
  else if (isGeoJson(geometry)) features.add(others, geometry);
  else features.add(record);
}

function fromEsri({ spatialReference: _, ...geometry }: Record<string, unknown>): unknown {
  try {
    const { x, y, z } = geometry;
    return x === undefined
      ? arcgisToGeoJSON(geometry)
      : { type: "Point", coordinates: z == null ? [x, y] : [x, y, z] };
  } catch {
    // It is counted among the malformed shapes.
    return {};
  }
}

/** GeoJSON's 2008 edition let a file name its CRS, by name or by code. Esri JSON always does. */
export function declaredCrs({
  crs,
  spatialReference,
}: Record<string, unknown>): string | undefined {
  if (isRecord(spatialReference)) {
    const { latestWkid, wkid, wkt } = spatialReference;
    const code = Number(latestWkid ?? wkid);
    if (code === 102100) return "EPSG:3857";
    if (code) return `${code > 32767 ? "ESRI" : "EPSG"}:${code}`;
    return typeof wkt === "string" ? wkt : undefined;
  }
  const { name, code, urn, href } = isRecord(crs) && isRecord(crs.properties) ? crs.properties : {};
  const given = name ?? urn ?? code ?? href ?? crs;
  if (typeof given !== "string" && typeof given !== "number") return undefined;
  return String(given)
    .replace(/^urn:(?:x-)?ogc:def:crs:(\w+):(?:[\d.]*:)?/i, "$1:")
    .replace(
      /^https?:.*\/(epsg|ogc|esri)\/(?:[\d.]+\/(?=\w*\d))?(\w*\d+).*/i,
      (_, by, id) => `${by.toUpperCase()}:${id}`,
    );
}

/** A member of a collection that gives its properties' types, as a service declared them. */
export const TYPES_MEMBER = "plumbline:types";

export function declaredTypes(collection: Record<string, unknown>): Reading["types"] {
  const given = collection[TYPES_MEMBER];
  if (!isRecord(given)) return undefined;
  const isKnown = (type: unknown) => type === "text" || type === "number" || type === "date";
  return Object.fromEntries(
    Object.entries(given).flatMap(([name, type]) => (isKnown(type) ? [[name, type]] : [])),
  );
}
