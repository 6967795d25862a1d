import { readParquet } from "../../../duckdb/sql.ts";
import { frameOf } from "../../../geometry/boxes.ts";
import { indexCircles } from "../../../geometry/circles.ts";
import { type Area, readArea, readGeometries } from "../../../sources/overture/area.ts";
import { withWaters } from "../../../sources/overture/waters.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import type { Bbox, Value } from "../../../wire/values.ts";
import { DEFAULT_KM, getSearchArea } from "./get-search-area.ts";
import { whereIs } from "./wording.ts";

export interface SearchArea {
  area: Area;
  /** "within 250 m of the museum", "in Springfield". */
  where: string;
  frame: Bbox | undefined;
  /** Distances are from lines. */
  isCorridor?: boolean;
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

  const land = await readArea(engine, file, signal);
  const about = { where: whereIs(layer), frame: frameOf(land.boxes), notes: [], doubts: [] };
  const source = await sourceOf(layer, context);
  const types = source?.table?.geometryTypes ?? [];
  if (source && types.every((type) => type.includes("Point"))) {
    const km = Number(layer.origin.arguments.buffer_km ?? DEFAULT_KM);
    return { ...about, area: asCircles(land, await shapesOf(source, context), km) };
  }
  const isCorridor = types.some((type) => type.includes("LineString"));
  const drawnRound = source && isCorridor ? await shapesOf(source, context) : undefined;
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
  if (isCorridor) notes.push("distance_m is from the line.");
  return { ...about, area: { ...area, drawnRound }, isCorridor, notes, doubts };
}

/** The layer that a search area was drawn round, row for row, unless retention has removed it. */
async function sourceOf({ tool, origin }: Value, { thread }: ToolContext) {
  const [input] = tool === "get_search_area" ? origin.inputs : [];
  const source = input ? await thread.values.get(input) : undefined;
  return source?.hash ? source : undefined;
}

async function shapesOf(layer: Value, { thread, engine, signal }: ToolContext) {
  return readGeometries(engine, await thread.values.file(layer), signal);
}

function asCircles(drawn: Area, centres: Area["geometries"], km: number): Area {
  return { ...drawn, ...indexCircles(drawn, centres, km * 1000), drawnRound: centres };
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
  const drawn = await readArea(context.engine, circle.content.file, context.signal);
  const name = titleOf(place);
  return {
    area: asCircles(drawn, await shapesOf(place, context), km),
    where: `within ${km} km of the centre of ${name}`,
    frame: frameOf(drawn.boxes),
    notes: [],
    doubts: [
      `No boundary is known for ${name}, so a circle of ${km} km round its centre stands in for it.`,
    ],
    circle,
  };
}
