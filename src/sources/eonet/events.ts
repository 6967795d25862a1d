import type { Geometry } from "geojson";
import { tidyGeometry } from "../../formats/reading/geometry.ts";
import type { SettleAxes } from "./axes.ts";
import type { ListedEvent, Listing, Observation } from "./service.ts";

/** Fires come in acres from one source and hectares from another, and icebergs in square sea miles. */
const HECTARES: Record<string, number> = { acres: 0.40468564224, hectare: 1, "NM^2": 342.9904 };
const KNOTS = "kts";
/** Their observations are the places that one thing passed through. */
const MOVING = new Set(["severeStorms", "seaLakeIce"]);

export const EVENT_COLUMNS = {
  id: "VARCHAR",
  title: "VARCHAR",
  category: "VARCHAR",
  date: "DATE",
  area_ha: "DOUBLE",
  wind_knots: "DOUBLE",
  other_magnitude: "VARCHAR",
  first_seen: "DATE",
  last_seen: "DATE",
  closed: "DATE",
  source: "VARCHAR",
  url: "VARCHAR",
};

/** One event, as it was within the period. Only `first_seen`, `last_seen` and `closed` look beyond it. */
export interface NaturalEvent {
  id: string;
  title: string;
  category: string | undefined;
  /** When it was largest or strongest, or else first seen. */
  date: string;
  area_ha: number | undefined;
  wind_knots: number | undefined;
  other_magnitude: string | undefined;
  first_seen: string | undefined;
  last_seen: string | undefined;
  closed: string | undefined;
  source: string | undefined;
  url: string | undefined;
  geometry: Geometry | null;
  /** Where it is instead, if its coordinates were read the wrong way round. Absent when that is settled. */
  otherPlace: Geometry | undefined;
}

/** Undefined if it was not seen in the period. */
export async function readEvent(
  listed: ListedEvent,
  { start, end, category: wanted }: Listing,
  settle: SettleAxes,
): Promise<NaturalEvent | undefined> {
  const { id, title, closed, categories, sources } = listed;
  const track = listed.geometry.toSorted((a, b) => a.date.localeCompare(b.date));
  const seen = track.filter((each) => dayOf(each) >= start && dayOf(each) <= end);
  const [peak] = seen.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  const category = categories.find((each) => !wanted || each.id === wanted)?.id;
  if (!peak || (wanted && !category)) return undefined;

  const { magnitudeValue: value, magnitudeUnit } = peak;
  const unit = value == null ? undefined : (magnitudeUnit ?? "");
  const isArea = unit !== undefined && unit in HECTARES;
  const days = track.map(dayOf);
  const shape = shapeOf(seen, MOVING.has(category ?? ""));
  const isRelayed = shape?.type.endsWith("Polygon") && sources.some((each) => each.id === "GDACS");
  const settled = shape && isRelayed ? await settle(shape, title) : undefined;
  return {
    id,
    title: title.trim(),
    category,
    date: dayOf(peak),
    area_ha: isArea ? Number(sizeOf(peak).toFixed(2)) : undefined,
    wind_knots: unit === KNOTS ? sizeOf(peak) : undefined,
    other_magnitude:
      unit === undefined || isArea || unit === KNOTS ? undefined : `${value} ${unit}`.trim(),
    first_seen: days[0],
    last_seen: days.at(-1),
    closed: closed?.slice(0, 10),
    source: sources[0]?.id,
    url: sources[0]?.url ?? undefined,
    geometry: settled?.shape ?? shape ?? null,
    otherPlace: settled?.other,
  };
}

const dayOf = ({ date }: Observation) => date.slice(0, 10);

function sizeOf({ magnitudeValue, magnitudeUnit }: Observation): number {
  return (magnitudeValue ?? -1) * (HECTARES[magnitudeUnit ?? ""] ?? 1);
}

/** A track for what moves, and otherwise the newest shape. */
function shapeOf(seen: Observation[], isMoving: boolean): Geometry | undefined {
  const shapes = seen.flatMap((each) => tidyGeometry(each, {}) ?? []);
  const coordinates = shapes.flatMap((shape) =>
    shape.type === "Point" ? [shape.coordinates] : [],
  );
  const hasMoved = new Set(coordinates.map(String)).size > 1;
  return isMoving && hasMoved
    ? tidyGeometry({ type: "LineString", coordinates }, {})
    : shapes.at(-1);
}
