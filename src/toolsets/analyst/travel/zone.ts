import { count } from "../../../base/text.ts";
import { needsSpatial } from "../../../duckdb/extensions.ts";
import { describeTable, selectToParquet } from "../../../duckdb/parquet.ts";
import { type StoredTable, storedTable } from "../../../duckdb/stored-table.ts";
import { areaSquareMeters } from "../../../geometry/area.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Bbox, Value } from "../../../wire/values.ts";
import { searchAreaOf } from "../places/search-area.ts";
import { unionOf } from "./overlay.ts";

/** The ground whose people are counted. */
export interface Zone {
  layer: Value;
  rows: StoredTable;
  /** A file whose one `geometry` is all of the rows together. */
  whole: string;
  boxes: Bbox[];
  /** With a little of what is round it. */
  frame: Bbox | undefined;
  squareMeters: number;
  /** "in Springfield". */
  where: string;
}

/** A layer's polygons, or the circle that stands in for a town with no boundary. */
export async function zoneOf(
  services: ToolServices,
  layer: Value,
  context: ToolContext,
): Promise<Zone> {
  if (!context.engine.spatial) throw needsSpatial("Counting the people in reach");
  const { area, circle, where, frame, doubts } = await searchAreaOf(services, layer, context, {
    waters: false,
  });
  for (const doubt of doubts) context.doubt(doubt);
  let rows = await storedTable(context.thread.values, layer);
  if (circle?.content.type === "parquet") {
    const { file, facts } = await describeTable(circle.content.file, context);
    rows = { ...facts, name: layer.name, file };
  }
  return {
    layer,
    rows,
    frame: frame && withMargin(frame),
    whole: await selectToParquet(`SELECT ${unionOf(rows.file)} AS geometry`, context),
    boxes: area.boxes,
    squareMeters: area.geometries.reduce((sum, shape) => sum + areaSquareMeters(shape), 0),
    where: rows.rows > 1 ? `in these ${count(rows.rows, "area")}` : where,
  };
}

function withMargin([west, south, east, north]: Bbox): Bbox {
  const [x, y] = [(east - west) / 10, (north - south) / 10];
  return [west - x, Math.max(-90, south - y), east + x, Math.min(90, north + y)];
}
