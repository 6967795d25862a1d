import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import { literal } from "../../../duckdb/sql.ts";
import { boxOfBoxes } from "../../../geometry/boxes.ts";
import { formatDistance, METERS_PER_DEGREE, RADIANS } from "../../../geometry/ellipsoid.ts";
import { SIFTED } from "../../../sources/overture/area.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Bbox } from "../../../wire/values.ts";
import { byName, type CategoryFilter, interpret } from "./categories.ts";
import { type Query, type Reach, runSearch, type Search, type SearchResult } from "./search.ts";

const DUPLICATE_METERS = 100;
const LOW_CONFIDENCE = 0.5;
const MAX_CATEGORIES_TOLD = 8;

interface PlacesSummary {
  total: number;
  duplicates: number;
  doubtful: number;
  firm: number;
  branded: number;
  categories: { key: string; value: number }[] | null;
}

export async function searchPlaces(
  { overture }: ToolServices,
  query: Query,
  context: ToolContext,
): Promise<SearchResult> {
  const { engine, signal, progress } = context;
  const { area } = query;
  const { sql, held, source, extent } = await overture.select("places", area.boxes, {
    signal,
    progress,
  });
  const countAll = () => countPlaces(sql, area, context);
  const kind = await interpret(query.category, held, engine, signal).catch(
    async (error): Promise<CategoryFilter> => {
      // Where there are no places, no word can be told from a slip.
      if (!(error instanceof Problem) || (await countAll()) > 0) throw error;
      return { condition: "false", described: JSON.stringify(query.category) };
    },
  );
  const named = query.name ? byName(query.name) : undefined;
  const { categories = [] } = kind;
  const isMissed =
    categories.length > 0
      ? `category IS NULL OR list_has_any(alternate_categories, [${categories.map(literal)}])`
      : "false";
  const { file, summary, leftOut } = await runSearch<PlacesSummary>(
    {
      candidates: `SELECT id, name, name_key, category, brand, address, locality, confidence, websites, phones,
        longitude, latitude, geometry, CASE WHEN ${kind.condition} THEN NULL
          WHEN category IS NULL THEN 'uncategorised' ELSE 'alternates' END AS left_out
        FROM ${sql} WHERE (${named?.condition ?? "true"}) AND ((${kind.condition}) OR ${isMissed})`,
      result: placesResult(area),
      summary: `count(*) AS total, count(duplicate_of) AS duplicates, count(brand) AS branded,
        count(*) FILTER (low_confidence) AS doubtful,
        count(*) FILTER (duplicate_of IS NULL AND NOT low_confidence) AS firm,
        histogram(coalesce(category, 'uncategorised')) AS categories`,
    },
    area,
    context,
  );
  const { uncategorised = 0, alternates = 0 } = leftOut;
  const described = [kind, ...(named ? [named] : [])].map(({ described }) => described);
  const looked = `(looked for ${cut(described.join(", with "), 200)})`;
  const all = summary.total === 0 ? await countAll() : undefined;
  const notes = [
    ...(all ? [`The area has ${count(all, "place")} of other kinds.`] : []),
    ...(categories.length > 0 && all !== 0 ? [describeLeftOut(uncategorised, alternates)] : []),
    ...(summary.total > 0 ? firmness(summary) : []),
  ];
  const doubts = [
    ...(all === 0
      ? ["Overture has no places of any kind in this area, so none found may only mean no data."]
      : []),
    ...(kind.unknown ?? []).map(
      (term) =>
        `${JSON.stringify(term)} is not the category, brand or name of any place in or around this area, and is not in the count.`,
    ),
    ...(kind.akin?.length
      ? [`This search went by name, so it may miss places of these kinds: ${kind.akin.join(", ")}.`]
      : []),
    ...coverageDoubts(area, extent),
  ];
  return {
    file,
    total: summary.total,
    noun: "place",
    matched: summary.categories ? `${looked}: ${tally(summary.categories)}` : looked,
    notes,
    doubts,
    figures: {
      found: summary.total,
      of_any_kind: all,
      without_category: categories.length > 0 ? uncategorised : undefined,
      alternate_only: categories.length > 0 ? alternates : undefined,
      duplicate_within_m: DUPLICATE_METERS,
      low_confidence_under: LOW_CONFIDENCE,
    },
    source,
    previewColumns: ["name", "category", "distance_m"],
  };
}

