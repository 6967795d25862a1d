import type { Geometry } from "geojson";
import type { Bbox } from "../wire/values.ts";
import { boxOf } from "./boxes.ts";
import { buffer, type Refusal } from "./buffer.ts";
import { polygonsOf } from "./shapes.ts";
import { wkb } from "./wkb.ts";

export interface Buffers {
  /** WKB, or null where there was nothing to buffer. */
  shapes: (Uint8Array | null)[];
  boxes: Bbox[];
}

/** Buffers many geometries. The result is cheap to send back from a worker. */
export function bufferAll(task: {
  geometries: (Geometry | null)[];
  meters: number;
}): Buffers | { refusal: Refusal; index: number } {
  const buffers: Buffers = { shapes: [], boxes: [] };
  for (const [index, geometry] of task.geometries.entries()) {
    const buffered = buffer(geometry, task.meters);
    if (typeof buffered === "string") return { refusal: buffered, index };
    buffers.shapes.push(buffered && wkb(buffered));
    for (const [outline = []] of polygonsOf(buffered)) buffers.boxes.push(boxOf(outline));
  }
  return buffers;
}
