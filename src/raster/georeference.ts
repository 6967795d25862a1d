import type { GeoTIFF, GeoTIFFImage } from "geotiff";
import proj4 from "proj4";
import type { Point } from "./frame.ts";

/** Where a GeoTIFF's full-size image lies. */
export interface Georeference {
  /** Undefined when the file describes its own system, or none. */
  epsg: number | undefined;
  toWorld(pixel: Point): Point;
  toPixel(world: Point): Point;
  /** In the system's units. */
  pixelSize: number;
}

export interface Projection {
  fromDegrees(position: Point): Point;
  toDegrees(world: Point): Point;
}

const USER_DEFINED = 32767;
const PIXEL_IS_POINT = 2;
const REDUCED_IMAGE = 1;

export function georeferenceOf(image: GeoTIFFImage): Georeference | undefined {
  const affine = affineOf(image);
  if (!affine) return undefined;
  const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0] = affine;
  const keys = image.getGeoKeys();
  const code = keys?.ProjectedCSTypeGeoKey ?? keys?.GeographicTypeGeoKey;
  const shift = keys?.GTRasterTypeGeoKey === PIXEL_IS_POINT ? 0.5 : 0;
  const determinant = a * e - b * d;
  if (!determinant) return undefined;
  return {
    epsg: code === USER_DEFINED ? undefined : code,
    pixelSize: Math.sqrt(Math.abs(determinant)),
    toWorld: ([x, y]) => [
      a * (x - shift) + b * (y - shift) + c,
      d * (x - shift) + e * (y - shift) + f,
    ],
    toPixel: ([x, y]) => [
      (e * (x - c) - b * (y - f)) / determinant + shift,
      (a * (y - f) - d * (x - c)) / determinant + shift,
    ],
  };
}

function affineOf({ fileDirectory }: GeoTIFFImage): (number | undefined)[] | undefined {
  const matrix = fileDirectory.getValue("ModelTransformation");
  if (matrix) return [0, 1, 3, 4, 5, 7].map((index) => matrix[index]);
  const scale = fileDirectory.getValue("ModelPixelScale");
  const tiepoint = fileDirectory.getValue("ModelTiepoint");
  if (!scale || !tiepoint) return undefined;
  const [across = 0, down = 0] = scale;
  const [column = 0, row = 0, , x = 0, y = 0] = tiepoint;
  return [across, 0, x - column * across, 0, -down, y + row * down];
}

/** Degrees, Web Mercator and UTM. NAD83 is taken for WGS 84, as GDAL takes it by default. */
export function projectionOf(epsg: number): Projection | undefined {
  const isNad83Utm = epsg > 26900 && epsg <= 26923;
  const name = `EPSG:${isNad83Utm ? epsg - 26900 + 32600 : epsg}`;
  if (!proj4.defs(name)) return undefined;
  const converter = proj4("EPSG:4326", name);
  return {
    fromDegrees: (position) => converter.forward(position),
    toDegrees: (world) => converter.inverse(world),
  };
}

/** The smallest of a file's images that serves when it is to be shrunk by that factor. */
export async function overviewFor(tiff: GeoTIFF, shrinkage: number) {
  const full = await tiff.getImage();
  let best = { image: full, index: 0 };
  // GDAL's rule: an overview a little too coarse saves reading four times the bytes.
  const allowed = shrinkage * 1.2 + 0.1;
  const count = await tiff.getImageCount();
  for (let index = 1; index < count; index++) {
    const image = await tiff.getImage(index);
    const isOverview = image.fileDirectory.getValue("NewSubfileType") === REDUCED_IMAGE;
    const serves = full.getWidth() / image.getWidth() < allowed;
    if (isOverview && serves && image.getWidth() < best.image.getWidth()) best = { image, index };
  }
  const across = best.image.getWidth() / full.getWidth();
  const down = best.image.getHeight() / full.getHeight();
  return { ...best, scale: across, fromFullSize: ([x, y]: Point): Point => [x * across, y * down] };
}
