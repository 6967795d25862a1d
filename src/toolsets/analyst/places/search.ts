import type { Geometry } from "geojson";
import type { Job } from "../../../duckdb/parquet.ts";
import { copyToParquet, readParquet } from "../../../duckdb/sql.ts";
import { distanceMeters, type LonLat } from "../../../geometry/ellipsoid.ts";
import { distanceToLines } from "../../../geometry/line-distance.ts";
import type { PointIndex } from "../../../geometry/polygon-index.ts";
import { centreOf } from "../../../geometry/shapes.ts";
import { type Placement, sift } from "../../../sources/overture/area.ts";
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

/** All that a search for points needs of an area. */
export interface Reach extends PointIndex {
  /** For each row, the line or the shape whose centre distances are measured from. */
  middles: (Geometry | null)[];
}

export interface Query {
  category: string;
  name?: string;
  area: Reach;
}

/** One kind of search: which rows, what is stored of them, and what is told of them. */
export interface Search {
  /**
   * SELECTs rows that have `id`, `longitude`, `latitude` and `left_out`: NULL, or why the row is to
   * be counted and not stored.
   */
  candidates: string;
  /** SELECTs the stored columns FROM `SIFTED`, given the SQL for the shared ones. */
  result(distanceColumns: string): string;
  /** Aggregates over the result. */
  summary: string;
}

interface Candidate {
  longitude: number;
  latitude: number;
  left_out: string | null;
}

export interface Searched<Summary> {
  file: string;
  summary: Summary;
  /** How many in the area were left out, by reason. */
  leftOut: Record<string, number | undefined>;
}

/** Stores the candidates that lie in the area, nearest first. A row in several polygons is stored once. */
export async function runSearch<Summary>(
  search: Search,
  area: Reach,
  { engine, scratch, signal }: Job,
): Promise<Searched<Summary>> {
  const file = await scratch("parquet");
  const areaRow = area.middles.length > 1 ? ", area_feature + 1 AS area_row" : "";
  const result = search.result(`round(area_meters, 1) AS distance_m${areaRow}`);
  const place = placer(area);
  const leftOut: Searched<Summary>["leftOut"] = {};
  const [summary] = await engine.connected(async (session) => {
    const placed = await sift<Candidate>(session, {
      candidates: search.candidates,
      columns: ["longitude", "latitude", "left_out"],
      place(candidate) {
        const placement = place(candidate);
        const reason = candidate.left_out;
        if (!placement || !reason) return placement;
        leftOut[reason] = (leftOut[reason] ?? 0) + 1;
        return undefined;
      },
    });
    return session.rows(
      `${copyToParquet(`${result} ORDER BY area_meters, id`, file)};
       SELECT ${search.summary} FROM ${readParquet(file)}`,
      placed,
    );
  }, signal);
  return { file, summary: summary as Summary, leftOut };
}

function placer(area: Reach) {
  const rulers = new Map<number, (point: LonLat) => number>();
  function rulerOf(feature: number) {
    const middle = area.middles[feature] ?? null;
    const centre = centreOf(middle);
    const fromCentre = (point: LonLat) => distanceMeters(centre ?? point, point);
    const ruler = distanceToLines(middle) ?? fromCentre;
    rulers.set(feature, ruler);
    return ruler;
  }
  return ({ longitude, latitude }: Candidate): Placement | undefined => {
    const placements = area.containing(longitude, latitude).map((feature) => ({
      feature,
      meters: (rulers.get(feature) ?? rulerOf(feature))([longitude, latitude]),
    }));
    return placements.sort((a, b) => a.meters - b.meters)[0];
  };
}
