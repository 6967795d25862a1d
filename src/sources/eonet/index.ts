import { writeFile } from "node:fs/promises";
import { cleanJson } from "../../base/text.ts";
import { type Job, selectToParquet } from "../../duckdb/parquet.ts";
import { literal } from "../../duckdb/sql.ts";
import { frameOf, splitAtDateLine } from "../../geometry/boxes.ts";
import type { PolygonIndex } from "../../geometry/polygon-index.ts";
import { hexWkb } from "../../geometry/wkb.ts";
import type { Bbox, Source } from "../../wire/values.ts";
import type { Lookup } from "../gazetteer/lookup.ts";
import { createAxisSettler } from "./axes.ts";
import { EVENT_COLUMNS, type NaturalEvent, readEvent } from "./events.ts";
import { type Listing, listEvents } from "./service.ts";

export const EONET: Source = {
  name: "NASA EONET",
  credit: "Events: NASA Earth Observatory Natural Event Tracker",
  note: "Places and extents are approximate.",
};

/** A storm can cross an area between two observations, which are six hours apart. */
const MARGIN_DEGREES = 5;

export interface EventSearch extends Omit<Listing, "box"> {
  area?: PolygonIndex;
}

export interface FoundEvents {
  /** By category, the largest first. */
  events: NaturalEvent[];
  /** Titles of those that could be in the area or not, for their places are unsure or unreadable. */
  unsure: string[];
}

export async function findEvents(
  { url, gazetteer }: { url: string; gazetteer: Lookup },
  { area, ...search }: EventSearch,
  signal?: AbortSignal,
): Promise<FoundEvents> {
  const replies = await Promise.all(
    listingsFor(search, area && frameOf(area.boxes)).map((each) => listEvents(url, each, signal)),
  );
  const settle = createAxisSettler(gazetteer);
  const events: NaturalEvent[] = [];
  const unsure: string[] = [];
  for (const listed of new Map(replies.flat().map((event) => [event.id, event])).values()) {
    const event = await readEvent(listed, search, settle);
    if (!event) continue;
    const isInside = !area || area.touches(event.geometry);
    if (isInside) events.push(event);
    const couldBeInside = event.otherPlace && (isInside || area.touches(event.otherPlace));
    if (couldBeInside || !event.geometry) unsure.push(event.title);
  }
  return { events: events.sort(largestFirst), unsure };
}

/** The service's box would miss the floods whose coordinates it holds the wrong way round. */
function listingsFor(search: Listing, frame: Bbox | undefined): Listing[] {
  if (!frame || search.category === "floods") return [search];
  const boxed = splitAtDateLine(widened(frame, MARGIN_DEGREES)).map((box) => ({ ...search, box }));
  return search.category ? boxed : [...boxed, { ...search, category: "floods" }];
}

export function widened([west, south, east, north]: Bbox, degrees: number): Bbox {
  const room = Math.max(0, Math.min(degrees, (360 - (east - west)) / 2));
  return [west - room, Math.max(south - degrees, -90), east + room, Math.min(north + degrees, 90)];
}

function largestFirst(a: NaturalEvent, b: NaturalEvent): number {
  const sizeOf = (event: NaturalEvent) => event.area_ha ?? event.wind_knots ?? 0;
  return (
    `${a.category}`.localeCompare(`${b.category}`) ||
    sizeOf(b) - sizeOf(a) ||
    `${a.date}${a.id}`.localeCompare(`${b.date}${b.id}`)
  );
}

/** The columns are the same whatever was found, so that SQL written for one search runs on the next. */
export async function eventsToParquet(events: NaturalEvent[], job: Job): Promise<string> {
  const file = await job.scratch("ndjson");
  const lines = events.map(({ geometry, otherPlace: _, ...cells }) =>
    cleanJson({ ...cells, wkb: geometry && hexWkb(geometry) }),
  );
  await writeFile(file, lines.join("\n"));
  const types = Object.entries({ ...EVENT_COLUMNS, wkb: "VARCHAR" }).map(
    ([name, type]) => `${name}: '${type}'`,
  );
  return selectToParquet(
    `SELECT * EXCLUDE (wkb), ST_GeomFromWKB(from_hex(wkb)) AS geometry
     FROM read_json(${literal(file)}, format = 'newline_delimited', columns = {${types.join(", ")}})`,
    job,
  );
}
