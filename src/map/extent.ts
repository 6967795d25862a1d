import type { Bbox, Value } from "../wire/values.ts";

/** Undefined when it has no place, or its coordinates are not degrees. */
export function extentOf({ table, image }: Value): Bbox | undefined {
  if (image?.corners) {
    const longitudes = image.corners.map(([longitude]) => longitude);
    const latitudes = image.corners.map(([, latitude]) => latitude);
    return [
      Math.min(...longitudes),
      Math.min(...latitudes),
      Math.max(...longitudes),
      Math.max(...latitudes),
    ];
  }
  const bbox = table?.bbox;
  return bbox && bbox[1] >= -90.01 && bbox[3] <= 90.01 ? bbox : undefined;
}

/** The box round all that have a place. */
export function extentOfAll(values: Value[]): Bbox | undefined {
  const boxes = values.map(extentOf).filter((box) => box !== undefined);
  const edges = (side: 0 | 1 | 2 | 3) => boxes.map((box) => box[side]);
  if (boxes.length === 0) return undefined;
  return [
    Math.min(...edges(0)),
    Math.min(...edges(1)),
    Math.max(...edges(2)),
    Math.max(...edges(3)),
  ];
}
