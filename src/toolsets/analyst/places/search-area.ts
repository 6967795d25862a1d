import { readParquet } from "../../../duckdb/sql.ts";
import { frameOf } from "../../../geometry/boxes.ts";
import { indexCircles, withDrawing } from "../../../geometry/circles.ts";
import { extentOf } from "../../../map/extent.ts";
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
  const origins = await originsOf(layer, context);
  const { circles } = origins;
  if (!circles) return drawnAreaOf(services, layer, origins, context, true);
  // The circles' boxes are generous, but the stored extent spans the world across the date line.
  const extent = extentOf(layer);
  const frame = extent && extent[2] - extent[0] <= 180 ? extent : frameOf(circles.boxes);
  return { area: circles, where: whereIs(layer), frame, notes: [], doubts: [] };
}

/** Where to look: a layer's polygons with any waters, or a circle round a town that has no boundary. */
export async function searchAreaOf(
  services: ToolServices,
  layer: Value,
  context: ToolContext,
  { waters = true } = {},
): Promise<SearchArea> {
  return drawnAreaOf(services, layer, await originsOf(layer, context), context, waters);
}

async function drawnAreaOf(
  { overture }: ToolServices,
  layer: Value,
  { source, circles }: Origins,
  context: ToolContext,
  waters: boolean,
): Promise<SearchArea> {
  const { engine, signal } = context;
  const radiusKm = isTown(layer) && (await firstNumber(layer, "radius_km", context));
  if (radiusKm) return circleRound(layer, radiusKm, context);

  const file = await context.thread.values.file(layer);
  const land = await readArea(engine, file, signal);
  const about = { where: whereIs(layer), frame: frameOf(land.boxes) };
  if (circles) return { ...about, area: drawnAs(circles, land), notes: [], doubts: [] };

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
  return { ...about, area, isCorridor, notes, doubts };
}

interface Origins {
  /** The layer that a search area was drawn round, row for row, unless retention has removed it. */
  source?: Value;
  /** If that holds only points. */
  circles?: Reach;
}

async function originsOf(layer: Value, context: ToolContext): Promise<Origins> {
  const { inputs, arguments: given } = layer.origin;
  const place = inputs.find((name) => HANDLE_PREFIX + name === given.place);
  if (layer.tool !== "get_search_area" || !place) return {};
  const source = await context.thread.values.named(place);
  return source?.hash ? { source, circles: await circlesOf(layer, source, context) } : {};
}

async function circlesOf(layer: Value, source: Value, context: ToolContext) {
  const types = source.table?.geometryTypes ?? [];
  if (types.length === 0 || !types.every((type) => type.includes("Point"))) return undefined;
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
  return { ...drawn, ...withDrawing(circles, drawn), middles: circles.middles };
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
