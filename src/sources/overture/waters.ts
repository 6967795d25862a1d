import { Problem } from "../../base/problem.ts";
import { describeTable, type Job, selectToParquet } from "../../duckdb/parquet.ts";
import { literal, readParquet } from "../../duckdb/sql.ts";
import { numbered, ROW } from "../../duckdb/stored-table.ts";
import { splitAtDateLine } from "../../geometry/boxes.ts";
import type { Source } from "../../wire/values.ts";
import type { Overture } from "./index.ts";
import { IS_LAND, OVERTURE_TABLES } from "./tables.ts";

export interface Waters {
  /** A row for each of the layer's, with the `geometry` to search in. */
  file: string;
  notes: string[];
  doubts: string[];
}

/** The same for a division's two rows, also in a file that has no `division_id`. */
const DIVISION = "coalesce(division_id, concat_ws('/', name, level, region))";
/** Overture's boxes are rounded outwards. */
const BOX_DEGREES = 0.001;

/**
 * Overture's land outlines are cut at the coast, for drawing, and leave out piers and quays. Each shape
 * of a layer that is still such an outline, corner for corner, is swapped for its division's territory.
 */
export async function withWaters(
  overture: Overture,
  layerFile: string,
  sources: Source[] = [],
  job: Job,
): Promise<Waters> {
  const unchanged = { file: layerFile, notes: [], doubts: [] };
  if (!sources.some(({ name }) => name === OVERTURE_TABLES.divisions.source.name)) return unchanged;
  try {
    const file = await territories(overture, layerFile, job);
    const notes = ["Coastal boundaries take in their waters here, so that piers and quays count."];
    return file ? { file, notes, doubts: [] } : unchanged;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const doubt =
      "Overture could not be asked for the boundary's waters, so anything on a pier or quay is left out.";
    return { ...unchanged, doubts: [doubt] };
  }
}

async function territories(
  overture: Overture,
  layerFile: string,
  job: Job,
): Promise<string | undefined> {
  const { engine, signal } = job;
  const { file, facts } = await describeTable(layerFile, job);
  if (!facts.bbox || !facts.geometryTypes?.some((type) => type.includes("Polygon")))
    return undefined;
  const boxes = splitAtDateLine(facts.bbox);
  const [west, south, east, north] = facts.bbox;
  // Leaving out what is larger than the layer spares the outline of its country.
  const gaps = [`xmin - (${west})`, `ymin - (${south})`, `${east} - xmax`, `${north} - ymax`];
  const isInside = gaps
    .map((gap) =>
      facts.rows === 1 ? `abs(${gap}) <= ${BOX_DEGREES}` : `${gap} >= -${BOX_DEGREES}`,
    )
    .join(" AND ");
  const { sql: listed } = await overture.select("division_boxes", boxes, { signal });
  const coastal = await engine.rows<{ division: string }>(
    `SELECT ${DIVISION} AS division FROM ${listed} GROUP BY 1
     HAVING bool_or(${IS_LAND} AND ${isInside}) AND bool_or(is_territorial AND NOT is_land) ORDER BY 1`,
    { signal },
  );
  if (coastal.length === 0) return undefined;
  const where = `${DIVISION} IN (${coastal.map(({ division }) => literal(division)).join(", ")})`;
  const { sql } = await overture.select("division_areas", boxes, { where, signal });
  const swapped = await selectToParquet(
    `WITH areas AS MATERIALIZED (SELECT *, ${DIVISION} AS division FROM ${sql}),
       outlines AS (
         SELECT md5(ST_AsWKB(land.geometry)) AS outline, arg_min(ST_AsWKB(sea.geometry), sea.id) AS territory
         FROM (FROM areas WHERE ${IS_LAND}) AS land JOIN (FROM areas WHERE is_territorial AND NOT is_land) AS sea USING (division)
         GROUP BY 1)
     SELECT ST_GeomFromWKB(coalesce(territory, ST_AsWKB(geometry))) AS geometry, territory IS NOT NULL AS has_waters
     FROM (SELECT ${ROW}, geometry FROM ${numbered({ ...facts, name: "", file })})
     LEFT JOIN outlines ON outline = md5(ST_AsWKB(geometry)) ORDER BY ${ROW}`,
    job,
  );
  const [any] = await engine.rows(
    `SELECT 1 FROM ${readParquet(swapped)} WHERE has_waters LIMIT 1`,
    { signal },
  );
  return any && swapped;
}
