import { type Job, selectToParquet } from "../../../duckdb/parquet.ts";
import { literal, readParquet } from "../../../duckdb/sql.ts";

const point = (corner: number) => `ST_Point(lon${corner}, lat${corner})`;

/**
 * The listed cells as a layer, cut to the area. The area is cut to blocks of cells first, and those
 * to smaller ones, so that no cell meets more of its outline than is near.
 */
export function populatedCells(cells: string, area: string, job: Job): Promise<string> {
  const blocks = (side: number, from: string, parentSide: number) => `
    SELECT block.x, block.y, ST_CollectionExtract(ST_Intersection(parent.shape, block.box), 3) AS shape
    FROM (
      SELECT x // ${side} AS x, y // ${side} AS y, ST_Envelope_Agg(cell) AS box
      FROM cells WHERE share < 1 GROUP BY ALL
    ) AS block
    JOIN ${from} AS parent
      ON parent.x = block.x // ${parentSide / side} AND parent.y = block.y // ${parentSide / side}`;
  const select = `
    WITH cells AS MATERIALIZED (
      SELECT x::INTEGER AS x, y::INTEGER AS y, amount, share,
        ST_MakePolygon(ST_MakeLine([${[0, 1, 2, 3, 0].map(point)}])) AS cell
      FROM ${readParquet(cells)}
    ),
    whole AS (SELECT 0 AS x, 0 AS y, ST_GeomFromWKB(content) AS shape FROM read_blob(${literal(area)})),
    large AS MATERIALIZED (${blocks(256, "whole", 2 ** 30)}),
    middling AS MATERIALIZED (${blocks(32, "large", 256)}),
    small AS MATERIALIZED (${blocks(4, "middling", 32)})
    SELECT amount AS population, geometry FROM (
      SELECT x, y, amount, cell AS geometry FROM cells WHERE share = 1
      UNION ALL
      SELECT cells.x, cells.y, amount, ST_CollectionExtract(ST_Intersection(small.shape, cell), 3)
      FROM cells JOIN small ON small.x = cells.x // 4 AND small.y = cells.y // 4
      WHERE share < 1
    ) ORDER BY y, x, amount`;
  return selectToParquet(select, job);
}
