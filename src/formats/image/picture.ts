import type { Size } from "../../raster/size.ts";
import type { ImageFacts } from "../../wire/images.ts";

export interface Picture {
  data: Buffer;
  facts: ImageFacts;
  notes: string[];
}

/** The largest texture that every browser draws. */
export const MAX_SIDE_PIXELS = 4096;

export function shrinkNotes({ width, height }: Size): string[] {
  if (Math.max(width, height) <= MAX_SIDE_PIXELS) return [];
  return [`Shown at ${MAX_SIDE_PIXELS} px. The original, ${width} × ${height} px, is kept.`];
}
