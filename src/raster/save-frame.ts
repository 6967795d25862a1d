import { writeFile } from "node:fs/promises";
import { type Frame, MERCATOR_EPSG, mercatorPlacement } from "./frame.ts";
import { type TiffImage, writeGeoTiff } from "./tiff/write.ts";

export interface GeoTiffFile {
  file: string;
  description: string;
  copyright?: string;
}

/** Writes a frame's pixels as a GeoTIFF in Web Mercator. */
export function saveFrame(
  frame: Frame,
  pixels: Pick<TiffImage, "bands" | "data">,
  { file, ...labels }: GeoTiffFile,
): Promise<void> {
  const image = { width: frame.width, height: frame.height, ...pixels };
  const placement = mercatorPlacement(frame);
  return writeFile(file, writeGeoTiff(image, { epsg: MERCATOR_EPSG, placement, ...labels }));
}
