import { readFile } from "node:fs/promises";
import { Problem } from "../../base/problem.ts";
import type { Job } from "../../duckdb/parquet.ts";
import { Draft, type DraftOptions } from "../../state/drafts.ts";
import type { ThreadValues } from "../../state/values.ts";
import type { Value } from "../../wire/values.ts";

export type ImageFormat = "png" | "geotiff";

/** A PNG, JPEG or TIFF file as an image value. A GeoTIFF gets its place on the map. */
export async function importImage(
  file: string,
  job: Job,
  options: DraftOptions = {},
): Promise<Draft> {
  const { readImage } = await import("./read.ts");
  const { data, facts, notes } = await readImage(file, job);
  const allNotes = [...(options.notes ?? []), ...notes];
  return Draft.image(data, facts, { originalFile: file, ...options, notes: allNotes });
}

export async function exportImage(
  values: ThreadValues,
  value: Value,
  format: ImageFormat,
): Promise<Buffer> {
  if (format === "geotiff") {
    if (value.image?.corners) return readFile(await values.originalFile(value));
    throw new Problem(
      "invalid_image",
      `${value.name} has no place on the map, so it cannot be a GeoTIFF. Export it as PNG.`,
    );
  }
  const content = await readFile(await values.file(value));
  if (value.image?.mediaType === "image/png") return content;
  const { default: sharp } = await import("sharp");
  return sharp(content).png().toBuffer();
}
