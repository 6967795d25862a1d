import type { DuckDBConnection } from "@duckdb/node-api";
import { batchesOf } from "../../../duckdb/rows.ts";
import { copyToParquet } from "../../../duckdb/sql.ts";
import { boxOfBoxes } from "../../../geometry/boxes.ts";
import { centreOf } from "../../../geometry/shapes.ts";
import {
  distanceMeters,
  type LonLat,
  METERS_PER_DEGREE,
  RADIANS,
} from "../../../geometry/sphere.ts";
import { type Area, type Placement, SIFTED, sift } from "../../../sources/overture/area.ts";
import type { Workshop } from "../../../state/tables.ts";

export const DUPLICATE_METERS = 100;
export const LOW_CONFIDENCE = 0.5;

/** One kind of search: which rows, what is stored of them, and what is told of them. */
export interface Search {
  /** SELECTs rows that have `id`, `longitude` and `latitude`. */
  candidates: string;
  /** SELECTs the stored columns FROM `SIFTED`, given the SQL for the shared ones. */
  result(distanceColumns: string): string;
  /** Aggregates over the result. */
  summary: string;
}

/** Stores the candidates that lie in the area, nearest first. A row in several polygons is stored once. */
export async function runSearch<Summary>(
  search: Search,
  area: Area,
  { engine, scratch, signal }: Workshop,
): Promise<{ file: string; summary: Summary }> {
  const file = await scratch("parquet");
  const areaRow = area.geometries.length > 1 ? ", area_feature + 1 AS area_row" : "";
  const result = search.result(`round(area_meters, 1) AS distance_m${areaRow}`);
  const summary = await engine.connected(async (connection) => {
    await sift<{ longitude: number; latitude: number }>(
      connection,
      { candidates: search.candidates, columns: ["longitude", "latitude"], place: placer(area) },
      signal,
    );
    return firstRow(
      connection,
      `CREATE TEMP TABLE result AS ${result} ORDER BY area_meters, id;
       ${copyToParquet("FROM result", file)};
       SELECT ${search.summary} FROM result`,
    );
  }, signal);
  return { file, summary: summary as Summary };
}

async function firstRow(connection: DuckDBConnection, sql: string): Promise<unknown> {
  for await (const [row] of batchesOf(await connection.run(sql))) return row;
  return undefined;
}

function placer(area: Area) {
  const centres = new Map<number, LonLat | undefined>();
  return ({
    longitude,
    latitude,
  }: {
    longitude: number;
    latitude: number;
  }): Placement | undefined => {
    const point: LonLat = [longitude, latitude];
    const placements = area.containing(longitude, latitude).map((feature) => {
      if (!centres.has(feature)) centres.set(feature, centreOf(area.geometries[feature] ?? null));
      return { feature, meters: distanceMeters(centres.get(feature) ?? point, point) };
    });
    return placements.sort((a, b) => a.meters - b.meters)[0];
  };
}

/**
 * Marks a place as the duplicate of a surer one nearby that has the same name, or whose name holds
 * or is held in its own. One word held in another name is not enough: half of all cafes say "Cafe".
 */
export function placesResult(area: Area): Search["result"] {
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
      coalesce(confidence < ${LOW_CONFIDENCE}, false) AS low_confidence, websites[1] AS website, geometry
    FROM found LEFT JOIN duplicates USING (rank)`;
}
