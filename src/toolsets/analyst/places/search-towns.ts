import { count } from "../../../base/text.ts";
import { literal, readParquet } from "../../../duckdb/sql.ts";
import { BUILT_IN } from "../../../sources/gazetteer/catalog.ts";
import { fold } from "../../../sources/gazetteer/fold.ts";
import { SIFTED } from "../../../sources/overture/area.ts";
import { meetsBoxes } from "../../../sources/overture/flatten.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import { type Query, runSearch, type SearchResult } from "./search.ts";

export async function searchTowns(
  { gazetteer }: ToolServices,
  query: Query,
  context: ToolContext,
): Promise<SearchResult> {
  const { towns } = BUILT_IN;
  const named = query.name ? `list_contains(name_keys, ${literal(fold(query.name))})` : "true";
  const { file, summary } = await runSearch<{ total: number; districts: number }>(
    {
      candidates: `SELECT *, NULL AS left_out FROM ${readParquet(await gazetteer.file("towns"))}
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
    notes: districts > 0 ? [parts] : [],
    doubts: [towns.source.note],
    source: towns.source,
    previewColumns: ["name", "population", "distance_m"],
  };
}
