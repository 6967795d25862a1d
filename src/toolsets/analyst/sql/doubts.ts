import { inDegrees, type Reads } from "../../../duckdb/guard.ts";
import type { ToolContext } from "../../../tools/tool.ts";

/** Its metres are true only at the equator: at 45° an area comes out twice as large. */
const MERCATOR = /'(epsg:(3857|3395|900913)|esri:102100|[^']*\+proj=(web)?merc\b[^']*)'/i;
const MEASURE = /^st_(area|buffer|distance|dwithin|length|perimeter)(_geos)?$/;

/** Why a statement's lengths and areas may not be what its writer meant. */
export async function measureDoubts(
  sql: string,
  reads: Reads,
  context: ToolContext,
): Promise<string[]> {
  const { tables, functions } = reads;
  const doubts = await perimeterDoubts(tables, functions, context);
  if (inDegrees(reads)) doubts.push("It was measured in degrees, not metres.");
  if (MERCATOR.test(sql) && [...functions].some((name) => MEASURE.test(name))) {
    doubts.push(
      "It was measured on Mercator's projection, which overstates every size away from the equator.",
    );
  }
  return doubts;
}

/** The length of a layer's paths should not quietly take in the edge of its lawn. */
async function perimeterDoubts(
  tables: string[],
  functions: Set<string>,
  { thread }: ToolContext,
): Promise<string[]> {
  const tellsApart = functions.has("st_dimension") || functions.has("st_geometrytype");
  if (!functions.has("length_m") || tellsApart) return [];
  const values = await Promise.all(tables.map((name) => thread.values.find(name)));
  return values.flatMap((value) => {
    const types = value?.table?.geometryTypes?.join() ?? "";
    return types.includes("Line") && types.includes("Polygon")
      ? `${value?.name} has polygons among its lines, and length_m adds in a polygon's perimeter. For lines alone, filter by ST_Dimension(geometry) = 1.`
      : [];
  });
}
