import proj4 from "proj4";
import type { Point } from "./frame.ts";

export interface Projection {
  fromDegrees(position: Point): Point;
  toDegrees(world: Point): Point;
}

/**
 * Web Mercator and UTM, which need no PROJ. NAD83 is taken for WGS 84, as GDAL takes it by default.
 */
export function projectionOf(crs: string): Projection | undefined {
  const epsg = Number(/^EPSG:(\d+)$/.exec(crs)?.[1]);
  const isNad83Utm = epsg > 26900 && epsg <= 26923;
  const name = `EPSG:${isNad83Utm ? epsg - 26900 + 32600 : epsg}`;
  if (!proj4.defs(name)) return undefined;
  const converter = proj4("EPSG:4326", name);
  return {
    fromDegrees: (position) => converter.forward(position),
    toDegrees: (world) => converter.inverse(world),
  };
}
