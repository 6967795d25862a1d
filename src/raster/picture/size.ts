import { Problem } from "../../base/problem.ts";

export interface Size {
  width: number;
  height: number;
}

const MAX_MEGAPIXELS = 500;

export function checkPixelCount({ width, height }: Size): void {
  if (width * height <= MAX_MEGAPIXELS * 1e6) return;
  throw new Problem(
    "invalid_image",
    `The image is ${width} × ${height} px, and the limit is ${MAX_MEGAPIXELS} megapixels. Crop or shrink it, or give a GeoTIFF overviews.`,
  );
}
