import { Problem } from "../base/problem.ts";
import { formatDistance } from "../geometry/ellipsoid.ts";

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

/** "83 m": the side of a square of a cell's area, to two digits. */
export function formatCellSize(metres: number): string {
  return metres < 1
    ? `${Number((metres * 100).toPrecision(2))} cm`
    : formatDistance(Number(metres.toPrecision(2)));
}
