import type { Geometry } from "geojson";
import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { formatDistance } from "../../../geometry/ellipsoid.ts";
import { partsOf } from "../../../geometry/shapes.ts";
import type { Gaps } from "../../../routing/jobs.ts";
import { MODE_NAMES, MODES, type Mode, type Traveller } from "../../../routing/modes.ts";
import { readGeometries } from "../../../sources/overture/area.ts";
import { describeSource } from "../../../sources/overture/selection.ts";
import type { Routed } from "../../../sources/roads/router.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Value } from "../../../wire/values.ts";

export const TIMEOUT_SECONDS = 600;
/** Valhalla's limit, and that of our own walks and rides. */
export const MAX_MINUTES = 120;
/** A gap of more than this takes over a minute to walk. */
const NOTABLE_GAP_METERS = 100;
const MAX_KMH = { walk: 25, bike: 60, drive: MODES.drive.kmh };

export const travellerInput = {
  mode: z.enum(MODE_NAMES).default("walk"),
  speed_kmh: z.number().min(0.5).optional().describe("Only if the user gives one"),
};

export function travellerOf({ mode, speed_kmh }: { mode: Mode; speed_kmh?: number }): Traveller {
  if (speed_kmh && speed_kmh > MAX_KMH[mode])
    throw new Problem(
      "invalid_arguments",
      `speed_kmh may be ${MAX_KMH[mode]} at most for mode ${mode}.`,
    );
  return { mode, kmh: speed_kmh };
}

/** "15 minutes' walk", "5, 10 and 15 minutes' drive". */
export function journey(minutes: number[], mode: Mode): string {
  const times = new Intl.ListFormat("en-GB").format(minutes.map(String));
  const way = { walk: "walk", bike: "ride", drive: "drive" }[mode];
  return `${times} ${times === "1" ? "minute's" : "minutes'"} ${way}`;
}

/** By row. One with no location is null, and a layer with nothing but those is refused. */
export async function placesOf(layer: Value, context: ToolContext): Promise<(Geometry | null)[]> {
  const places = await placesIn(await context.thread.values.file(layer), context);
  if (!places.some(Boolean))
    throw new Problem("invalid_place", `${layer.name} has no row with a location.`);
  return places;
}

export async function placesIn(file: string, { engine, signal }: ToolContext) {
  const shapes = await readGeometries(engine, file, signal);
  return shapes.map((shape) => (partsOf(shape).length > 0 ? shape : null));
}

export function noStreets(place: string, mode: Mode): Problem {
  return new Problem(
    "no_streets",
    `No street for mode ${mode} is within ${formatDistance(MODES[mode].maxGapMeters)} of ${place}. get_search_area gives a plain radius.`,
  );
}

/** What the gaps between places and their streets mean for the answer. `which` is "in stores", say. */
export function gapDoubts(which: string, places: unknown[], gaps: Gaps, mode: Mode): string[] {
  const rows = (amount: number, verb: string, plural: string) =>
    `${amount.toLocaleString("en-US")} of the places ${which} ${amount === 1 ? verb : plural}`;
  const unlocated = places.filter((place) => !place).length;
  const stray = gaps.filter((gap) => gap === null).length - unlocated;
  const wide = gaps.filter((gap): gap is number => (gap ?? 0) > NOTABLE_GAP_METERS);
  const widest = Math.round(wide.reduce((most, gap) => Math.max(most, gap), 0));
  return [
    unlocated > 0 && `${rows(unlocated, "has", "have")} no location, and so no travel time.`,
    stray > 0 &&
      `${rows(stray, "has", "have")} no street for mode ${mode} within ${formatDistance(MODES[mode].maxGapMeters)}, and so no travel time.`,
    wide.length > 0 &&
      `${rows(wide.length, "is", "are")} over ${formatDistance(NOTABLE_GAP_METERS)} from a street (up to ${formatDistance(widest)}), and that gap is not in the times.`,
  ].filter((doubt) => doubt !== false);
}

interface Told {
  headline: string;
  notes: string[];
  doubts: string[];
}

/** Records the source and the doubts, and gives the message. */
export function tell(routed: Routed, { headline, notes, doubts }: Told, context: ToolContext) {
  context.credit(routed.source);
  for (const doubt of [...doubts, ...routed.doubts]) context.doubt(doubt);
  const source = `Source: ${describeSource(routed.source)}.`;
  const paragraphs = [[headline], [...doubts, ...routed.doubts], [routed.method, ...notes, source]];
  return paragraphs.flatMap((sentences) => sentences.join(" ") || []).join("\n\n");
}
