import { z } from "zod";
import { count, cut } from "../../../base/text.ts";
import { literal, readParquet } from "../../../duckdb/sql.ts";
import { frameOf } from "../../../geometry/boxes.ts";
import { formatDistance } from "../../../geometry/sphere.ts";
import { BUILT_IN } from "../../../sources/gazetteer/catalog.ts";
import { fold } from "../../../sources/gazetteer/fold.ts";
import { type Area, readArea, SIFTED } from "../../../sources/overture/area.ts";
import { meetsBoxes } from "../../../sources/overture/flatten.ts";
import { describeSource } from "../../../sources/overture/selection.ts";
import { Draft } from "../../../state/drafts.ts";
import type { Source } from "../../../wire/values.ts";
import type { ToolServices } from "../../services.ts";
import { defineTool, handle, type Tool, type ToolContext } from "../../tool.ts";
import { asksForTowns, byName, interpret } from "./categories.ts";
import { DUPLICATE_METERS, LOW_CONFIDENCE, placesResult, runSearch } from "./search.ts";
import { coverageNotes, titleIn, whereIs } from "./wording.ts";

interface Searched {
  file: string;
  total: number;
  noun: string;
  /** What was looked for, and what was found of it. */
  matched?: string;
  /** What a careful user should know of the count. */
  notes: string[];
  source: Source;
  previewColumns: string[];
}

interface Query {
  category: string;
  name?: string;
  area: Area;
}

const MOST_CATEGORIES_TOLD = 8;

export function placesWithinArea(services: ToolServices): Tool {
  return defineTool({
    name: "places_within_area",
    description:
      "Finds every place of a kind inside an area, nearest its centre first. The message gives the total.",
    input: z.object({
      category: z
        .string()
        .max(200)
        .describe(
          'Everyday words ("cafes", "gym or pool"), a brand, "all", or "town" for towns and cities',
        ),
      area: handle(["layer"], "Handle of a search area or boundary, such as @state:search_area"),
      name: z.string().max(200).optional().describe("Only places with this name or brand"),
      limit: z.number().int().min(0).default(10).describe("How many to list. All are stored"),
    }),
    stores: { places: "layer" },
    view: "map",
    openWorld: true,
    timeoutSeconds: 300,
    async run({ category, name, area: layer, limit }, context) {
      const area = await readArea(
        context.engine,
        await context.thread.values.file(layer),
        context.signal,
      );
      const search = asksForTowns(category) ? searchTowns : searchPlaces;
      const found = await search(services, { category, name, area }, context);
      const { total, noun, matched, source, previewColumns } = found;
      context.credit(source);
      const several = area.geometries.length > 1 && total > 0;
      const notes = [
        ...found.notes,
        ...(several
          ? [`Each is counted once; area_row is the row of ${layer.name} whose centre is nearest.`]
          : []),
      ];
      const headline = `Found ${count(total, noun)} ${whereIs(layer)}${matched ? ` ${matched}` : ""}.`;
      return {
        message: [headline, ...notes, `Source: ${describeSource(source)}.`].join(" "),
        places: Draft.parquet(found.file, {
          title: titleIn(name ?? category, layer),
          frame: frameOf(area.boxes),
          notes,
          previewRows: limit,
          previewColumns,
        }),
      };
    },
  });
}

interface PlacesSummary {
  total: number;
  duplicates: number;
  doubtful: number;
  firm: number;
  branded: number;
  categories: { key: string; value: number }[] | null;
}

async function searchPlaces(
  { overture }: ToolServices,
  query: Query,
  context: ToolContext,
): Promise<Searched> {
  const { engine, signal, progress } = context;
  const { area } = query;
  const { sql, held, source, extent } = await overture.select("places", area.boxes, {
    signal,
    progress,
  });
  const wanted = [
    await interpret(query.category, held, engine, signal),
    ...(query.name ? [byName(query.name)] : []),
  ];
  const { file, summary } = await runSearch<PlacesSummary>(
    {
      candidates: `SELECT id, name, name_key, category, brand, address, locality, confidence, websites,
        longitude, latitude, geometry FROM ${sql} WHERE ${wanted.map(({ condition }) => `(${condition})`).join(" AND ")}`,
      result: placesResult(area),
      summary: `count(*) AS total, count(duplicate_of) AS duplicates, count(brand) AS branded,
        count(*) FILTER (low_confidence) AS doubtful,
        count(*) FILTER (duplicate_of IS NULL AND NOT low_confidence) AS firm,
        histogram(coalesce(category, 'uncategorised')) AS categories`,
    },
    area,
    context,
  );
  const looked = `(looked for ${cut(wanted.map(({ described }) => described).join(", with "), 200)})`;
  return {
    file,
    total: summary.total,
    noun: "place",
    matched: summary.categories ? `${looked}: ${tally(summary.categories)}` : looked,
    notes: [...(summary.total > 0 ? firmness(summary) : []), ...coverageNotes(area, extent)],
    source,
    previewColumns: ["name", "category", "distance_m"],
  };
}

function tally(categories: { key: string; value: number }[]): string {
  const told = categories.toSorted((a, b) => b.value - a.value).slice(0, MOST_CATEGORIES_TOLD);
  const rest = categories.length - told.length;
  const counts = told.map(({ key, value }) => count(value, key, key));
  return [
    ...counts,
    ...(rest > 0 ? [`and ${count(rest, "more category", "more categories")}`] : []),
  ].join(", ");
}

function firmness({ duplicates, doubtful, firm, branded }: PlacesSummary): string[] {
  const rule = `a surer place within ${formatDistance(DUPLICATE_METERS)} has the same name, or one name contains the other`;
  const without = duplicates + doubtful > 0 ? `; without both, ${count(firm, "place")}` : "";
  return [
    `How firm: ${count(duplicates, "likely duplicate")} (duplicate_of: ${rule}), ${count(doubtful, "place")} of low confidence (low_confidence: under ${LOW_CONFIDENCE})${without}.`,
    `${count(branded, "has", "have")} a brand. Closed places are left out.`,
  ];
}

async function searchTowns(
  { gazetteer }: ToolServices,
  query: Query,
  context: ToolContext,
): Promise<Searched> {
  const { towns } = BUILT_IN;
  const named = query.name ? `list_contains(name_keys, ${literal(fold(query.name))})` : "true";
  const { file, summary } = await runSearch<{ total: number; districts: number }>(
    {
      candidates: `FROM ${readParquet(await gazetteer.file("towns"))}
        WHERE ${meetsBoxes(towns, query.area.boxes)} AND ${named}`,
      result: (distanceColumns) => `SELECT id, name, 'town' AS category, NULL::VARCHAR AS brand,
        concat_ws(', ', region, country) AS address, NULL::DOUBLE AS confidence, ${distanceColumns},
        kind, population, geometry FROM ${SIFTED}`,
      summary: "count(*) AS total, count(*) FILTER (kind = 'district') AS districts",
    },
    query.area,
    context,
  );
  const { total, districts } = summary;
  const parts = `${count(districts, "is a district", "are districts")} of a larger town (see kind).`;
  return {
    file,
    total,
    noun: "town",
    notes: [towns.source.note, ...(districts > 0 ? [parts] : [])],
    source: towns.source,
    previewColumns: ["name", "population", "distance_m"],
  };
}
