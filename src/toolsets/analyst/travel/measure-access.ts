import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { frameOf } from "../../../geometry/boxes.ts";
import type { AreaJob } from "../../../routing/jobs.ts";
import { farthestMeters } from "../../../routing/modes.ts";
import { whyUnset } from "../../../sources/raster/datasets.ts";
import type { Router } from "../../../sources/roads/router.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import {
  defineTool,
  handle,
  handleOrText,
  type Tool,
  type ToolContext,
} from "../../../tools/tool.ts";
import { coloured } from "../ground/coloured.ts";
import { withColumns } from "../ground/with-columns.ts";
import { givenPlaces, soughtPlaces } from "./destinations.ts";
import { type Access, type LeftOut, leftOutOf } from "./left-out.ts";
import { DRAWN, inside, unionOf } from "./overlay.ts";
import { unsoughtDoubts } from "./sought.ts";
import {
  gapDoubts,
  journey,
  MAX_MINUTES,
  noStreets,
  people,
  TIMEOUT_SECONDS,
  tell,
  travellerInput,
  travellerOf,
} from "./travel.ts";
import { type Zone, zoneOf } from "./zone.ts";

/** Who is left out, in one call: seek the places, spread from them by street, count the rest. */
export function measureAccess(services: ToolServices, router: Router): Tool {
  return defineTool({
    name: "measure_access",
    title: "Find who is out of reach",
    method: "Counted the residents of {area} who are over {minutes} minutes by street from {to}",
    offered: "on_demand",
    description:
      "Counts and maps the residents who live within, and beyond, so many minutes' walk, ride or drive of the nearest pharmacy, school or any place: in a town, or in each row of a layer.",
    input: z.object({
      area: handle(["layer"], "Handle of a town, or of its districts"),
      to: handleOrText(
        ["layer"],
        'Everyday words, such as "pharmacies", which are also sought beyond the area\'s edge; or a handle',
      ),
      minutes: z.number().positive().max(MAX_MINUTES),
      ...travellerInput,
    }),
    stores: {
      access_total: "table",
      access: "layer",
      travel_area: "layer",
      left_out: "layer",
      left_out_cells: "layer",
      places: "layer",
    },
    view: "map",
    openWorld: true,
    timeoutSeconds: TIMEOUT_SECONDS,
    unavailable: () => whyUnset(services.config, "POPULATION_URL"),
    async run({ area, to, minutes, ...input }, context) {
      const traveller = travellerOf(input);
      const { mode } = traveller;
      const meters = farthestMeters(traveller, minutes);
      const zone = await zoneOf(services, area, context);
      const { places, title, told, layer } =
        typeof to === "string"
          ? await soughtPlaces(services, { category: to, zone, meters }, context)
          : await givenPlaces(to, context);
      if (places.length === 0)
        throw new Problem(
          "no_places",
          `${told} So nobody is known to be in reach, which may only mean that Overture lacks them. A layer of your own can be given as \`to\`.`,
        );

      const job: AreaJob = {
        places,
        minutes: [minutes],
        merge: true,
        direction: "to",
        within: zone.boxes,
      };
      const routed = await router.areas(job, traveller, context);
      if (routed.gaps.every((gap) => gap === null)) throw noStreets(title, mode);
      const reach = await selectToParquet(
        `SELECT minutes, '${mode}' AS mode, ${DRAWN} AS geometry FROM ${readParquet(routed.file)} AS areas`,
        context,
      );
      const leftOut = await leftOutOf(zone, reach, services.config, context);
      const { total, basis } = leftOut;

      const far = `${journey([minutes], mode)} from ${title}`;
      const share = total.population > 0 ? ` (${(100 * total.share_beyond).toFixed(1)}%)` : "";
      const headline = [
        `About ${people(total.population_beyond)} of the ${people(total.population)} people ${zone.where}${share} live more than ${far}, by ${basis}.`,
        `The cells on the edge could make that ${people(total.beyond_low)} to ${people(total.beyond_high)}.`,
        ...(told ? [told] : []),
      ].join(" ");
      const doubts = [
        ...gapDoubts(typeof to === "string" ? "the places" : to.name, places, routed.gaps, mode),
        ...(typeof to === "string"
          ? []
          : await unsoughtDoubts(to, { meters, round: area }, context)),
      ];
      const cut = `SELECT * REPLACE (${inside("geometry", unionOf(zone.whole))} AS geometry) FROM ${readParquet(reach)}`;
      return {
        message: tell(routed, { headline, doubts, notes: [] }, context),
        access_total: Draft.records([{ ...total, minutes, mode }], { title: `People over ${far}` }),
        travel_area: Draft.parquet(await selectToParquet(cut, context), {
          title: `Within ${journey([minutes], mode)} of ${title}`,
          style: { color: { type: "single", color: "#4292c6" } },
          show: zone.rows.rows === 1,
          previewRows: 0,
        }),
        ...(await layersOf(leftOut, zone, far, context)),
        places: layer,
      };
    },
  });
}

/** For districts, the map is of each one's share. For one area, it is of where the left out live. */
async function layersOf(
  { total, rows, ground, cells }: LeftOut,
  zone: Zone,
  far: string,
  context: ToolContext,
) {
  const frame = frameOf(zone.boxes);
  const isOne = rows.length === 1;
  const reds = (file: string, color_by: string) =>
    coloured(file, { color_by, method: "natural", palette: "reds" }, context);
  const column = (name: string) => Float64Array.from(rows, (row) => row[name as keyof Access]);
  const columns = Object.fromEntries(Object.keys(total).map((name) => [name, column(name)]));
  const byRow = isOne ? undefined : await withColumns(zone.rows, columns, context);
  const withCount = `SELECT ${total.population_beyond}::DOUBLE AS population, geometry FROM ${readParquet(ground)}`;
  return {
    left_out: Draft.parquet(await selectToParquet(withCount, context), {
      title: `Ground over ${far}`,
      style: { color: { type: "single", color: "#cb181d" } },
      show: isOne && !cells,
      frame,
      previewRows: 0,
    }),
    left_out_cells: cells
      ? Draft.parquet(cells, {
          title: `Where people live over ${far}`,
          style: await reds(cells, "population"),
          frame,
          previewRows: 0,
        })
      : undefined,
    access:
      byRow &&
      Draft.parquet(byRow.file, {
        title: `Share of people over ${far}`,
        style: await reds(byRow.file, "share_beyond"),
        notes: byRow.notes,
        previewColumns: [...byRow.labels, "population", "population_beyond", "share_beyond"],
        previewRows: 20,
      }),
  };
}
