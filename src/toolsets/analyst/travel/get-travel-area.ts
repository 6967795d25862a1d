import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { needsSpatial } from "../../../duckdb/extensions.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { numbered, ROW, storedTable } from "../../../duckdb/stored-table.ts";
import { DIRECTIONS } from "../../../routing/jobs.ts";
import { farthestMeters, steadyKmh, type Traveller } from "../../../routing/modes.ts";
import { readArea } from "../../../sources/overture/area.ts";
import type { Router } from "../../../sources/roads/router.ts";
import { Draft } from "../../../state/drafts.ts";
import { defineTool, handle, type Tool, type ToolContext } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import type { Value } from "../../../wire/values.ts";
import { columnsBeside } from "../statistics/layers.ts";
import { DRAWN, inside, unionOf } from "./overlay.ts";
import { unsoughtDoubts } from "./sought.ts";
import {
  gapDoubts,
  journey,
  noStreets,
  placesOf,
  TIMEOUT_SECONDS,
  tell,
  travellerInput,
  travellerOf,
} from "./travel.ts";

const MAX_TIMES = 6;
const MAX_AREAS = 5000;

export function getTravelArea(router: Router): Tool {
  return defineTool({
    name: "get_travel_area",
    title: "Measure the travel area",
    method: "Drew the area within {minutes} minutes of {place} by street",
    readsOverture: () => true,
    offered: "on_demand",
    description:
      "Makes the area within so many minutes' walk, ride or drive of a place, or of every row of a layer, by real streets (an isochrone). To count places in reach, use travel_times.",
    input: z.object({
      place: handle(["layer"], "Handle of a place or layer"),
      minutes: z.array(z.number().positive()).min(1).max(MAX_TIMES).describe("Such as [5, 10, 15]"),
      ...travellerInput,
      merge: z.boolean().default(false).describe("One area for all rows together"),
      direction: z.enum(DIRECTIONS).default("from").describe("Leaving the place, or reaching it"),
      within: handle(["layer"], "Keep only the part inside this").optional(),
    }),
    stores: { travel_area: "layer" },
    view: "map",
    openWorld: true,
    timeoutSeconds: TIMEOUT_SECONDS,
    async run({ place, merge, direction, within, ...input }, context) {
      const traveller = travellerOf(input);
      const { mode } = traveller;
      const minutes = [...new Set(input.minutes)].sort((a, b) => a - b);
      const asked = (place.table?.rows ?? 0) * minutes.length;
      if (!merge && asked > MAX_AREAS)
        throw new Problem(
          "too_large",
          `That is ${count(asked, "area")}, and the limit is ${count(MAX_AREAS, "area")}. Use merge, or fewer rows.`,
        );
      const places = await placesOf(place, context);
      const job = { places, minutes, merge, direction, within: await boxesOf(within, context) };
      const routed = await router.areas(job, traveller, context);
      if (routed.gaps.every((gap) => gap === null)) throw noStreets(titleOf(place), mode);

      const reach = farthestMeters(traveller, Math.max(...minutes));
      const doubts = [
        ...gapDoubts(`in ${place.name}`, places, routed.gaps, mode),
        ...(merge ? await unsoughtDoubts(place, { meters: reach, round: within }, context) : []),
      ];
      const rows = `${merge ? "any" : "each"} of ${count(places.length, "row")} of `;
      const subject = `${journey(minutes, mode)} ${direction} ${places.length > 1 ? rows : ""}${titleOf(place)}`;
      const headline = `The travel area is all within ${subject}${within ? `, inside ${titleOf(within)}` : ""}.`;
      const notes = minutes.length > 1 ? ["Each area includes those of shorter times."] : [];
      const select = await rowsOf(
        routed.file,
        { place: merge ? undefined : place, within, traveller },
        context,
      );
      return {
        message: tell(routed, { headline, notes, doubts }, context),
        travel_area: Draft.parquet(await selectToParquet(select, context), {
          title: `${journey(minutes, mode)} ${direction} ${titleOf(place)}`,
          notes: [routed.method, ...notes],
        }),
      };
    },
  });
}

async function boxesOf(within: Value | undefined, context: ToolContext) {
  if (!within) return undefined;
  if (!context.engine.spatial) throw needsSpatial("Cutting an area to another");
  const file = await context.thread.values.file(within);
  return (await readArea(context.engine, file, context.signal)).boxes;
}

async function rowsOf(
  areas: string,
  { place, within, traveller }: { place?: Value; within?: Value; traveller: Traveller },
  context: ToolContext,
) {
  const { values } = context.thread;
  const origins = place && (await storedTable(values, place));
  const columns = (origins?.columns ?? []).filter(({ name }) => name !== "geometry");
  const { select } = columnsBeside({ columns }, "origins", [
    "minutes",
    "mode",
    "speed_kmh",
    "gap_m",
  ]);
  const geometry = within
    ? inside(unionOf(await values.file(within)), DRAWN)
    : "ST_GeomFromWKB(areas.shape)";
  return `SELECT ${[...select, "areas.minutes"].join(", ")}, '${traveller.mode}' AS mode,
      ${steadyKmh(traveller)}::DOUBLE AS speed_kmh,
      ${origins ? "round(areas.gap, 1) AS gap_m," : ""} ${geometry} AS geometry
    FROM ${readParquet(areas)} AS areas
    ${origins ? `JOIN ${numbered(origins)} AS origins ON origins.${ROW} = areas.place_row` : ""}
    ORDER BY areas.place_row, areas.minutes`;
}
