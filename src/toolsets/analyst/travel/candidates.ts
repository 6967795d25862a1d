import type { Config } from "../../../config/index.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { boxOfBoxes } from "../../../geometry/boxes.ts";
import { type LonLat, metersPerDegree } from "../../../geometry/ellipsoid.ts";
import { writeShapes } from "../../../sources/raster/measure.ts";
import { countPeople } from "../../../sources/raster/people.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Zone } from "./zone.ts";

export interface Candidate {
  point: LonLat;
  /** It cannot reach more people than live this near it, as the crow flies. */
  most: number;
}

/** A site in each square of a lattice that has any of the zone's people near, the most promising first. */
export async function candidatesIn(
  zone: Zone,
  { spacing, reach }: { spacing: number; reach: number },
  config: Config,
  context: ToolContext,
): Promise<Candidate[]> {
  const cellsFile = await context.scratch("parquet");
  await countPeople(
    { shapes: [await writeShapes(zone.whole, context)], cellsFile },
    config,
    context,
  );
  const [west, south, east, north] = boxOfBoxes(zone.boxes);
  const [across, up] = metersPerDegree((south + north) / 2).map((meters) => spacing / meters);
  // A site and a home may each be anywhere in their squares.
  const squares = reach / spacing + Math.SQRT2;
  const offsets = `range(${-Math.ceil(squares)}, ${Math.ceil(squares) + 1})`;
  const rows = await context.engine.rows<{ x: number; y: number; most: number }>(
    `WITH cells AS (
       SELECT (lon0 + lon2) / 2 AS lon, (lat0 + lat2) / 2 AS lat, amount,
         floor(lon / ${across})::INTEGER AS i, floor(lat / ${up})::INTEGER AS j
       FROM ${readParquet(cellsFile)}),
     homes AS MATERIALIZED (
       SELECT i, j, ceil(sum(amount)) AS people,
         arg_max([lon, lat], (amount, -abs(lon / ${across} - i - 0.5) - abs(lat / ${up} - j - 0.5), lon, lat)) AS fullest
       FROM cells GROUP BY i, j),
     near AS (
       SELECT i + di AS i, j + dj AS j, sum(people) AS most
       FROM homes, (FROM ${offsets} AS a(di), ${offsets} AS b(dj) WHERE di * di + dj * dj <= ${squares ** 2})
       GROUP BY 1, 2)
     -- Where people live, there is a street.
     SELECT coalesce(fullest[1], (i + 0.5) * ${across}) AS x, coalesce(fullest[2], (j + 0.5) * ${up}) AS y, most
     FROM near LEFT JOIN homes USING (i, j)
     WHERE fullest IS NOT NULL OR (x BETWEEN ${west} AND ${east} AND y BETWEEN ${south} AND ${north})
     ORDER BY most DESC, i, j`,
    { signal: context.signal },
  );
  return rows.map(({ x, y, most }) => ({ point: [x, y], most }));
}
