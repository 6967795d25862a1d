import { Problem } from "../../../base/problem.ts";
import { atLeast } from "../../../raster/frame.ts";
import type { OpenRaster } from "../../../sources/raster/readers.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Bbox } from "../../../wire/values.ts";
import type { Subject } from "./subject.ts";

const MAX_PIXELS = 2048;
const MIN_SIDE_METRES = 2000;
const MARGIN = 0.08;

/** The raster round a layer, with a legend; or else why it cannot be drawn. */
export async function rasterMap(
  raster: OpenRaster,
  { subject, extent, title }: { subject: Subject; extent: Bbox; title: string },
  context: ToolContext,
): Promise<Draft | string> {
  const [west, south, east, north] = atLeast(extent, MIN_SIDE_METRES);
  const across = Math.max(0, Math.min((east - west) * MARGIN, (360 - east + west) / 2));
  const up = (north - south) * MARGIN;
  const bbox: Bbox = [west - across, south - up, east + across, north + up];
  const geoTiff = {
    file: await context.scratch("tif"),
    description: title,
    copyright: raster.source?.credit,
  };
  const task = { dataset: raster.dataset, bbox, maxPixels: MAX_PIXELS, look: subject, geoTiff };
  const { drawGeoTiff } = await import("../../../formats/image/geotiff.ts");
  try {
    const { data, facts, notes } = await drawGeoTiff(task, raster.read, context);
    return Draft.image(data, facts, { title, notes, originalFile: geoTiff.file });
  } catch (error) {
    // The figures are good without it.
    const kinds = ["too_large", "invalid_image", "unplaced_raster"];
    if (error instanceof Problem && kinds.includes(error.kind))
      return `It is not drawn. ${error.message}`;
    throw error;
  }
}
