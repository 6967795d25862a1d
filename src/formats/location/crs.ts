import { isRecord, parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { literal } from "../../duckdb/sql.ts";
import { type ImportJob, requireSpatial } from "../reading/job.ts";

/** "2263" and "epsg: 2263" are both `EPSG:2263`. */
export function tidyCrs(crs: string | undefined): string | undefined {
  return crs?.trim().replace(/^(epsg[:\s]*)?(\d+)$/i, "EPSG:$2") || undefined;
}

/** Longitude and latitude on WGS 84, as every layer is stored. */
export function isLongitudeLatitude(crs: string): boolean {
  return /^(EPSG:(4326|4979)|(OGC:)?CRS:?84|WGS ?84)$/i.test(crsName(crs));
}

/** A whole definition is named by its code, or else by its title. */
export function crsName(crs: string): string {
  const definition = parseJson(crs);
  if (!isRecord(definition)) return /^\w+\["([^"]+)"/.exec(crs)?.[1] ?? cut(crs, 80);
  const { id, name } = definition;
  return isRecord(id) ? `${id.authority}:${id.code}` : cut(String(name), 80);
}

/** Whether the definition would have PROJ open a file. */
export function opensFile(crs: string): boolean {
  return /init=|grids=|file=|PARAMETERFILE/i.test(crs);
}

/** SQL for `geometry` in longitude and latitude. */
export async function reprojected(geometry: string, crs: string, job: ImportJob): Promise<string> {
  requireSpatial(job, `Reprojecting from ${crsName(crs)}`);
  const transform = (shape: string) =>
    `ST_Transform(${shape}, ${literal(crs)}, 'OGC:CRS84', true)::GEOMETRY`;
  const unknown = (cause?: unknown) =>
    new Problem(
      "unknown_crs",
      `The CRS ${crsName(crs)} is not known. Set crs to a code such as EPSG:2263.`,
      { cause },
    );
  if (opensFile(crs)) throw unknown();
  await job.engine
    .run(`SELECT ${transform("ST_Point(0, 0)")}`)
    .catch((cause) => Promise.reject(unknown(cause)));
  return transform(geometry);
}
