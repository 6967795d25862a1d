import type { FeatureCollection } from "geojson";
import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { formatDistance } from "../../../geometry/ellipsoid.ts";
import { pointAt } from "../../../geometry/shapes.ts";
import { farthestMeters, MODES, usualMeters } from "../../../routing/modes.ts";
import { whyUnset } from "../../../sources/raster/datasets.ts";
import type { Router } from "../../../sources/roads/router.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import { people } from "../ground/people.ts";
import { coordinatesOf } from "../places/found.ts";
import { candidatesIn } from "./candidates.ts";
import { hideEarlier } from "./hide-earlier.ts";
import { groundServed, placesInput, unserved } from "./served.ts";
import { rankSites, type Site } from "./sites.ts";
import {
  journey,
  MAX_MINUTES,
  noStreets,
  TIMEOUT_SECONDS,
  tell,
  travellerInput,
  travellerOf,
} from "./travel.ts";
import { zoneOf } from "./zone.ts";

/** Sites are tried this many to the length of a trip. */
const SITES_PER_TRIP = 6;
const MIN_SPACING_METERS = 100;

export function findBestSite(services: ToolServices, router: Router): Tool {
  const { config } = services;
  return defineTool({
    name: "find_best_site",
    title: "Find the best site",
    method:
      "Sought the site that brings most residents of {area} within {minutes} minutes by street",
    offered: "on_demand",
    description:
      "Finds where one more pharmacy, school or shop would bring the most residents of an area within so many minutes' walk, ride or drive.",
    input: z.object({
      area: handle(["layer"], "Handle of a town or any area"),
      existing: placesInput("Those who can already reach these do not count").optional(),
      minutes: z.number().positive().max(MAX_MINUTES),
      ...travellerInput,
    }),
    stores: { sites: "layer", gained: "layer", best_site: "layer" },
    view: "map",
    openWorld: true,
    timeoutSeconds: TIMEOUT_SECONDS,
    unavailable: () => whyUnset(config, "POPULATION_URL"),
    async run({ area, existing, minutes, ...input }, context) {
      const traveller = travellerOf(input);
      const { mode } = traveller;
      router.checkMinutes(minutes, mode);
      const all = { zone: await zoneOf(services, area, context), minutes, traveller };
      const served = existing
        ? await groundServed(services, router, { ...all, to: existing }, context)
        : undefined;
      const zone = served
        ? { ...all.zone, whole: await unserved(all.zone.whole, served, context) }
        : all.zone;
      const who = `${zone.where}${served ? ` who are now further than that from ${served.title}` : ""}`;

      const step = usualMeters(traveller, minutes) / SITES_PER_TRIP;
      const spacing = Math.max(MIN_SPACING_METERS, Number(step.toPrecision(1)));
      const reach = farthestMeters(traveller, minutes) + MODES[mode].offStreetMeters;
      const candidates = await candidatesIn(zone, { spacing, reach }, config, context);
      const trip = journey([minutes], mode);
      if (candidates.length === 0)
        throw new Problem(
          "no_people",
          `No site is within ${trip} of any people ${who}: there are none.`,
        );
      const { sites, routed, isComplete } = await rankSites(
        { router, config },
        { ...all, zone },
        candidates,
        context,
      );
      const [best] = sites;
      if (!best || !routed) throw noStreets(titleOf(area), mode);

      const headline = [
        `Of ${count(sites.length, "site")} tried, about ${formatDistance(spacing)} apart, the best is at ${coordinatesOf(best.point)}.`,
        `It is within ${trip} of about ${people(best.population)} people ${who} (${people(best.low)} to ${people(best.high)}, by the cells on the edge).`,
      ].join(" ");
      const doubts = [...(served?.doubts ?? [])];
      if (!isComplete)
        doubts.push(
          "Only the sites with the most people round them were tried, so a better one may exist.",
        );
      const notes = ["Whether land or premises are to be had there is not known."];
      const gained = `SELECT ${best.population}::DOUBLE AS population, geometry FROM (${best.ground})`;
      await hideEarlier(context, [
        "measure_access/access",
        "measure_access/left_out",
        "find_best_site/",
      ]);
      return {
        message: tell(
          routed,
          { headline, doubts, notes: [...(served?.told ?? []), ...notes] },
          context,
        ),
        sites: Draft.geojson(layerOf(sites), {
          title: "Every site tried",
          show: false,
          previewRows: 0,
        }),
        gained: Draft.parquet(await selectToParquet(gained, context), {
          title: `Brought within ${trip} by the best site`,
          style: { color: { type: "single", color: "#238b45" } },
          previewRows: 0,
        }),
        best_site: Draft.geojson(layerOf([best]), {
          title: "The best site",
          frame: zone.frame,
          notes,
          previewRows: 0,
        }),
      };
    },
  });
}

function layerOf(sites: Site[]): FeatureCollection {
  const features = sites.map(({ point, population, low, high }, at) => ({
    type: "Feature" as const,
    geometry: pointAt(point),
    properties: {
      rank: at + 1,
      population,
      population_low: low,
      population_high: high,
      longitude: point[0],
      latitude: point[1],
    },
  }));
  return { type: "FeatureCollection", features };
}
