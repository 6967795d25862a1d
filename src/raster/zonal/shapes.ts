import { readFile } from "node:fs/promises";
import type { Geometry } from "geojson";
import { wkbToGeojson } from "hyparquet/src/wkb.js";
import { Problem } from "../../base/problem.ts";
import { boxOf } from "../../geometry/boxes.ts";
import { partsOf, pathsOf } from "../../geometry/shapes.ts";
import type { Bbox } from "../../wire/values.ts";

export const [NO_SHAPE, POINT, LINE, AREA] = [-1, 0, 1, 2];

/** A point, a line or a polygon. Each path is x, y, x, y…, and those after the first are holes. */
export interface Part {
  paths: Float64Array[];
  box: Bbox;
}

/** Of a mixture, only the parts of the highest dimension count. */
export interface Shape {
  dimension: number;
  parts: Part[];
}

const DIMENSIONS = { Point: POINT, LineString: LINE, Polygon: AREA };

/** From a file of one WKB after another. */
export async function readShapes(file: string): Promise<Shape[]> {
  const { buffer, byteOffset, length } = await readFile(file);
  const reader = { view: new DataView(buffer, byteOffset, length), offset: 0 };
  const shapes: Shape[] = [];
  while (reader.offset < length) {
    const shape = shapeOf(wkbToGeojson(reader) as Geometry);
    if (!shape.parts.every(({ box }) => isOnEarth(box))) {
      const detail = `Row ${shapes.length + 1} has coordinates that are not longitude and latitude.`;
      throw new Problem("invalid_area", detail);
    }
    shapes.push(shape);
  }
  return shapes;
}

function isOnEarth([west, south, east, north]: Bbox): boolean {
  return west >= -360 && east <= 360 && south >= -90.001 && north <= 90.001;
}

function shapeOf(geometry: Geometry): Shape {
  const all = partsOf(geometry);
  // What is left of an area once all of it is taken away is still an area, with nobody in it.
  if (all.length === 0 && !/Point|Line/.test(geometry.type)) return { dimension: AREA, parts: [] };
  const dimension = all.reduce((most, { type }) => Math.max(most, DIMENSIONS[type]), NO_SHAPE);
  const parts = all
    .filter(({ type }) => DIMENSIONS[type] === dimension)
    .map(pathsOf)
    .map((paths) => ({
      box: boxOf(paths[0] ?? []),
      paths: paths.map((path) => {
        const pairs = new Float64Array(path.length * 2);
        for (let at = 0; at < path.length; at++) {
          pairs[2 * at] = path[at]?.[0] ?? 0;
          pairs[2 * at + 1] = path[at]?.[1] ?? 0;
        }
        return pairs;
      }),
    }));
  return { dimension, parts };
}

/** A straight edge of this length in degrees bends by centimetres in any projection. */
const MAX_STEP_DEGREES = 0.01;

/** The same path with no long edge. */
export function densified(path: Float64Array): Float64Array {
  const pairs = Array.from(path.subarray(0, 2));
  for (let at = 2; at < path.length; at += 2) {
    const x = path[at - 2] ?? 0;
    const y = path[at - 1] ?? 0;
    const across = (path[at] ?? 0) - x;
    const up = (path[at + 1] ?? 0) - y;
    const steps = Math.ceil(Math.max(Math.abs(across), Math.abs(up)) / MAX_STEP_DEGREES);
    for (let step = 1; step < steps; step++) {
      pairs.push(x + (across * step) / steps, y + (up * step) / steps);
    }
    pairs.push(path[at] ?? 0, path[at + 1] ?? 0);
  }
  return Float64Array.from(pairs);
}

/** In the plane. Positive when the ring turns from x towards y. */
export function signedArea(ring: Float64Array): number {
  const origin = ring[0] ?? 0;
  let twice = 0;
  for (let at = 2; at < ring.length; at += 2) {
    const middle = (ring[at] ?? 0) + (ring[at - 2] ?? 0) - 2 * origin;
    twice += middle * ((ring[at + 1] ?? 0) - (ring[at - 1] ?? 0));
  }
  return twice / 2;
}
