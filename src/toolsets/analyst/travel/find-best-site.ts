import type { Geometry } from "geojson";
import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { frameOf } from "../../../geometry/boxes.ts";
import { formatDistance } from "../../../geometry/ellipsoid.ts";
import { pointAt } from "../../../geometry/shapes.ts";
import type { AreaJob } from "../../../routing/jobs.ts";
import { farthestMeters, MODES, usualMeters } from "../../../routing/modes.ts";
import { whyUnset } from "../../../sources/raster/datasets.ts";
import { peopleIn } from "../../../sources/raster/people.ts";
import type { Routed, Router } from "../../../sources/roads/router.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { coordinatesOf } from "../places/found.ts";
import { type Candidate, candidatesIn } from "./candidates.ts";
import { DRAWN, inside, unionOf } from "./overlay.ts";
import {
  journey,
  MAX_MINUTES,
  noStreets,
  people,
  TIMEOUT_SECONDS,
  tell,
  titleOf,
  travellerInput,
  travellerOf,
} from "./travel.ts";
import { zoneOf } from "./zone.ts";

const SITES_AT_ONCE = 150;
const MAX_SITES = 900;
/** Sites are tried this many to the length of a trip. */
const SITES_PER_TRIP = 6;
const MIN_SPACING_METERS = 100;

interface Site extends Candidate {
  population: number;
  low: number;
  high: number;
  /** The file that has its area, and its row there. */
  file: string;
  row: number;
}

export function findBestSite(services: ToolServices, router: Router): Tool {
  const { config } = services;
  return defineTool({
    name: "find_best_site",
    title: "Find the best site",
    method: "Sought the site that most residents of {area} can reach in {minutes} minutes",
    offered: "on_demand",
    description:
      "Finds where one new pharmacy, school or shop would be within so many minutes' walk, ride or drive of the most residents of an area.",
    input: z.object({
      area: handle(
        ["layer"],
        "Whose residents count: @state:left_out after measure_access, or any polygons",
      ),
      minutes: z.number().positive().max(MAX_MINUTES),
      ...travellerInput,
    }),
    stores: { sites: "layer", served: "layer", best_site: "layer" },
    view: "map",
    openWorld: true,
    timeoutSeconds: TIMEOUT_SECONDS,
    unavailable: () => whyUnset(config, "POPULATION_URL"),
    async run({ area, minutes, ...input }, context) {
      const traveller = travellerOf(input);
      const { mode } = traveller;
      const zone = await zoneOf(services, area, context);
      const { offStreetMeters } = MODES[mode];
      const step = usualMeters(traveller, minutes) / SITES_PER_TRIP;
      const spacing = Math.max(MIN_SPACING_METERS, Number(step.toPrecision(1)));
      const reach = farthestMeters(traveller, minutes) + offStreetMeters;
      const waiting = await candidatesIn(zone, { spacing, reach }, config, context);
      if (waiting.length === 0)
        throw new Problem("no_people", `Nobody lives in ${titleOf(area)}, so no site would help.`);

      const sites: Site[] = [];
      const total = Math.min(MAX_SITES, waiting.length);
      const quiet = { ...context, progress() {} };
      const couldWin = ({ most }: Candidate) => most > (sites[0]?.population ?? 0);
      let routed: Routed | undefined;
      for (let tried = 0; tried < total && waiting.some(couldWin); tried += SITES_AT_ONCE) {
        context.progress(tried, total);
        const batch = waiting.splice(0, SITES_AT_ONCE).filter(couldWin);
        const places: Geometry[] = batch.map(({ point }) => pointAt(point));
        const job: AreaJob = {
          places,
          minutes: [minutes],
          merge: false,
          direction: "to",
          within: zone.boxes,
        };
        const { gaps, ...answer } = await router.areas(job, traveller, quiet);
        const file = await selectToParquet(
          `SELECT place_row, ${inside(DRAWN, unionOf(zone.whole))} AS geometry
           FROM ${readParquet(answer.file)} AS areas ORDER BY place_row`,
          context,
        );
        const counted = await peopleIn(file, config, quiet);
        for (const [row, candidate] of batch.entries()) {
          if ((gaps[row] ?? Infinity) > offStreetMeters) continue;
          const [population = 0, low = 0, high = 0] = [
            counted.population,
            counted.low,
            counted.high,
          ].map((all) => all[row] || 0);
          sites.push({ ...candidate, population, low, high, file, row });
        }
        sites.sort((a, b) => b.population - a.population);
        routed = answer;
      }
      const [best] = sites;
      if (!best || !routed) throw noStreets(titleOf(area), mode);

      const headline = `Of ${count(sites.length, "site")} tried, about ${formatDistance(spacing)} apart, the best is at ${coordinatesOf(best.point)}. It is within ${journey([minutes], mode)} of about ${people(best.population)} residents of ${area.name} (${people(best.low)} to ${people(best.high)} by the cells on the edge).`;
      const doubts = waiting.some(couldWin)
        ? ["Only the sites with the most people round them were tried, so a better one may exist."]
        : [];
      const notes = ["Whether land or premises are to be had there is not known."];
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
      const served = `SELECT ${best.population}::DOUBLE AS population, geometry FROM ${readParquet(best.file)} WHERE place_row = ${best.row}`;
      return {
        message: tell(routed, { headline, doubts, notes }, context),
        sites: Draft.geojson(
          { type: "FeatureCollection", features },
          { title: "Every site tried", show: false, previewRows: 0 },
        ),
        served: Draft.parquet(await selectToParquet(served, context), {
          title: `Within ${journey([minutes], mode)} of the best site`,
          style: { color: { type: "single", color: "#238b45" } },
          previewRows: 0,
        }),
        best_site: Draft.geojson(
          { type: "FeatureCollection", features: features.slice(0, 1) },
          {
            title: "The best site",
            style: { color: { type: "single", color: "#00441b" } },
            frame: frameOf(zone.boxes),
            notes,
          },
        ),
      };
    },
  });
}
