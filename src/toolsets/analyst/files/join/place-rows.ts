import { open, writeFile } from "node:fs/promises";
import type { Geometry } from "geojson";
import { wkbToGeojson } from "hyparquet/src/wkb.js";
import type { LonLat } from "../../../../geometry/ellipsoid.ts";
import { indexPolygons } from "../../../../geometry/polygon-index.ts";
import { interiorPointOf, partsOf, pathsOf } from "../../../../geometry/shapes.ts";

export interface PlacementTask {
  /** Files with one shape on each line, as WKB in hex, or "-" for none. */
  rows: string;
  boundaries: string;
  /** Gets a line of CSV for each row and boundary that holds it, or one with none: row, x, y, boundary. */
  output: string;
}

const BATCH_CHARACTERS = 1 << 18;

/** Runs in a worker. */
export async function placeRows({ rows, boundaries, output }: PlacementTask): Promise<void> {
  const outlines = [];
  for await (const line of (await open(boundaries)).readLines()) outlines.push(shapeOf(line));
  const index = indexPolygons(outlines);

  async function* lines(): AsyncGenerator<string> {
    let row = 0;
    let batch = "";
    for await (const line of (await open(rows)).readLines()) {
      const point = pointOn(shapeOf(line));
      const matches = point ? index.containing(...point) : [];
      for (const boundary of matches.length > 0 ? matches : [""])
        batch += `${row},${point ?? ","},${boundary}\n`;
      row++;
      if (batch.length < BATCH_CHARACTERS) continue;
      yield batch;
      batch = "";
    }
    yield batch;
  }
  await writeFile(output, lines());
}

function shapeOf(hex: string): Geometry | null {
  if (hex === "-") return null;
  const { buffer, byteOffset, length } = Buffer.from(hex, "hex");
  return wkbToGeojson({ view: new DataView(buffer, byteOffset, length), offset: 0 });
}

/** A point inside a polygon, or the middle vertex of a line. */
function pointOn(geometry: Geometry | null): LonLat | undefined {
  const [first] = partsOf(geometry);
  if (!first) return undefined;
  const [path = []] = pathsOf(first);
  const point = (first.type === "Polygon" && interiorPointOf(geometry)) || path[path.length >> 1];
  return point && [point[0], point[1]];
}
