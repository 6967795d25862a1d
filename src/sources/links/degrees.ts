import { isLongitudeLatitude, reprojected } from "../../formats/location/crs.ts";
import type { ImportJob } from "../../formats/reading/job.ts";
import type { LonLat } from "../../geometry/ellipsoid.ts";

/** A few positions as longitude and latitude. One that lies nowhere on Earth is NaN. */
export async function inDegrees(
  positions: LonLat[],
  crs: string | undefined,
  job: ImportJob,
): Promise<LonLat[]> {
  if (!crs || isLongitudeLatitude(crs) || positions.length === 0) return positions;
  const point = await reprojected("ST_Point(p[1], p[2])", crs, job);
  const rows = await job.engine.rows<{ x: number | null; y: number | null }>(
    `SELECT ST_X(point) AS x, ST_Y(point) AS y
     FROM (SELECT try(${point}) AS point FROM (SELECT unnest($positions::JSON::DOUBLE[][]) AS p))`,
    { parameters: { positions: JSON.stringify(positions) }, signal: job.signal },
  );
  return rows.map(({ x, y }) => [x ?? Number.NaN, y ?? Number.NaN]);
}
