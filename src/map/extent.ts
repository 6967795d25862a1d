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
