import { z } from "zod";
import { readDay, readPeriod } from "../../../base/period.ts";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { someNames } from "../../../formats/reading/table.ts";
import { boxOf, frameOf } from "../../../geometry/boxes.ts";
import { partsOf, pathsOf } from "../../../geometry/shapes.ts";
import { DAY_MS, formatDate } from "../../../geoui/time.ts";
import type { NaturalEvent } from "../../../sources/eonet/events.ts";
import { EONET, eventsToParquet, findEvents, widened } from "../../../sources/eonet/index.ts";
import { CATEGORIES, type Category } from "../../../sources/eonet/service.ts";
import type { Gibs } from "../../../sources/gibs/index.ts";
import { groupBy } from "../../../sources/group-by.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import type { Bbox } from "../../../wire/values.ts";
import { searchAreaOf } from "../places/search-area.ts";
import { KINDS } from "./kinds.ts";

const DEFAULT_DAYS = 30;
const FRAME_MARGIN_DEGREES = 3;
const NO_CENSUS =
  "EONET lists notable events, not every one, and by the days they were reported: one that began earlier and went on may be missing.";

export function findEventsTool(services: ToolServices): Tool {
  const { config, gazetteer, gibs } = services;
  return defineTool({
    name: "find_events",
    title: "Find natural events",
    method: "Searched NASA's EONET for events",
    terse: true,
    offered: "on_demand",
    openWorld: true,
    description:
      "Find where and when wildfires, storms, floods and other natural events happened, from NASA's EONET, and the satellite layers that show them.",
    input: z.object({
      category: z.enum(CATEGORIES).optional(),
      start_date: z
        .string()
        .optional()
        .describe(`2025-08-01, 2025-08 or 2025. Default: ${DEFAULT_DAYS} days in all`),
      end_date: z.string().optional().describe("Included. Default: today"),
      area: handle(["layer"], "Default: the world").optional(),
    }),
    stores: { events: "layer" },
    view: "map",
    async run({ category, start_date, end_date, area }, context) {
      const url = config.EONET_URL;
      if (!url)
        throw new Problem("unavailable", "This server is offline. Set EONET_URL to find events.");
      const { start, end } = periodOf(start_date, end_date);
      const search = area && (await searchAreaOf(services, area, context, { waters: false }));
      const { events, unsure } = await findEvents(
        { url, gazetteer },
        { category, start, end, area: search?.area },
        context.signal,
      );
      context.credit({ ...EONET, fetchedAt: new Date().toISOString() });
      for (const doubt of [NO_CENSUS, ...(search?.doubts ?? [])]) context.doubt(doubt);
      if (unsure.length > 0)
        context.doubt(
          `EONET leaves the place of ${someNames(unsure)} unclear, so it may be wrong here.`,
        );
      const unsized = withoutArea(events);
      if (unsized > 0)
        context.doubt(
          `EONET gives no area for ${unsized} of these, so a total of area_ha is too low.`,
        );

      const scope = [search?.where, `from ${start} to ${end}`].filter(Boolean).join(" ");
      const sentences = [
        `${count(events.length, "event")} ${scope}, a row each, the largest first.`,
        busiestDay(events),
        category && events[0] && (await layersFor(category, events[0].date, gibs, context.signal)),
      ];
      return {
        message: sentences.filter(Boolean).join(" "),
        events: Draft.parquet(await eventsToParquet(events, context), {
          title: `${category ? KINDS[category].label : "Natural events"} ${scope}`,
          notes: [
            "Each date, size and shape is from within the period. date is the day of its largest size.",
          ],
          previewColumns: ["title", "category", "date", "area_ha", "wind_knots"],
          show: events.length > 0,
          frame: frameRound(events),
        }),
      };
    },
  });
}

/** "Open" is no stand-in for "now": thousands of fires are never closed. */
function periodOf(startDate: string | undefined, endDate: string | undefined) {
  const today = formatDate(Date.now());
  const end = Math.min(Date.parse(readDay("end_date", endDate ?? today).last), Date.now());
  const start = readDay(
    "start_date",
    startDate ?? formatDate(end - (DEFAULT_DAYS - 1) * DAY_MS),
  ).first;
  if (start > today)
    throw new Problem(
      "invalid_dates",
      `${start} is in the future: today is ${today}. EONET has no forecasts.`,
    );
  return readPeriod(start, formatDate(end));
}

/** With room for what a satellite sees of them: a plume, or a storm's arms. */
function frameRound(events: NaturalEvent[]): Bbox | undefined {
  const paths = events.flatMap(({ geometry }) => partsOf(geometry).flatMap(pathsOf));
  const frame = frameOf(paths.map(boxOf));
  return frame && widened(frame, FRAME_MARGIN_DEGREES);
}

/** Among the kinds of event that have one. */
function withoutArea(events: NaturalEvent[]): number {
  const sized = new Set(events.filter(({ area_ha }) => area_ha).map(({ category }) => category));
  return events.filter(({ area_ha, category }) => area_ha === undefined && sized.has(category))
    .length;
}

function busiestDay(events: NaturalEvent[]): string | undefined {
  const days = [...groupBy(events, ({ date }) => date)];
  const [day, same = []] = days.toSorted(([, a], [, b]) => b.length - a.length)[0] ?? [];
  return same.length > 1 ? `The commonest date is ${day}, with ${same.length}.` : undefined;
}

async function layersFor(category: Category, date: string, gibs: Gibs, signal: AbortSignal) {
  const catalogue = await gibs.catalogue(signal);
  const layers = ["true colour", ...KINDS[category].layers].flatMap((words) =>
    catalogue.search(words, 1, date).map(({ id }) => `${id} (${words})`),
  );
  return `NASA layers for such events, lowest first and not yet on the map: ${layers.join(", ")}.`;
}
