import { type LonLat, longitudeNear, metersPerDegree, RADIANS } from "../geometry/ellipsoid.ts";
import type { Corners } from "../wire/images.ts";
import type { Bbox } from "../wire/values.ts";

export type Point = [x: number, y: number];

/**
 * A grid of pixels over a box of longitude and latitude, evenly spaced in Web Mercator. A web map
 * stretches such a picture between its corners with no error, however large it is.
 */
export interface Frame {
  bbox: Bbox;
  width: number;
  height: number;
}

export const MERCATOR_EPSG = 3857;
export const MERCATOR_LATITUDE_LIMIT = 85.05;

const RADIUS = 6_378_137;

/** Longitudes past 180 carry on eastwards. */
function toMercator([longitude, latitude]: Point): Point {
  return [RADIUS * longitude * RADIANS, RADIUS * Math.asinh(Math.tan(latitude * RADIANS))];
}

function fromMercator([x, y]: Point): Point {
  return [x / RADIUS / RADIANS, Math.atan(Math.sinh(y / RADIUS)) / RADIANS];
}

/** Metres across and down, at the middle latitude. */
export function groundSize([west, south, east, north]: Bbox): Point {
  const [across, down] = metersPerDegree((south + north) / 2);
  return [(east - west) * across, (north - south) * down];
}

/** Grows a box about its centre until each side is at least that long. */
export function atLeast(bbox: Bbox, metres: number): Bbox {
  const [west, south, east, north] = bbox;
  const [perDegreeAcross, perDegreeDown] = metersPerDegree((south + north) / 2);
  const across = Math.max(0, metres / perDegreeAcross - (east - west)) / 2;
  const down = Math.max(0, metres / perDegreeDown - (north - south)) / 2;
  return [west - across, south - down, east + across, north + down];
}

/** At most `size` pixels on the longer side, and none finer than `finestMetres`. */
export function frameOver(bbox: Bbox, size: number, finestMetres = 0): Frame {
  const { across, down } = mercatorPlacement({ bbox, width: 1, height: 1 });
  const longest = Math.min(size, Math.max(...groundSize(bbox)) / finestMetres);
  const pixels = (side: number) =>
    Math.max(1, Math.round((longest * side) / Math.max(across, down)));
  return { bbox, width: pixels(across), height: pixels(down) };
}

export function metresPerPixel({ bbox, width, height }: Frame): number {
  const [across, down] = groundSize(bbox);
  return width > height ? across / width : down / height;
}

/** The top left corner and the size of a pixel, in Web Mercator's units. */
export function mercatorPlacement({ bbox: [west, south, east, north], width, height }: Frame) {
  const [left, top] = toMercator([west, north]);
  const [right, bottom] = toMercator([east, south]);
  return { left, top, across: (right - left) / width, down: (top - bottom) / height };
}

export function pixelToDegrees(frame: Frame): (pixel: Point) => Point {
  const { left, top, across, down } = mercatorPlacement(frame);
  return ([column, row]) => fromMercator([left + column * across, top - row * down]);
}

export function degreesToPixel(frame: Frame): (position: LonLat) => Point {
  const { left, top, across, down } = mercatorPlacement(frame);
  const middle = (frame.bbox[0] + frame.bbox[2]) / 2;
  return ([longitude, latitude]) => {
    const [x, y] = toMercator([longitudeNear(longitude, middle), latitude]);
    return [(x - left) / across, (top - y) / down];
  };
}

export function cornersOf({ bbox: [west, south, east, north] }: Frame): Corners {
  return [
    [west, north],
    [east, north],
    [east, south],
    [west, south],
  ];
}
