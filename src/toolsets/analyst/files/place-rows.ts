import { open, writeFile } from "node:fs/promises";
import type { Geometry } from "geojson";
import { wkbToGeojson } from "hyparquet/src/wkb.js";
import { indexPolygons, type PolygonIndex } from "../../../geometry/polygon-index.ts";
import { interiorPointOf, partsOf, pathsOf } from "../../../geometry/shapes.ts";
import { type LonLat, METERS_PER_DEGREE, RADIANS } from "../../../geometry/sphere.ts";

export interface PlacementTask {
  /** Files with one shape on each line, as WKB in hex, or "-" for none. */
  rows: string;
  boundaries: string;
  /** Gets a line of JSON for each row. */
  output: string;
  edgeMeters?: number;
}

const BATCH_CHARACTERS = 1 << 18;

/** Runs in a worker. */
export async function placeRows({
  rows,
  boundaries,
  output,
  edgeMeters,
}: PlacementTask): Promise<void> {
  const outlines = [];
  for await (const line of (await open(boundaries)).readLines()) outlines.push(shapeOf(line));
  const index = indexPolygons(outlines);

  async function* lines(): AsyncGenerator<string> {
    let row = 0;
    let batch = "";
    for await (const line of (await open(rows)).readLines()) {
      const point = pointOn(shapeOf(line));
      const matches = point ? index.containing(...point) : [];
      const isNear =
        point !== undefined && edgeMeters !== undefined && index.nearEdge(...point, edgeMeters);
      const nearby = isNear && matches.length === 0 ? around(index, point, edgeMeters) : [];
      batch += `${JSON.stringify({ row: row++, point, near_edge: isNear, matches, near_matches: nearby })}\n`;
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

/** The boundaries met on two circles round a point that is in none, as one on a coast may be. */
function around(index: PolygonIndex, [longitude, latitude]: LonLat, meters: number): number[] {
  const found = [0.5, 1.1].flatMap((share) =>
    Array.from({ length: 12 }, (_, step) => {
      const [degrees, angle] = [(share * meters) / METERS_PER_DEGREE, step * 30 * RADIANS];
      return index.containing(
        longitude + (degrees * Math.sin(angle)) / Math.cos(latitude * RADIANS),
        latitude + degrees * Math.cos(angle),
      );
    }).flat(),
  );
  return [...new Set(found)].slice(0, 3);
}
