import { readParquet } from "../../../duckdb/sql.ts";
import { frameOf } from "../../../geometry/boxes.ts";
import { indexCircles, withDrawing } from "../../../geometry/circles.ts";
import { type Area, readArea, readGeometries } from "../../../sources/overture/area.ts";
import { withWaters } from "../../../sources/overture/waters.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import { type Bbox, HANDLE_PREFIX, type Value } from "../../../wire/values.ts";
import { getSearchArea } from "./get-search-area.ts";
import type { Reach } from "./search.ts";
import { whereIs } from "./wording.ts";

export interface SearchArea<Index = Area & Reach> {
  area: Index;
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

/** Where to look for points, which needs no drawing of a circle. */
export async function reachOf(
  services: ToolServices,
  layer: Value,
  context: ToolContext,
): Promise<SearchArea<Reach>> {
  const circles = await circlesOf(layer, await sourceOf(layer, context), context);
  return circles ? plainly(layer, circles) : searchAreaOf(services, layer, context);
}

/** Where to look: a layer's polygons with any waters, or a circle round a town that has no boundary. */
export async function searchAreaOf(
  { overture }: ToolServices,
  layer: Value,
  context: ToolContext,
  { waters = true } = {},
): Promise<SearchArea> {
  const { engine, signal } = context;
  const radiusKm = isTown(layer) && (await firstNumber(layer, "radius_km", context));
  if (radiusKm) return circleRound(layer, radiusKm, context);

  const file = await context.thread.values.file(layer);
  const land = await readArea(engine, file, signal);
  const source = await sourceOf(layer, context);
  const circles = await circlesOf(layer, source, context);
  if (circles) return plainly(layer, drawnAs(circles, land));

  const isCorridor = source?.table?.geometryTypes?.some((type) => type.includes("LineString"));
  // Distances are from the middle of the land, whatever waters it has.
  const middles = source && isCorridor ? await shapesOf(source, context) : land.geometries;
  const {
    notes,
    doubts,
    file: wider,
  } = await withWaters(overture, file, waters ? layer.origin.sources : [], context);
  const index = wider === file ? land : await readArea(engine, wider, signal);
  if (isCorridor) notes.push("distance_m is from the line.");
  const area = { ...index, geometries: land.geometries, middles };
  return { area, where: whereIs(layer), frame: frameOf(land.boxes), isCorridor, notes, doubts };
}

function plainly<Index extends Reach>(layer: Value, area: Index): SearchArea<Index> {
  return { area, where: whereIs(layer), frame: frameOf(area.boxes), notes: [], doubts: [] };
}

/** The layer that a search area was drawn round, row for row, unless retention has removed it. */
async function sourceOf({ tool, origin }: Value, { thread }: ToolContext) {
  const place = origin.inputs.find((name) => HANDLE_PREFIX + name === origin.arguments.place);
  const source = tool === "get_search_area" && place ? await thread.values.named(place) : undefined;
  return source?.hash ? source : undefined;
}

async function circlesOf(layer: Value, source: Value | undefined, context: ToolContext) {
  const types = source?.table?.geometryTypes ?? [];
  if (!source || types.length === 0 || !types.every((type) => type.includes("Point")))
    return undefined;
  // The argument may have been left out, or been a handle.
  const { buffer_km: given } = layer.origin.arguments;
  const km = typeof given === "number" ? given : await firstNumber(layer, "buffer_km", context);
  return km ? circlesRound(source, km, context) : undefined;
}

async function circlesRound(points: Value, km: number, context: ToolContext): Promise<Reach> {
  const middles = await shapesOf(points, context);
  return { ...indexCircles(middles, km * 1000), middles };
}

function drawnAs(circles: Reach, drawn: Area): Area & Reach {
  return { ...drawn, ...circles, ...withDrawing(circles, drawn) };
}

async function shapesOf(layer: Value, { thread, engine, signal }: ToolContext) {
  return readGeometries(engine, await thread.values.file(layer), signal);
}

function isTown({ table }: Value): boolean {
  const isPoint = table?.rows === 1 && String(table.geometryTypes) === "Point";
  return isPoint && table.columns.some(({ name }) => name === "radius_km");
}

async function firstNumber(layer: Value, column: string, { thread, engine, signal }: ToolContext) {
  const rows = readParquet(await thread.values.file(layer));
  const [row] = await engine.rows<{ cell: number | null }>(
    `SELECT TRY_CAST(${column} AS DOUBLE) AS cell FROM ${rows} LIMIT 1`,
    { signal },
  );
  return row?.cell;
}

async function circleRound(place: Value, km: number, context: ToolContext): Promise<SearchArea> {
  const output = await getSearchArea().run({ place, buffer_km: km }, context);
  const circle = "search_area" in output ? output.search_area : undefined;
  if (!(circle instanceof Draft) || circle.content.type !== "parquet")
    throw new Error("No circle was drawn");
  const drawn = await readArea(context.engine, circle.content.file, context.signal);
  const name = titleOf(place);
  return {
    area: drawnAs(await circlesRound(place, km, context), drawn),
    where: `within ${km} km of the centre of ${name}`,
    frame: frameOf(drawn.boxes),
    notes: [],
    doubts: [
      `No boundary is known for ${name}, so a circle of ${km} km round its centre stands in for it.`,
    ],
    circle,
  };
}
