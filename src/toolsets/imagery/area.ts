import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { readParquet } from "../../duckdb/sql.ts";
import { boxOf, frameOf } from "../../geometry/boxes.ts";
import { partsOf, pathsOf } from "../../geometry/shapes.ts";
import { atLeast, groundSize, MERCATOR_LATITUDE_LIMIT } from "../../raster/frame.ts";
import type { Shape } from "../../raster/shapes.ts";
import type { ToolContext } from "../../tools/tool.ts";
import type { Bbox, Value } from "../../wire/values.ts";
import type { Programme } from "./programmes.ts";

const MAX_FEATURES = 50_000;
const MAX_MEGABYTES = 50;

/** Past this, an area counts as its box. */
export const SHAPES_LIMIT = `${count(MAX_FEATURES, "feature")} and ${MAX_MEGABYTES} MB`;

/** The box to draw, which depends on nothing but the area, so that every date shares it. */
export async function boxToDraw(
  area: Value,
  programme: Programme,
  context: ToolContext,
): Promise<Bbox> {
  const { name, leastMetres, mostKilometres, beyond } = programme;
  const stored = area.table?.bbox;
  const mayCrossDateLine = stored && stored[2] - stored[0] > 180;
  const parts = mayCrossDateLine ? (await shapesOf(area, context)).flatMap(partsOf) : [];
  const bbox = frameOf(parts.map((part) => boxOf(pathsOf(part).flat()))) ?? stored;
  if (!bbox) {
    throw new Problem("invalid_area", `${area.name} has no shapes. Find or draw an area first.`);
  }
  if (Math.max(-bbox[1], bbox[3]) > MERCATOR_LATITUDE_LIMIT) {
    throw new Problem(
      "invalid_area",
      `${area.name} reaches past latitude 85, where the map ends, or is not in degrees. Choose another area.`,
    );
  }
  const sides = groundSize(bbox);
  if (Math.max(...sides) > mostKilometres * 1000) {
    const [across, down] = sides.map((metres) => Math.ceil(metres / 1000));
    throw new Problem(
      "invalid_area",
      `${area.name} spans ${across} by ${down} km, and ${name} is limited to ${mostKilometres} km a side. ${beyond}`,
    );
  }
  return atLeast(bbox, Math.max(...sides) < 1 ? 10 * leastMetres : leastMetres);
}

/** In the order of the rows. None past the limit. */
export async function shapesOf(area: Value, context: ToolContext): Promise<Shape[]> {
  if ((area.table?.rows ?? 0) > MAX_FEATURES || area.bytes > MAX_MEGABYTES * 1e6) return [];
  const rows = await context.engine.rows<{ geometry: Shape }>(
    `SELECT geometry FROM ${readParquet(await context.thread.values.file(area))}`,
    { signal: context.signal },
  );
  return rows.map(({ geometry }) => geometry);
}
