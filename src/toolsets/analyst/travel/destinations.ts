import type { Geometry } from "geojson";
import { count } from "../../../base/text.ts";
import { selectToParquet } from "../../../duckdb/parquet.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { formatDistance } from "../../../geometry/ellipsoid.ts";
import { readArea } from "../../../sources/overture/area.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import { titleOf } from "../../../transcript/titles.ts";
import type { Value } from "../../../wire/values.ts";
import { searchPlaces } from "../places/search-places.ts";
import { titleIn } from "../places/wording.ts";
import { unionOf, widened } from "./overlay.ts";
import { placesIn, placesOf } from "./travel.ts";
import type { Zone } from "./zone.ts";

/** More names than this would hide the map. */
const MAX_NAMED = 30;

/** The places that people should be able to reach. */
export interface Destinations {
  places: (Geometry | null)[];
  /** "pharmacies". */
  title: string;
  /** What was found, if they were sought. */
  told: string[];
  layer?: Draft;
}

export async function givenPlaces(layer: Value, context: ToolContext): Promise<Destinations> {
  return { places: await placesOf(layer, context), title: titleOf(layer), told: [] };
}

/** Seeks places of a kind in the zone, and `meters` beyond it: people cross a city's edge to shop. */
export async function soughtPlaces(
  services: ToolServices,
  { category, zone, meters }: { category: string; zone: Zone; meters: number },
  context: ToolContext,
): Promise<Destinations> {
  const { engine, signal } = context;
  const around = await selectToParquet(
    `SELECT ${widened("geometry", zone.boxes, meters)} AS geometry FROM ${readParquet(zone.whole)}`,
    context,
  );
  const { geometries: middles, ...index } = await readArea(engine, around, signal);
  const area = { ...index, middles };
  const found = await searchPlaces(services, { category, area }, context);
  context.credit(found.source);
  for (const doubt of found.doubts) context.doubt(doubt);

  const file = await selectToParquet(
    `SELECT * EXCLUDE (distance_m, geometry), ST_Intersects(${unionOf(zone.whole)}, geometry) AS in_area, geometry
     FROM ${readParquet(found.file)} ORDER BY in_area DESC, name, id`,
    context,
  );
  const [{ within = 0, doubtful = 0 } = {}] = await engine.rows<{
    within: number;
    doubtful: number;
  }>(
    `SELECT count(*) FILTER (in_area) AS within, count(*) FILTER (low_confidence) AS doubtful FROM ${readParquet(file)}`,
    { signal },
  );
  if (found.total === 0)
    context.doubt(
      "No such place was found near enough, which may only mean that Overture lacks them.",
    );
  if (doubtful > 0)
    context.doubt(`The places include ${doubtful} that may not exist (low_confidence).`);
  const beyond = `${(found.total - within).toLocaleString("en-US")} up to ${formatDistance(Math.round(meters))} beyond its edge`;
  return {
    places: await placesIn(file, context),
    title: category,
    told: [`Found ${count(within, "place")} in the area, and ${beyond} ${found.matched}.`],
    layer: Draft.parquet(file, {
      title: titleIn(
        category,
        zone.rows.rows > 1 ? "in and near these areas" : zone.where.replace(/^in /, "in and near "),
      ),
      notes: found.notes,
      style: {
        color: { type: "single", color: "#08306b" },
        label: found.total <= MAX_NAMED ? { field: "name" } : undefined,
      },
      frame: zone.frame,
      previewRows: 0,
    }),
  };
}
