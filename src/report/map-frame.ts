import type { Geometry } from "geojson";
import { type Path, partsOf, pathsOf, type SimpleShape } from "../geometry/shapes.ts";
import type { Bbox } from "../wire/values.ts";

export const WIDTH = 880;
const HEIGHTS = { least: 380, most: 600 };
const MARGIN = 36;
const EQUATOR_METERS = 40_075_017;
/** A single point is shown with about this much round it. */
const MIN_SPAN = 600 / EQUATOR_METERS;

export type Pixel = [x: number, y: number];

/** A picture in Web Mercator. */
export interface Frame {
  height: number;
  metersPerPixel: number;
  /** `near` is a longitude of the same shape, which keeps it in one piece at the date line. */
  project(position: readonly number[], near?: number): Pixel;
}

function northing(latitude: number): number {
  const radians = (Math.max(-84, Math.min(84, latitude)) * Math.PI) / 180;
  return Math.asinh(Math.tan(radians)) / (2 * Math.PI);
}

export function frameAround([west, south, east, north]: Bbox): Frame {
  const wide = Math.max((east - west) / 360, MIN_SPAN);
  const tall = Math.max(northing(north) - northing(south), MIN_SPAN);
  const scale = Math.min((WIDTH - 2 * MARGIN) / wide, (HEIGHTS.most - 2 * MARGIN) / tall);
  const height = Math.round(Math.max(HEIGHTS.least, tall * scale + 2 * MARGIN));
  const middle = {
    longitude: (west + east) / 2,
    northing: (northing(north) + northing(south)) / 2,
  };
  return {
    height,
    metersPerPixel: EQUATOR_METERS / Math.cosh(middle.northing * 2 * Math.PI) / scale,
    project([longitude = 0, latitude = 0], near = longitude) {
      const turns = Math.round((near - middle.longitude) / 360);
      return [
        WIDTH / 2 + ((longitude - middle.longitude) / 360 - turns) * scale,
        height / 2 - (northing(latitude) - middle.northing) * scale,
      ];
    },
  };
}

/** The paths of a shape's points, lines or polygons. */
export function pathsIn(geometry: Geometry | null, type: SimpleShape["type"]): Path[] {
  return partsOf(geometry).flatMap((part) => (part.type === type ? pathsOf(part) : []));
}

/** SVG path data, without the points that fall on the one before, or the lines that are out of sight. */
export function pathOf(lines: Path[], frame: Frame, ending = ""): string {
  const paths = lines.map((line) => {
    const middle = line.reduce((sum, [longitude = 0]) => sum + longitude, 0) / line.length;
    const pixels = line.map((position) => frame.project(position, middle));
    const isBeyond = (test: (pixel: Pixel) => boolean) => pixels.every(test);
    const isOutOfSight =
      isBeyond(([x]) => x < 0) ||
      isBeyond(([x]) => x > WIDTH) ||
      isBeyond(([, y]) => y < 0) ||
      isBeyond(([, y]) => y > frame.height);
    const written = pixels.map((pixel) => pixel.map((part) => Math.round(part * 2) / 2).join());
    const distinct = written.filter((point, index) => point !== written[index - 1]);
    return isOutOfSight ? "" : `M${distinct.join(" ")}${ending}`;
  });
  return paths.join("");
}

/** A round distance of up to 120 pixels, true across the middle of the picture. */
export function scaleBar({ metersPerPixel }: Frame): { pixels: number; label: string } {
  const most = metersPerPixel * 120;
  const power = 10 ** Math.floor(Math.log10(most));
  const meters = power * ([5, 2].find((step) => step * power <= most) ?? 1);
  const label = meters < 1000 ? `${meters} m` : `${(meters / 1000).toLocaleString("en-US")} km`;
  return { pixels: Math.round(meters / metersPerPixel), label };
}
