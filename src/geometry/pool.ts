import type { Geometry } from "geojson";
import { messageOf, Problem } from "../base/problem.ts";
import { createWorkerPool } from "../base/workers.ts";
import { fromWebMap, type Sketch } from "./drawn.ts";

/** Buffering and clipping take minutes on a tangled shape, and a worker can be stopped. */
export const geometryWorkers = createWorkerPool<typeof import("./worker.ts")>(
  new URL("./worker.ts", import.meta.url),
);

/** Only an area that runs past the date line is clipped, so only that needs a worker. */
export async function readSketch(sketch: Sketch, seconds: number): Promise<Geometry> {
  const isClipped = sketch.type === "Polygon" && sketch.points.some(([x]) => Math.abs(x) > 180);
  if (!isClipped) return fromWebMap(sketch);
  const signal = AbortSignal.timeout(seconds * 1000);
  return geometryWorkers.run("fromWebMap", sketch, { signal }).catch((cause) => {
    const tangled = "The drawing cannot be kept. It crosses itself too often. Draw a simpler one.";
    throw new Problem("invalid_geojson", signal.aborted ? tangled : messageOf(cause), { cause });
  });
}
