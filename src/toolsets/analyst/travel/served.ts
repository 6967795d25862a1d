import { polygonsIn } from "../../../duckdb/mend.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import type { AreaJob } from "../../../routing/jobs.ts";
import { farthestMeters, type Traveller } from "../../../routing/modes.ts";
import type { Routed, Router } from "../../../sources/roads/router.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { handleOrText, type ToolContext } from "../../../tools/tool.ts";
import type { Value } from "../../../wire/values.ts";
import { type Destinations, givenPlaces, soughtPlaces } from "./destinations.ts";
import { DRAWN, outside, unionOf } from "./overlay.ts";
import { unsoughtDoubts } from "./sought.ts";
import { gapDoubts, noStreets } from "./travel.ts";
import type { Zone } from "./zone.ts";

export const placesInput = (description: string) =>
  handleOrText(["layer"], `${description}: words, such as "pharmacies", or a handle`);

export interface Question {
  zone: Zone;
  to: Value | string;
  minutes: number;
  traveller: Traveller;
}

/** The part of a zone whose people can get to some places in time. */
export interface Served extends Destinations {
  routed: Routed;
  /** A file whose one `geometry` is that ground, and some beyond the zone. */
  reach: string;
  doubts: string[];
}

export function jobFor(
  { zone, minutes }: Omit<Question, "to">,
  places: AreaJob["places"],
  merge: boolean,
): AreaJob {
  return { places, minutes: [minutes], merge, direction: "to", within: zone.boxes };
}

export async function groundServed(
  services: ToolServices,
  router: Router,
  question: Question,
  context: ToolContext,
): Promise<Served> {
  const { zone, to, minutes, traveller } = question;
  const { mode } = traveller;
  router.checkMinutes(minutes, mode);
  const meters = farthestMeters(traveller, minutes);
  const isSought = typeof to === "string";
  const destinations = isSought
    ? await soughtPlaces(services, { category: to, zone, meters }, context)
    : await givenPlaces(to, context);
  const { places, title } = destinations;

  const routed = await router.areas(jobFor(question, places, true), traveller, context);
  if (places.length > 0 && routed.gaps.every((gap) => gap === null)) throw noStreets(title, mode);
  const reach = await selectToParquet(
    `SELECT minutes, '${mode}' AS mode, ${DRAWN} AS geometry FROM ${readParquet(routed.file)} AS areas`,
    context,
  );
  const doubts = [
    ...gapDoubts(isSought ? "found" : `in ${to.name}`, places, routed.gaps, mode),
    ...(isSought ? [] : await unsoughtDoubts(to, { meters, round: zone.layer }, context)),
  ];
  return { ...destinations, routed, reach, doubts };
}

/** What is left of each `geometry` of a file, without the ground that is served. */
export function unserved(file: string, { reach }: Served, context: ToolContext): Promise<string> {
  const rest = outside(polygonsIn("geometry"), unionOf(reach));
  return selectToParquet(`SELECT ${rest} AS geometry FROM ${readParquet(file)}`, context);
}
