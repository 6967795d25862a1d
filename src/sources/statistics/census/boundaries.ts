import { Problem } from "../../../base/problem.ts";
import { orProblem } from "../documents.ts";
import { builtInOutlines, publishedOutlines } from "../outlines.ts";
import type { Outlines, StatisticsJob } from "../publisher.ts";
import type { Extract } from "./api.ts";
import { countiesOf, GEOGRAPHIES } from "./geography.ts";

/** ZIP code areas are drawn once a census. */
const ZCTA_YEAR = 2020;

/** The cartographic boundaries of the survey's last year, which are those that it was tallied on. */
export async function censusOutlines(
  { geography, states, year: surveyYear }: Omit<Extract, "codes">,
  job: StatisticsJob,
): Promise<Outlines> {
  const year = geography === GEOGRAPHIES.zcta ? ZCTA_YEAR : surveyYear;
  const column = geography === GEOGRAPHIES.zcta ? "GEOID20" : "GEOID";
  const id = geography.digits ? `lpad(${column}::VARCHAR, ${geography.digits}, '0')` : column;
  const tables: string[] = [];
  for (const holder of geography.byState ? states : ["us"]) {
    const url = `${job.root}/geo/tiger/GENZ${year}/shp/cb_${year}_${holder}_${geography.file}.zip`;
    tables.push(`FROM ${await publishedOutlines(url, id, job)}`);
  }
  const source = {
    name: "US Census cartographic boundaries",
    release: String(year),
    licence: "Public domain",
    credit: "US Census Bureau",
    note: "Simplified, and cut at the shoreline.",
  };
  return { table: `(${tables.join(" UNION ALL ")})`, source };
}

/** Where those cannot be had, states and counties get the built-in outlines, and other areas none. */
export async function bestOutlines(
  extract: Extract,
  job: StatisticsJob,
): Promise<{ outlines?: Outlines; doubt?: string }> {
  const own = await orProblem(censusOutlines(extract, job));
  if (!(own instanceof Problem)) return { outlines: own };
  const { geography, year } = extract;
  if (geography !== GEOGRAPHIES.state && geography !== GEOGRAPHIES.county)
    return { doubt: `The areas have no shapes. ${own.message}` };
  const name = geography === GEOGRAPHIES.state ? "us_states" : countiesOf(year);
  const outlines = await builtInOutlines(name, "fips", job);
  const doubt = `The shapes are the coarse built-in ones of ${outlines.source.release}. ${own.message}`;
  return { outlines, doubt };
}
