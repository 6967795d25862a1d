import { Problem } from "../../../base/problem.ts";
import { identifier, literal } from "../../../duckdb/sql.ts";
import type { StatisticsJob } from "../publisher.ts";
import { type Extract, readApi } from "./api.ts";
import { GEOGRAPHIES } from "./geography.ts";
import { linesOfLevel, readPipes, summaryFileUrl } from "./summary-file.ts";

/** Too few cases, withheld, not applicable; and those of margins, which no estimate can be. */
const SENTINELS = "-666666666, -999999999, -888888888, -222222222, -333333333, -555555555";
/** The total was fixed to match the population estimates, so it has no sampling error. */
const CONTROLLED = -555_555_555;
/** The median lies in an open-ended bracket: 250,001 means "250,000 or more". */
const ONLY_A_BOUND = -333_333_333;

export const tableOf = (code: string): string => code.replace(/_.*/, "");

/** The table of `Figures`, through the API if there is a key, and otherwise from the summary files. */
export async function readEstimates(extract: Extract, job: StatisticsJob): Promise<string> {
  const raw = await (job.config.CENSUS_API_KEY ? readApi : readFiles)(extract, job);
  const cells = extract.codes.map((_, at) => {
    const [estimate, margin] = [`estimate_${at}`, `margin_${at}`].map(
      (column) => `TRY_CAST(${column} AS DOUBLE)`,
    );
    return `CASE WHEN ${estimate} NOT IN (${SENTINELS}) THEN ${estimate} END AS value_${at},
      CASE WHEN value_${at} IS NULL THEN NULL WHEN ${margin} = ${CONTROLLED} THEN 0 WHEN ${margin} >= 0 THEN ${margin} END AS moe_${at},
      CASE WHEN value_${at} IS NOT NULL AND ${margin} = ${ONLY_A_BOUND} THEN 'only a bound' END AS flag_${at}`;
  });
  // The nation's GEO_ID is all prefix, and its boundary is called US.
  return `(SELECT if(id = '', 'US', id) AS id, coalesce(name, id) AS name, ${cells.join(", ")} FROM ${raw})`;
}

async function readFiles({ codes, geography, year }: Extract, job: StatisticsJob): Promise<string> {
  const ofLevel = (file: string, columns: string[]) =>
    `(SELECT GEO_ID[${geography.prefix.length + 1}:] AS id, ${columns.join(", ")} FROM ${readPipes(file)}
      WHERE starts_with(GEO_ID, ${literal(geography.prefix)}))`;
  const tables = [...new Set(codes.map(tableOf))];
  const parts: string[] = [];
  for (const table of tables) {
    const path = `data/5YRData/acsdt5y${year}-${table.toLowerCase()}.dat`;
    const file = await linesOfLevel(summaryFileUrl(job, year, path), geography, job);
    const present = await job.engine.rows<{ name: string }>(
      `SELECT column_name AS name FROM (DESCRIBE FROM ${readPipes(file)})`,
      { signal: job.signal },
    );
    const columns = codes.flatMap((code, at) => {
      if (tableOf(code) !== table) return [];
      const [estimate, margin] = [code.replace("_", "_E"), code.replace("_", "_M")];
      if (!present.some(({ name }) => name === estimate))
        throw new Problem("not_published", `Table ${table} of ${year} has no line ${code}.`);
      return [`${identifier(estimate)} AS estimate_${at}`, `${identifier(margin)} AS margin_${at}`];
    });
    parts.push(ofLevel(file, columns));
    job.progress(parts.length / (tables.length + 1));
  }
  const joined = parts.reduce((left, right) => `${left} FULL JOIN ${right} USING (id)`);

  // ZIP code areas come last in a file of 90 MB, and are named only by their codes.
  if (geography === GEOGRAPHIES.zcta) return `(SELECT *, 'ZCTA5 ' || id AS name FROM ${joined})`;
  const geos = summaryFileUrl(job, year, `documentation/Geos${year}5YR.txt`);
  const names = ofLevel(await linesOfLevel(geos, geography, job), ["NAME AS name"]);
  return `(FROM ${joined} LEFT JOIN ${names} USING (id))`;
}
