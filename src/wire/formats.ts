import type { Value } from "./values.ts";

const TABLE_FORMATS = ["csv", "tsv", "xlsx", "parquet", "gpkg"] as const;

export type ExportFormat = (typeof TABLE_FORMATS)[number] | "geojson" | "png" | "tiff";

/** What a value can be downloaded as. */
export function formatsOf({ kind, role, image }: Value): ExportFormat[] {
  if (kind === "layer") return ["geojson", ...TABLE_FORMATS];
  if (kind === "table") return [...TABLE_FORMATS];
  if (image) return image.corners ? ["png", "tiff"] : ["png"];
  return role === "chart" ? ["png"] : [];
}
