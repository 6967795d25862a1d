import type { MapLibreMap, PaddingOptions } from "maplibre-gl";
import { unwrapBbox } from "../../../src/geoui/intent.ts";
import type { Bbox } from "../../../src/wire/values.ts";

/** Where a map with nothing on it rests. */
export const WORLD: Bbox = [-150, -52, 170, 70];

const MERCATOR_LIMIT = 85.0511;
/** Near enough to see a street, when a single point is all there is to frame. */
const POINT_ZOOM = 15;
const MARGIN = 40;

/** What the map shows, on the first copy of the world. Across the date line, east passes 180. */
export function viewOf(map: MapLibreMap): Bbox {
  const [[west, south], [east, north]] = map.getBounds().toArray();
  // A view of most of the world reads better centred than with its east far past 180.
  const anchor = east - west < 180 ? west : (west + east) / 2;
  const shift = 360 * Math.round(anchor / 360);
  const round = (degrees: number) => Number(degrees.toFixed(7));
  return [round(west - shift), round(south), round(east - shift), round(north)];
}

/**
 * Goes to a box, keeping it clear of whatever `covered` says lies over the map. A box of the map's
 * own proportions is a view that was saved from it, and is restored exactly.
 */
export function frame(
  map: MapLibreMap,
  bbox: Bbox,
  { animate, covered = {} }: { animate: boolean; covered?: Partial<PaddingOptions> },
): void {
  const [west, lowest, east, highest] = unwrapBbox(bbox);
  const [south, north] = [clampLatitude(lowest), clampLatitude(highest)];
  const { clientWidth: width, clientHeight: height } = map.getContainer();
  const aspect = (east - west) / (mercatorY(north) - mercatorY(south));
  const exact = Math.abs(aspect / (width / height) - 1) < 0.002;
  const margin = Math.min(MARGIN, width / 12, height / 12);
  const { top = 0, right = 0, bottom = 0, left = 0 } = covered;
  const padding = {
    top: margin + top,
    right: margin + right,
    bottom: margin + bottom,
    left: margin + left,
  };
  map.fitBounds([west, south, east, north], {
    animate,
    duration: 900,
    padding: exact ? 0 : padding,
    maxZoom: exact ? map.getMaxZoom() : west === east && south === north ? POINT_ZOOM : 18,
  });
}

const clampLatitude = (latitude: number) =>
  Math.max(-MERCATOR_LIMIT, Math.min(MERCATOR_LIMIT, latitude));

/** In degrees of longitude, so that it can be set against a width. */
const mercatorY = (latitude: number) =>
  (Math.asinh(Math.tan((latitude * Math.PI) / 180)) * 180) / Math.PI;
