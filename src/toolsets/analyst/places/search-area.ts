import { readParquet } from "../../../duckdb/sql.ts";
import { frameOf } from "../../../geometry/boxes.ts";
import { type Area, readArea, readGeometries } from "../../../sources/overture/area.ts";
import { withWaters } from "../../../sources/overture/waters.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import type { Bbox, Value } from "../../../wire/values.ts";
import { getSearchArea } from "./get-search-area.ts";
import { whereIs } from "./wording.ts";

export interface SearchArea {
  area: Area;
  /** "within 250 m of the museum", "in Springfield". */
  where: string;
  frame: Bbox | undefined;
  notes: string[];
  doubts: string[];
  /** The circle that stands in for a boundary, to be stored. */
  circle?: Draft;
}

/** Where to look: a layer's polygons with any waters, or a circle round a town that has no boundary. */
export async function searchAreaOf(
  { overture }: ToolServices,
  layer: Value,
  context: ToolContext,
  { waters = true } = {},
): Promise<SearchArea> {
  const { engine, signal } = context;
  const file = await context.thread.values.file(layer);
  const radiusKm = await radiusOf(layer, file, context);
  if (radiusKm) return circleRound(layer, radiusKm, context);

  const [land, lines] = await Promise.all([
    readArea(engine, file, signal),
    linesBehind(layer, context),
  ]);
  const {
    notes,
    doubts,
    file: wider,
  } = await withWaters(overture, file, waters ? layer.origin.sources : [], context);
  // Distances are still from the middle of the land.
  const area =
    wider === file
      ? land
      : { ...(await readArea(engine, wider, signal)), geometries: land.geometries };
  if (lines) notes.push("distance_m is from the line.");
  return {
    area: { ...area, lines },
    where: whereIs(layer),
    frame: frameOf(land.boxes),
    notes,
    doubts,
  };
}

/** Row for row, the lines that a search area was drawn round. */
async function linesBehind(
  { role, origin, table }: Value,
  { thread, engine, signal }: ToolContext,
) {
  const [input, other] = origin.inputs;
  const source = role === "area" && input && !other ? await thread.values.get(input) : undefined;
  const hasLines = String(source?.table?.geometryTypes).includes("LineString");
  if (!source || !hasLines || source.table?.rows !== table?.rows) return undefined;
  return readGeometries(engine, await thread.values.file(source), signal);
}

async function radiusOf({ table }: Value, file: string, { engine, signal }: ToolContext) {
  const isPoint = table?.rows === 1 && String(table.geometryTypes) === "Point";
  if (!isPoint || !table.columns.some(({ name }) => name === "radius_km")) return undefined;
  const [row] = await engine.rows<{ km: number | null }>(
    `SELECT TRY_CAST(radius_km AS DOUBLE) AS km FROM ${readParquet(file)}`,
    { signal },
  );
  return row?.km;
}

async function circleRound(place: Value, km: number, context: ToolContext): Promise<SearchArea> {
  const output = await getSearchArea().run({ place, buffer_km: km }, context);
  const circle = "search_area" in output ? output.search_area : undefined;
  if (!(circle instanceof Draft) || circle.content.type !== "parquet")
    throw new Error("No circle was drawn");
  const area = await readArea(context.engine, circle.content.file, context.signal);
  const name = titleOf(place);
  return {
    area,
    where: `within ${km} km of the centre of ${name}`,
    frame: frameOf(area.boxes),
    notes: [],
    doubts: [
      `No boundary is known for ${name}, so a circle of ${km} km round its centre stands in for it.`,
    ],
    circle,
  };
}
