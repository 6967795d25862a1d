import type { Geometry } from "geojson";
import { geojsonToWkb } from "hyparquet-writer/src/wkb.js";

export function wkb(geometry: Geometry): Uint8Array {
  return geojsonToWkb(geometry);
}

/** For `ST_GeomFromWKB(from_hex(…))`. */
export function hexWkb(geometry: Geometry): string {
  return Buffer.from(wkb(geometry)).toString("hex");
}
