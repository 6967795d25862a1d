import { Problem } from "../../base/problem.ts";
import { describeTable, type Job } from "../../duckdb/parquet.ts";
import { copyToParquet, readParquet } from "../../duckdb/sql.ts";
import type { PolygonIndex } from "../../geometry/polygon-index.ts";
import type { TableFacts } from "../../wire/values.ts";
import { SIFTED, sift } from "../overture/area.ts";
import { bind, fieldsOf } from "./where/bind.ts";
import { type Condition, DUCKDB, toSql } from "./where/condition.ts";

export interface Wanted {
  area?: PolygonIndex;
  where?: Condition;
}

/** The rows of a Parquet file that meet the filter. Whatever a service made of it, this decides. */
export async function rowsMeeting(
  { area, where }: Wanted,
  given: string,
  job: Job,
): Promise<{ file: string; facts: TableFacts; before: number }> {
  const { file, facts } = await describeTable(given, job);
  if (facts.rows === 0) return { file, facts, before: 0 };
  if (area && !facts.geometryTypes)
    throw new Problem(
      "invalid_area",
      "Its rows have no location, so area cannot choose among them. Use where.",
    );
  const bound = bind(where, fieldsOf(facts.columns));
  const rows = `FROM ${readParquet(file, { rowNumbers: true })} WHERE (${bound ? toSql(bound, DUCKDB) : true})`;
  const kept = await job.scratch("parquet");
  await job.engine.connected(async (session) => {
    const placed =
      area &&
      (await sift<{ geometry: GeoJSON.Geometry | null }>(session, {
        candidates: `SELECT file_row_number AS number, geometry ${rows}`,
        columns: ["geometry"],
        place: ({ geometry }) => (area.touches(geometry) ? { feature: 0, meters: 0 } : undefined),
      }));
    const inArea = area
      ? `AND file_row_number IN (SELECT number FROM ${SIFTED}) ORDER BY file_row_number`
      : "";
    await session.run(
      copyToParquet(`SELECT * EXCLUDE (file_row_number) ${rows} ${inArea}`, kept),
      placed,
    );
  }, job.signal);
  return { ...(await describeTable(kept, job)), before: facts.rows };
}
