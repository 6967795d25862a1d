import { writeFile } from "node:fs/promises";
import { pointAt } from "../../geometry/shapes.ts";
import { wkb } from "../../geometry/wkb.ts";
import { pairAt } from "../grid.ts";
import { edgeLengths } from "./ground.ts";
import { densified, LINE, readShapes, type Shape } from "./shapes.ts";

/** A place along a line. Its parts are taken end to end, in their order. */
export interface Station {
  row: number;
  metres: number;
  longitude: number;
  latitude: number;
}

const STEPS = 200;

/** Evenly spaced places along each line of `shapes`, also written to `file` as points to measure. */
export async function stationsAlong(task: { shapes: string; file: string }): Promise<Station[]> {
  const stations = (await readShapes(task.shapes)).flatMap(stationsOf);
  const points = stations.map(({ longitude, latitude }) => wkb(pointAt([longitude, latitude])));
  await writeFile(task.file, Buffer.concat(points));
  return stations;
}

function stationsOf({ dimension, parts }: Shape, row: number): Station[] {
  if (dimension !== LINE) return [];
  const paths = parts.flatMap(({ paths }) => paths.map(densified));
  const lengths = paths.map(edgeLengths);
  const total = lengths.reduce((sum, edges) => edges.reduce((a, b) => a + b, sum), 0);
  const stations: Station[] = [];
  let travelled = 0;
  for (const [at, path] of paths.entries()) {
    for (const [edge, length] of lengths[at]?.entries() ?? []) {
      const next = () => Math.min(total, (stations.length / STEPS) * total);
      while (length > 0 && stations.length <= STEPS && next() <= travelled + length) {
        const [[x0, y0], [x1, y1]] = [pairAt(path, edge), pairAt(path, edge + 1)];
        const share = (next() - travelled) / length;
        stations.push({
          row,
          metres: next(),
          longitude: x0 + (x1 - x0) * share,
          latitude: y0 + (y1 - y0) * share,
        });
      }
      travelled += length;
    }
  }
  return stations;
}
