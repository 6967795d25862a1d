import type { GeoTIFFImage } from "geotiff";
import type { Point } from "../frame.ts";
import { crsOf } from "./crs.ts";

/** `x = a·column + b·row + c` and `y = d·column + e·row + f`, from the image's outer corner. */
export type Affine = [a: number, b: number, c: number, d: number, e: number, f: number];

/** Where a GeoTIFF's full-size image lies. */
export interface Georeference {
  /** As PROJ reads it. Undefined when the file names none, or describes one that we cannot. */
  crs: string | undefined;
  toWorld: Affine;
}

const PIXEL_IS_POINT = 2;

export function georeferenceOf(image: GeoTIFFImage): Georeference | undefined {
  const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0] = affineOf(image);
  if (!(a * e - b * d)) return undefined;
  const keys = image.getGeoKeys() ?? {};
  const half = keys.GTRasterTypeGeoKey === PIXEL_IS_POINT ? 0.5 : 0;
  return { crs: crsOf(keys), toWorld: [a, b, c - (a + b) * half, d, e, f - (d + e) * half] };
}

function affineOf({ fileDirectory }: GeoTIFFImage): (number | undefined)[] {
  const matrix = fileDirectory.getValue("ModelTransformation");
  if (matrix) return [0, 1, 3, 4, 5, 7].map((index) => matrix[index]);
  const scale = fileDirectory.getValue("ModelPixelScale");
  const tiepoint = fileDirectory.getValue("ModelTiepoint");
  if (!scale || !tiepoint) return [];
  const [across = 0, down = 0] = scale;
  const [column = 0, row = 0, , x = 0, y = 0] = tiepoint;
  return [across, 0, x - column * across, 0, -down, y + row * down];
}

export function apply([a, b, c, d, e, f]: Affine, [x, y]: Point): Point {
  return [a * x + b * y + c, d * x + e * y + f];
}

export function inverse([a, b, c, d, e, f]: Affine): Affine {
  const size = a * e - b * d;
  return [e / size, -b / size, (b * f - e * c) / size, -d / size, a / size, (d * c - a * f) / size];
}

/** For an overview, whose pixels are each that many of the full image's. */
export function coarsened([a, b, c, d, e, f]: Affine, across: number, down: number): Affine {
  return [a * across, b * down, c, d * across, e * down, f];
}

/** The side of a square pixel of the same area, in the system's units. */
export function pixelSize([a, b, , d, e]: Affine): number {
  return Math.sqrt(Math.abs(a * e - b * d));
}
