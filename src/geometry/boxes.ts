import Flatbush from "flatbush";
import type { Bbox } from "../wire/values.ts";
import { type LonLat, METERS_PER_DEGREE, RADIANS } from "./ellipsoid.ts";

export const WORLD: Bbox = [-180, -90, 180, 90];

export function boxOf(positions: Iterable<LonLat>): Bbox {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [longitude, latitude] of positions) {
    west = Math.min(west, longitude);
    south = Math.min(south, latitude);
    east = Math.max(east, longitude);
    north = Math.max(north, latitude);
  }
  return [west, south, east, north];
}

export function boxOfBoxes(boxes: readonly Bbox[]): Bbox {
  return boxOf(
    boxes.flatMap(([west, south, east, north]): LonLat[] => [
      [west, south],
      [east, north],
    ]),
  );
}

export function overlap(a: Bbox, b: Bbox): boolean {
  return a[0] <= b[2] && a[2] >= b[0] && a[1] <= b[3] && a[3] >= b[1];
}

export function inBoxes([longitude, latitude]: LonLat, boxes: readonly Bbox[]): boolean {
  return boxes.some((box) => overlap(box, [longitude, latitude, longitude, latitude]));
}

/** One box or two, within ±180°. It may come with east past 180, or with west greater than east. */
export function splitAtDateLine([west, south, given, north]: Bbox): Bbox[] {
  const east = given < west ? given + 360 : given;
  if (east - west >= 360) return [[-180, south, 180, north]];
  const shift = 360 * Math.floor((west + 180) / 360);
  if (east - shift <= 180) return [[west - shift, south, east - shift, north]];
  return [
    [west - shift, south, 180, north],
    [-180, south, east - shift - 360, north],
  ];
}

/** Boxes that hold everything within that distance of a point. */
export function boxesAround([longitude, latitude]: LonLat, meters: number): Bbox[] {
  const height = meters / METERS_PER_DEGREE;
  const width =
    Math.abs(latitude) + height >= 90
      ? 180
      : Math.asin(Math.sin(height * RADIANS) / Math.cos(latitude * RADIANS)) / RADIANS;
  return splitAtDateLine([
    longitude - width,
    Math.max(-90, latitude - height),
    longitude + width,
    Math.min(90, latitude + height),
  ]);
}

/** What a map should show: the narrower of the two ways round, with east past 180 if need be. */
export function frameOf(boxes: readonly Bbox[]): Bbox | undefined {
  if (boxes.length === 0) return undefined;
  const direct = boxOfBoxes(boxes);
  const across = boxOfBoxes(
    boxes.map((box) => (box[2] < 0 ? [box[0] + 360, box[1], box[2] + 360, box[3]] : box)),
  );
  return direct[2] - direct[0] > 180 && across[2] - across[0] < direct[2] - direct[0]
    ? across
    : direct;
}

/** Gives a search for the items whose box meets another. */
export function indexBoxes<Item>(
  items: readonly Item[],
  boxFor: (item: Item) => Bbox,
): (box: Bbox) => Item[] {
  if (items.length === 0) return () => [];
  const tree = new Flatbush(items.length);
  for (const item of items) tree.add(...boxFor(item));
  tree.finish();
  return (box) => tree.search(...box).map((index) => items[index] as Item);
}
