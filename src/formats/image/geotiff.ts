import { encodeColours } from "../../raster/encode.ts";
import { cornersOf, metresPerPixel } from "../../raster/frame.ts";
import type { Host } from "../../raster/host.ts";
import type { Drawing, DrawTask } from "../../raster/picture/draw.ts";
import { slowWorkers } from "../../raster/pool.ts";
import { type RasterJob, withHost } from "./host.ts";
import type { Picture } from "./picture.ts";

/** A raster reprojected for the map. Throws `unplaced_raster` if it has no place there. */
export async function drawGeoTiff(
  task: DrawTask,
  read: Host["read"],
  job: RasterJob,
): Promise<Picture & Pick<Drawing, "size" | "cellMetres">> {
  const { frame, colours, legend, ...drawn } = await withHost(read, job, (port, options) =>
    slowWorkers.run("draw", { ...task, port }, options),
  );
  const { data, mediaType } = await encodeColours(colours, frame, false);
  const { bbox, width, height } = frame;
  const details = { bbox, resolution_m: Number(metresPerPixel(frame).toPrecision(3)) };
  const facts = { mediaType, width, height, corners: cornersOf(frame), legend, details };
  return { data, facts, ...drawn };
}
