import { Problem } from "../../../../base/problem.ts";
import { identifier, readParquet } from "../../../../duckdb/sql.ts";
import { MARGIN_SUFFIX } from "../../../../sources/statistics/measures.ts";
import type { Figures, Indicator } from "../../../../sources/statistics/publisher.ts";

/** An area that shares less than this of itself, and of the layer, only has an edge drawn otherwise. */
export const SLIVER = 0.01;

export interface Named extends Indicator {
  column: string;
}

export function nameColumns({ indicators, idColumn, parts }: Figures): Named[] {
  const taken = new Set([idColumn, "name", "inside", "geometry"]);
  return indicators.map((indicator) => {
    const column = (indicator.alias ?? indicator.stem)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, "_");
    for (const name of [column, ...parts.map((part) => `${column}_${part}`)]) {
      if (taken.has(name))
        throw new Problem("invalid_arguments", `Two columns would be called ${name}.`, {
          fixHint: "List each indicator once. name=code gives one a name of its own.",
        });
      taken.add(name);
    }
    return { ...indicator, column };
  });
}

export const marginOf = ({ column }: Named): string => column + MARGIN_SUFFIX;

/** The figures on their outlines. With `area`, those that overlap it, and the share of each that is `inside`. */
export function selectLayer(figures: Figures, named: Named[], area?: string): string {
  const { table, outlines, idColumn, parts } = figures;
  const cells = named.flatMap(({ column }, at) => [
    `value_${at} AS ${identifier(column)}`,
    ...parts.map((part) => `${part}_${at} AS ${identifier(`${column}_${part}`)}`),
  ]);
  const select = `SELECT id AS ${idColumn}, name, ${cells.join(", ")}`;
  if (!outlines) return `${select} FROM ${table} ORDER BY id`;
  if (area)
    return `${select}, inside, geometry FROM ${table} figures JOIN ${overlapping(outlines.table, area)} shapes USING (id) ORDER BY id`;
  // A data set keeps the codes of regions that are no more.
  const hasValue = named.map((_, at) => `value_${at} IS NOT NULL`).join(" OR ");
  return `${select}, geometry FROM ${table} figures LEFT JOIN ${outlines.table} shapes USING (id)
    WHERE geometry IS NOT NULL OR ${parts.includes("moe") ? "true" : hasValue} ORDER BY id`;
}

/** For points and lines, `inside` is NULL. Shares are by degrees, which is close enough to tell a part from a whole. */
function overlapping(outlines: string, area: string): string {
  return `(
    WITH parts AS MATERIALIZED (
      SELECT part.geom AS part FROM (
        SELECT unnest(ST_Dump(ST_Union_Agg(ST_MakeValid(piece.geom)))) AS part
        FROM (SELECT unnest(ST_Dump(geometry::GEOMETRY)) AS piece FROM ${readParquet(area)}))),
    pieces AS (
      SELECT id, ST_Area(ST_Intersection(geometry, part)) AS shared, ST_Area(geometry) AS own, ST_Area(part) AS other
      FROM (SELECT id, ST_MakeValid(geometry::GEOMETRY) AS geometry FROM ${outlines}) JOIN parts ON ST_Intersects(geometry, part))
    SELECT id, inside, geometry FROM ${outlines} JOIN (
      SELECT id, if(max(other) > 0, round(sum(shared / own), 3), NULL) AS inside FROM pieces GROUP BY id
      HAVING sum(shared / own) > ${SLIVER} OR bool_or(other = 0 OR shared > ${SLIVER} * other)) USING (id))`;
}
