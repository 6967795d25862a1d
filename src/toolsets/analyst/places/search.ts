import type { Job } from "../../../duckdb/parquet.ts";
import { copyToParquet } from "../../../duckdb/sql.ts";
import { distanceMeters, type LonLat } from "../../../geometry/ellipsoid.ts";
import { distanceToLines } from "../../../geometry/line-distance.ts";
import { centreOf } from "../../../geometry/shapes.ts";
import { type Area, type Placement, sift } from "../../../sources/overture/area.ts";
import type { Source } from "../../../wire/values.ts";

export interface SearchResult {
  file: string;
  total: number;
  noun: string;
  /** What was looked for, and what was found of it. */
  matched?: string;
  /** What a careful user should know of the count. */
  notes: string[];
  doubts: string[];
  /** Those of the message that the rows do not give. */
  figures?: Record<string, number | undefined>;
  source: Source;
  previewColumns: string[];
}

export interface Query {
  category: string;
  name?: string;
  area: Area;
}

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
  { engine, scratch, signal }: Job,
): Promise<{ file: string; summary: Summary }> {
  const file = await scratch("parquet");
  const areaRow = area.geometries.length > 1 ? ", area_feature + 1 AS area_row" : "";
  const result = search.result(`round(area_meters, 1) AS distance_m${areaRow}`);
  const [summary] = await engine.connected(async (session) => {
    await sift<{ longitude: number; latitude: number }>(session, {
      candidates: search.candidates,
      columns: ["longitude", "latitude"],
      place: placer(area),
    });
    return session.rows(
      `CREATE TEMP TABLE result AS ${result} ORDER BY area_meters, id;
       ${copyToParquet("FROM result", file)};
       SELECT ${search.summary} FROM result`,
    );
  }, signal);
  return { file, summary: summary as Summary };
}

function placer(area: Area) {
  const rulers = new Map<number, (point: LonLat) => number>();
  function rulerOf(feature: number) {
    const centre = centreOf(area.geometries[feature] ?? null);
    const fromCentre = (point: LonLat) => distanceMeters(centre ?? point, point);
    const ruler = distanceToLines(area.lines?.[feature] ?? null) ?? fromCentre;
    rulers.set(feature, ruler);
    return ruler;
  }
  return ({
    longitude,
    latitude,
  }: {
    longitude: number;
    latitude: number;
  }): Placement | undefined => {
    const placements = area.containing(longitude, latitude).map((feature) => ({
      feature,
      meters: (rulers.get(feature) ?? rulerOf(feature))([longitude, latitude]),
    }));
    return placements.sort((a, b) => a.meters - b.meters)[0];
  };
}
