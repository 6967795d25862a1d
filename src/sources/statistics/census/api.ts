import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { cut } from "../../../base/text.ts";
import { PUBLIC_SERVICES } from "../../../config/settings.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { get, jsonOf, succeeded, typedRows } from "../documents.ts";
import type { StatisticsJob } from "../publisher.ts";
import type { Geography } from "./geography.ts";

const API_URL = "https://api.census.gov";
/** It takes 50 variables at once, and each has a margin, beside the name. */
const VARIABLES_AT_ONCE = 24;
/** The columns that make up a GEOID, in order. */
const ID_PARTS = ["state", "county", "tract", "block group", "place", "zip code tabulation area"];

const rowsSchema = z.array(z.array(z.union([z.string(), z.number()]).nullable()));

export function apiUrl({ root }: StatisticsJob, year: number): string {
  return `${root === PUBLIC_SERVICES.CENSUS_URL ? API_URL : root}/data/${year}/acs/acs5`;
}

export interface Extract {
  codes: string[];
  geography: Geography;
  /** Those whose areas are wanted, if the level goes by state. */
  states: string[];
  year: number;
}

/** SQL for a table of `id`, `name`, and `estimate_n` and `margin_n` as they were sent. */
export async function readApi(
  { codes, geography, states, year }: Extract,
  job: StatisticsJob,
): Promise<string> {
  const variables = codes.flatMap((code, at) => [
    { variable: `${code}E`, column: `estimate_${at}` },
    { variable: `${code}M`, column: `margin_${at}` },
  ]);
  const counties = geography.api === "block group" ? " county:*" : "";
  const holders = geography.byState ? states.map((state) => `state:${state}${counties}`) : [""];
  const areas = new Map<string, Record<string, unknown>>();
  for (const [done, holder] of holders.entries()) {
    for (let first = 0; first < variables.length; first += 2 * VARIABLES_AT_ONCE) {
      const some = variables.slice(first, first + 2 * VARIABLES_AT_ONCE);
      const query = {
        get: ["NAME", ...some.map(({ variable }) => variable)].join(),
        for: `${geography.api}:*`,
        ...(holder && { in: holder }),
      };
      const [header = [], ...rows] = await readRows(apiUrl(job, year), query, job);
      for (const row of rows) {
        const cell = (name: string) => row[header.indexOf(name)];
        const id = ID_PARTS.map(cell).join("");
        const area = areas.get(id) ?? { id, name: cell("NAME") };
        for (const { variable, column } of some) area[column] = cell(variable);
        areas.set(id, area);
      }
    }
    job.progress((done + 1) / holders.length);
  }
  const columns = ["id", "name", ...variables.map(({ column }) => column)];
  const types = Object.fromEntries(columns.map((column) => [column, "VARCHAR"]));
  return readParquet(await typedRows([...areas.values()], types, job));
}

async function readRows(address: string, query: Record<string, string>, job: StatisticsJob) {
  const key = job.config.CENSUS_API_KEY ?? "";
  const terms = Object.entries({ ...query, key }).map((term) =>
    term.map(encodeURIComponent).join("="),
  );
  const reply = await get(`${address}?${terms.join("&")}`, job);
  if (reply.status === 204) return [];
  const opening = reply.body.toString("utf8", 0, 2000).trim();
  if (reply.status === 400) {
    const said = cut(opening.replaceAll(key, "…"), 200);
    throw new Problem("not_published", `The Census Bureau refused the request: ${said}`);
  }
  // It answers a wrong key with a web page, and the status 200.
  if (reply.status === 401 || reply.status === 403 || (reply.ok && opening.startsWith("<"))) {
    throw new Problem("not_configured", "The Census Bureau did not accept CENSUS_API_KEY.", {
      fixHint: "Activate the key, or unset it: the same figures can be read with none.",
    });
  }
  return jsonOf(succeeded(reply, address), rowsSchema, address);
}
