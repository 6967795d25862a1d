import { z } from "zod";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { boxOfBoxes } from "../../../geometry/boxes.ts";
import { metersPerDegree } from "../../../geometry/ellipsoid.ts";
import { steadyKmh } from "../../../routing/modes.ts";
import { whyUnset } from "../../../sources/raster/datasets.ts";
import type { Router } from "../../../sources/roads/router.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool, type ToolContext } from "../../../tools/tool.ts";
import type { StyleRequest } from "../../../wire/style.ts";
import { coloured } from "../ground/coloured.ts";
import { SMALL_KM2 } from "../ground/doubts.ts";
import { people } from "../ground/people.ts";
import { withColumns } from "../ground/with-columns.ts";
import { hideEarlier } from "./hide-earlier.ts";
import { type Access, type LeftOut, leftOutOf } from "./left-out.ts";
import { inside, unionOf } from "./overlay.ts";
import { groundServed, placesInput } from "./served.ts";
import {
  journey,
  MAX_MINUTES,
  TIMEOUT_SECONDS,
  tell,
  travellerInput,
  travellerOf,
} from "./travel.ts";
import { type Zone, zoneOf } from "./zone.ts";

/** Fixed, so that a colour means the same on every such map. */
const BY_SHARE: StyleRequest = {
  color_by: "percent_beyond",
  breaks: [20, 40, 60, 80],
  palette: "reds",
};
const BY_DENSITY: StyleRequest = { color_by: "people_per_km2", method: "natural", palette: "reds" };

/** Who is left out, in one call: seek the places, spread from them by street, count the rest. */
export function measureAccess(services: ToolServices, router: Router): Tool {
  return defineTool({
    name: "measure_access",
    title: "Find who is out of reach",
    method: "Counted the residents of {area} who are over {minutes} minutes by street from {to}",
    offered: "on_demand",
    description:
      "Counts and maps the residents who live within, and beyond, so many minutes' walk, ride or drive of the nearest pharmacy, school or any place: in a town, or in each row of a layer. It seeks such places beyond the area's edge too.",
    input: z.object({
      area: handle(["layer"], "Handle of a town, or of its districts"),
      to: placesInput("The places"),
      minutes: z.number().positive().max(MAX_MINUTES),
      ...travellerInput,
    }),
    stores: {
      access_total: "table",
      access: "layer",
      travel_area: "layer",
      left_out: "layer",
      places: "layer",
    },
    view: "map",
    openWorld: true,
    timeoutSeconds: TIMEOUT_SECONDS,
    unavailable: () => whyUnset(services.config, "POPULATION_URL"),
    async run({ area, to, minutes, ...input }, context) {
      const traveller = travellerOf(input);
      const { mode } = traveller;
      const zone = await zoneOf(services, area, context);
      const served = await groundServed(
        services,
        router,
        { zone, to, minutes, traveller },
        context,
      );
      // The doubts of the count are not those of the places, which may be used again.
      const doubts: string[] = [];
      const counting = { ...context, doubt: (text: string) => void doubts.push(text) };
      const leftOut = await leftOutOf(zone, served, services.config, counting);
      const { total, basis, small } = leftOut;

      const trip = journey([minutes], mode);
      const far = `${trip} from ${served.title}`;
      const share = total.population > 0 ? ` (${total.percent_beyond.toFixed(1)}%)` : "";
      const headline = [
        `About ${people(total.population_beyond)} of the ${people(total.population)} people ${zone.where}${share} live more than ${far}, by ${basis}.`,
        `The cells on the edge could make that ${people(total.beyond_low)} to ${people(total.beyond_high)}.`,
      ].join(" ");
      const message = tell(
        served.routed,
        { headline, doubts: served.doubts, notes: served.told },
        counting,
      );
      const look = { zone, far, doubts: small ? [...doubts, small] : doubts };
      const cut = `SELECT * REPLACE (${inside("geometry", unionOf(zone.whole))} AS geometry) FROM ${readParquet(served.reach)}`;
      const layers =
        zone.rows.rows > 1
          ? { access: await byDistrict(leftOut, look, context) }
          : {
              travel_area: Draft.parquet(await selectToParquet(cut, context), {
                title: `Within ${trip} of ${served.title}`,
                style: { color: { type: "single", color: "#4292c6" } },
                doubts: [...served.doubts, ...served.routed.doubts],
                previewRows: 0,
              }),
              left_out: await homes(leftOut, look, context),
            };
      await hideEarlier(context, ["measure_access/", "find_best_site/"]);
      return {
        message,
        access_total: Draft.records(
          [{ ...total, minutes, mode, speed_kmh: steadyKmh(traveller) }],
          {
            title: `People over ${far}`,
            doubts: zone.squareMeters < SMALL_KM2 * 1e6 ? look.doubts : doubts,
            previewRows: 0,
          },
        ),
        ...layers,
        places: served.layer,
      };
    },
  });
}

interface Look {
  zone: Zone;
  /** "15 minutes' walk from pharmacies". */
  far: string;
  doubts: string[];
}

async function byDistrict(
  { total, rows }: LeftOut,
  { zone, far, doubts }: Look,
  context: ToolContext,
) {
  const column = (name: string) => Float64Array.from(rows, (row) => row[name as keyof Access]);
  const columns = Object.fromEntries(Object.keys(total).map((name) => [name, column(name)]));
  const { file, notes, labels } = await withColumns(zone.rows, columns, context);
  const worstFirst = `FROM ${readParquet(file)} ORDER BY population_beyond DESC NULLS LAST, row_number() OVER ()`;
  return Draft.parquet(await selectToParquet(worstFirst, context), {
    title: `Share of people over ${far}`,
    style: await coloured(file, BY_SHARE, context),
    notes,
    doubts,
    previewColumns: [...labels, "population_beyond", "percent_beyond"],
    previewRows: 20,
  });
}

/** Coloured by density, since the cells on the edge are cut. Too many cells are given as one area. */
async function homes(
  { total, ground, cells }: LeftOut,
  { zone, far, doubts }: Look,
  context: ToolContext,
) {
  const [, south, , north] = boxOfBoxes(zone.boxes);
  const [across, up] = metersPerDegree((south + north) / 2);
  const density = `round(population / nullif(ST_Area(geometry) * ${(across * up) / 1e6}, 0))`;
  const file = await selectToParquet(
    cells
      ? `SELECT population, ${density} AS people_per_km2, geometry FROM ${readParquet(cells)}`
      : `SELECT ${total.population_beyond}::DOUBLE AS population, geometry FROM ${readParquet(ground)}`,
    context,
  );
  const byDensity = cells ? await coloured(file, BY_DENSITY, context) : undefined;
  return Draft.parquet(file, {
    title: `Where people live over ${far}`,
    style: byDensity ?? { color: { type: "single", color: "#cb181d" } },
    frame: zone.frame,
    doubts,
    previewRows: 0,
  });
}
