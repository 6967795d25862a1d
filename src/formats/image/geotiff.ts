import { encodeColours } from "../../raster/encode.ts";
import { cornersOf, metresPerPixel } from "../../raster/frame.ts";
import type { Host } from "../../raster/host.ts";
import type { DrawTask } from "../../raster/picture/draw.ts";
import type { Size } from "../../raster/picture/size.ts";
import { slowWorkers } from "../../raster/pool.ts";
import { type RasterJob, withHost } from "./host.ts";
import type { Picture } from "./picture.ts";

/** A raster reprojected for the map. Throws `unplaced_raster` if it has no place there. */
export async function drawGeoTiff(
  task: DrawTask,
  read: Host["read"],
  job: RasterJob,
): Promise<Picture & { size: Size }> {
  const { frame, colours, legend, notes, size } = await withHost(read, job, (port, options) =>
    slowWorkers.run("draw", { ...task, port }, options),
  );
  const { data, mediaType } = await encodeColours(colours, frame, false);
  const { bbox, width, height } = frame;
  const details = { bbox, resolution_m: Number(metresPerPixel(frame).toPrecision(3)) };
  const facts = { mediaType, width, height, corners: cornersOf(frame), legend, details };
  return { data, facts, notes, size };
}
