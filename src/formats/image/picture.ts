import { Problem } from "../../base/problem.ts";
import type { ImageFacts } from "../../wire/images.ts";

export interface Picture {
  data: Buffer;
  facts: ImageFacts;
  notes: string[];
}

interface Size {
  width: number;
  height: number;
}

/** The largest texture that every browser draws. */
export const MAX_SIDE_PIXELS = 4096;

const MAX_MEGAPIXELS = 500;

export function checkPixelCount({ width, height }: Size): void {
  if (width * height <= MAX_MEGAPIXELS * 1e6) return;
  throw new Problem(
    "invalid_image",
    `The image is ${width} × ${height} px, and the limit is ${MAX_MEGAPIXELS} megapixels. Crop or shrink it, or give a GeoTIFF overviews.`,
  );
}

export function shrinkNotes({ width, height }: Size): string[] {
  if (Math.max(width, height) <= MAX_SIDE_PIXELS) return [];
  return [`Shown at ${MAX_SIDE_PIXELS} px. The original, ${width} × ${height} px, is kept.`];
}