async function countPlaces(sql: string, area: Reach, context: ToolContext): Promise<number> {
  const search = {
    candidates: `SELECT id, longitude, latitude, NULL AS left_out FROM ${sql}`,
    result: () => `SELECT id FROM ${SIFTED}`,
    summary: "count(*) AS total",
  };
  return (await runSearch<{ total: number }>(search, area, context)).summary.total;
}

function describeLeftOut(uncategorised: number, alternates: number): string {
  return `Not counted: ${count(uncategorised, "place")} here with no category, and ${count(alternates, "place")} where this is not the main one.`;
}

function tally(categories: { key: string; value: number }[]): string {
  const told = categories.toSorted((a, b) => b.value - a.value).slice(0, MAX_CATEGORIES_TOLD);
  const counts = told.map(({ key, value }) => count(value, key, key));
  return [...counts, ...(categories.length > told.length ? ["and more"] : [])].join(", ");
}

function firmness({ duplicates, doubtful, firm, branded }: PlacesSummary): string[] {
  const without =
    duplicates + doubtful > 0 ? ` Leaving those out gives ${count(firm, "place")}.` : "";
  return [
    `The count includes ${count(duplicates, "likely duplicate")} (a matching name within ${formatDistance(DUPLICATE_METERS)}) and ${count(doubtful, "place")} of low confidence (under ${LOW_CONFIDENCE}).${without}`,
    `${count(branded, "has", "have")} a brand. Closed places are left out.`,
  ];
}

/**
 * Marks a place as the duplicate of a surer one nearby that has the same name, or whose name holds
 * or is held in its own. One word held in another name is not enough: half of all cafes say "Cafe".
 */
function placesResult(area: Reach): Search["result"] {
  const [, south, , north] = boxOfBoxes(area.boxes);
  const cellHeight = DUPLICATE_METERS / METERS_PER_DEGREE;
  const cellWidth = cellHeight / Math.cos(Math.min(89.9, Math.max(north, -south)) * RADIANS);
  const holds = (long: string, short: string) =>
    `(contains(${short}.name_key, ' ') AND contains(' ' || ${long}.name_key || ' ', ' ' || ${short}.name_key || ' '))`;
  return (distanceColumns) => `
    WITH found AS MATERIALIZED (
      SELECT *, row_number() OVER (ORDER BY confidence DESC NULLS LAST, id) AS rank,
        floor(longitude / ${cellWidth})::BIGINT * 1000000 + floor(latitude / ${cellHeight})::BIGINT AS cell
      FROM ${SIFTED}),
    duplicates AS (
      SELECT a.rank, arg_min(b.id, b.rank) AS duplicate_of
      FROM (SELECT rank, name_key, longitude, latitude,
              cell + unnest([-1000001, -1000000, -999999, -1, 0, 1, 999999, 1000000, 1000001]) AS cell
            FROM found WHERE name_key <> '') a
      JOIN found b USING (cell)
      WHERE b.rank < a.rank AND (a.name_key = b.name_key OR ${holds("a", "b")} OR ${holds("b", "a")})
        AND ((a.longitude - b.longitude) * cos(radians(a.latitude))) ** 2 + (a.latitude - b.latitude) ** 2 <= ${cellHeight ** 2}
      GROUP BY a.rank)
    SELECT id, name, category, brand, address, locality, confidence, ${distanceColumns}, duplicate_of,
      coalesce(confidence < ${LOW_CONFIDENCE}, false) AS low_confidence, websites[1] AS website, phones[1] AS phone, geometry
    FROM found LEFT JOIN duplicates USING (rank)`;
}

/** A count from an extract is too low if the area runs off its edge. */
function coverageDoubts(area: Reach, extent: Bbox | undefined): string[] {
  if (!extent || String(boxOfBoxes([extent, ...area.boxes])) === String(extent)) return [];
  return ["The area reaches past the edge of this server's extract, so the count may be too low."];
}
