import {
  LngLat,
  type MapLibreMap,
  type PaddingOptions,
  type TransformConstrainFunction,
} from "maplibre-gl";
import type { Bbox } from "../../../src/wire/values.ts";

/** Where a map with nothing on it rests. */
export const WORLD: Bbox = [-140, -40, 160, 72];

const MERCATOR_LIMIT = 85.0511;
/** Near enough to see a street, when a single point is all there is to frame. */
const POINT_ZOOM = 15;
const MARGIN = 40;
/** The width of the world at zoom 0. */
const WORLD_PIXELS = 512;
const MAX_ZOOM = 22;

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
 * own proportions is a view that was saved from it, and is restored exactly: then true
 * is returned.
 */
export function frame(
  map: MapLibreMap,
  bbox: Bbox,
  { animate, covered = {} }: { animate: boolean; covered?: Partial<PaddingOptions> },
): boolean {
  const [west, south, eastmost, north] = bbox;
  const east = west > eastmost ? eastmost + 360 : eastmost;
  const { clientWidth: width, clientHeight: height } = map.getContainer();
  const motion = { animate, duration: 900 };
  const [top, bottom] = [mercatorY(north), mercatorY(south)];
  if (Math.abs((east - west) / (top - bottom) / (width / height) - 1) < 0.002) {
    const zoom = Math.log2((width / WORLD_PIXELS) * (360 / (east - west)));
    map.flyTo({ ...motion, zoom, center: [(west + east) / 2, latitudeAt((top + bottom) / 2)] });
    return true;
  }
  const margin = Math.min(MARGIN, width / 12, height / 12);
  // The whole world needs all the room that there is.
  const clear = (side: keyof PaddingOptions) =>
    margin + (east - west < 270 ? (covered[side] ?? 0) : 0);
  map.fitBounds([west, clampLatitude(south), east, clampLatitude(north)], {
    ...motion,
    padding: {
      top: clear("top"),
      right: clear("right"),
      bottom: clear("bottom"),
      left: clear("left"),
    },
    maxZoom: west === east && south === north ? POINT_ZOOM : 18,
  });
  return false;
}

/** MapLibre's own rule makes the world fill a map's height, so a phone could never show it all. */
export function keepInWorld(container: HTMLElement): TransformConstrainFunction {
  return ({ lng, lat }, wanted) => {
    const { clientWidth: width, clientHeight: height } = container;
    const farthest = Math.log2(Math.max(Math.min(width, height), 128) / WORLD_PIXELS);
    const zoom = clamp(wanted, farthest, MAX_ZOOM);
    const reach = latitudeAt(180 * Math.max(1 - height / (WORLD_PIXELS * 2 ** zoom), 0));
    return { zoom, center: new LngLat(lng, clamp(lat, -reach, reach)) };
  };
}

const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

const latitudeAt = (y: number) => (Math.atan(Math.sinh((y * Math.PI) / 180)) * 180) / Math.PI;

const clampLatitude = (latitude: number) => clamp(latitude, -MERCATOR_LIMIT, MERCATOR_LIMIT);

/** In degrees of longitude, so that it can be set against a width. */
const mercatorY = (latitude: number) =>
  (Math.asinh(Math.tan((latitude * Math.PI) / 180)) * 180) / Math.PI;
