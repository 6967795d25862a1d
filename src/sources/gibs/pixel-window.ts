import { Problem } from "../../base/problem.ts";
import { type Bbox, unwrapBbox } from "../../geoui/intent.ts";

export const TILE_SIZE = 256;

/** The part of one tile that lies in the area, with the ground that each of its pixels covers. */
export interface TilePart {
  x: number;
  y: number;
  /** For each column of the tile, the share of its width that lies in the area. */
  columnWeights: Float64Array;
  /** For each row, its area on the globe within the area, up to a constant. */
  rowWeights: Float64Array;
}

export interface PixelWindow {
  zoom: number;
  parts: TilePart[];
  /** The sum of all the weights. */
  weight: number;
  pixelKm: number;
}

const MERCATOR_LIMIT = 85.0511;
const EQUATOR_KM = 40_075;
/** At most nine tiles for each date. */
const MAX_SPAN_PIXELS = 512;

/** From 0 at the top of the Mercator world to 1 at its foot. */
function rowShare(latitude: number): number {
  return 0.5 - Math.asinh(Math.tan((latitude * Math.PI) / 180)) / (2 * Math.PI);
}

/** The sine of the latitude, whose differences are proportional to area. */
function sineAt(share: number): number {
  return Math.tanh(Math.PI * (1 - 2 * share));
}

/** The pixels that cover an area, at the finest zoom that keeps them few. */
export function pixelWindow(area: Bbox, maxZoom: number): PixelWindow {
  const [west, givenSouth, givenEast, givenNorth] = unwrapBbox(area);
  const south = Math.max(givenSouth, -MERCATOR_LIMIT);
  const north = Math.min(givenNorth, MERCATOR_LIMIT);
  if (south > north || west > givenEast || Math.abs(west) > 720) {
    throw new Problem("invalid_bbox", "A chart's area must lie between 85° S and 85° N.");
  }
  // A point is given a sliver of width, so that it falls in one pixel.
  const sliver = 1e-9;
  const left = (west + 180) / 360;
  const width = Math.min(Math.max((givenEast - west) / 360, sliver), 1);
  const top = rowShare(north);
  const height = Math.max(rowShare(south) - top, sliver);
  const fitting = Math.floor(Math.log2(MAX_SPAN_PIXELS / TILE_SIZE / Math.max(width, height)));
  const zoom = Math.min(fitting, maxZoom);
  const tiles = 2 ** zoom;

  const columns = weigh(left, left + width, tiles, (from, to) => to - from);
  const rows = weigh(top, top + height, tiles, (from, to) => sineAt(from) - sineAt(to));
  const parts = rows.flatMap(([y, rowWeights]) =>
    columns.map(([x, columnWeights]) => ({
      x: ((x % tiles) + tiles) % tiles,
      y,
      columnWeights,
      rowWeights,
    })),
  );
  const middle = ((south + north) * Math.PI) / 360;
  return {
    zoom,
    parts,
    weight: width * (sineAt(top) - sineAt(top + height)),
    pixelKm: (EQUATOR_KM * Math.cos(middle)) / (tiles * TILE_SIZE),
  };
}

/** Along one axis: each tile that the span touches, and the measure of each pixel within the span. */
function weigh(
  start: number,
  end: number,
  tiles: number,
  measure: (from: number, to: number) => number,
): [tile: number, weights: Float64Array][] {
  const first = Math.floor(start * tiles);
  return Array.from({ length: Math.ceil(end * tiles) - first }, (_, offset) => {
    const edge = (pixel: number) => (first + offset + pixel / TILE_SIZE) / tiles;
    const weights = Float64Array.from({ length: TILE_SIZE }, (_unused, pixel) =>
      Math.max(measure(Math.max(edge(pixel), start), Math.min(edge(pixel + 1), end)), 0),
    );
    return [first + offset, weights];
  });
}
