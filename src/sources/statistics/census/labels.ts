import { z } from "zod";
import { literal, readParquet } from "../../../duckdb/sql.ts";
import type { Measure } from "../../../wire/values.ts";
import { cached, get, jsonOf, succeeded, typedRows, unreadableReply } from "../documents.ts";
import type { Entry, StatisticsJob } from "../publisher.ts";
import { apiUrl } from "./api.ts";
import { FIRST_FILE_YEAR, summaryFileUrl } from "./summary-file.ts";

/** Each label starts as its table's title does, which is what `measureOf` reads. */
export const COMMON: Entry[] = [
  { code: "B01003_001", label: "Total population", words: "people residents" },
  { code: "B01002_001", label: "Median age" },
  { code: "B09001_001", label: "Population under 18", words: "children" },
  { code: "B09020_001", label: "Population of 65 and over", words: "older elderly seniors" },
  { code: "B03002_003", label: "Population that is white alone, not Hispanic", words: "race" },
  { code: "B03002_004", label: "Population that is Black alone, not Hispanic", words: "race" },
  { code: "B03002_006", label: "Population that is Asian alone, not Hispanic", words: "race" },
  { code: "B03002_012", label: "Population that is Hispanic or Latino", words: "race ethnicity" },
  { code: "B11001_001", label: "Households" },
  { code: "B19013_001", label: "Median household income" },
  { code: "B19301_001", label: "Per capita income" },
  { code: "B19083_001", label: "Gini index of income inequality" },
  { code: "B17001_001", label: "People whose poverty status is known", words: "poor rate" },
  { code: "B17001_002", label: "People below the poverty level", words: "poor rate" },
  { code: "B23025_003", label: "Civilian labor force", words: "unemployment rate" },
  { code: "B23025_005", label: "Unemployed", words: "unemployment rate" },
  { code: "B25001_001", label: "Housing units", words: "homes" },
  { code: "B25002_003", label: "Vacant housing units", words: "empty homes vacancy" },
  {
    code: "B25003_001",
    label: "Occupied housing units",
    words: "tenure renters owners households",
  },
  {
    code: "B25003_002",
    label: "Owner-occupied housing units",
    words: "tenure homeowners households",
  },
  { code: "B25003_003", label: "Renter-occupied housing units", words: "tenure households" },
  { code: "B25064_001", label: "Median gross rent" },
  { code: "B25077_001", label: "Median value of owner-occupied homes", words: "house price" },
  { code: "B08201_002", label: "Households with no vehicle", words: "car without" },
  { code: "B08301_001", label: "Workers of 16 and over", words: "commuters transit" },
  { code: "B08301_010", label: "Workers who commute by public transportation", words: "transit" },
];

/** Every line of these is among the common ones. */
export const WHOLE_TABLES = "B01003 B19013 B19083 B19301 B25001 B25003 B25064 B25077".split(" ");

/** By the start of the table's title: "Gross Rent as a Percentage of Income" counts households. */
export function measureOf(label: string): Measure {
  const [title = ""] = label.split(": ");
  if (/^median|quartile|quintile upper limits/i.test(title)) return "median";
  return /^(average|mean|per capita|gini|shares of)\b|\brates?\b/i.test(title) ? "rate" : "count";
}

/** Parquet of every variable's `code` and `label`, from the year's table shells. */
export function shellsOf(year: number, asker: StatisticsJob): Promise<string> {
  const url = summaryFileUrl(asker, year, `documentation/ACS${year}5YR_Table_Shells.txt`);
  return cached(url, asker, async (job) => {
    const { body } = succeeded(await get(url, job), url);
    const [header, ...lines] = body.toString().split(/\r?\n/);
    if (!header?.includes("Table ID|Line|Indent|Unique ID|Label|Title")) throw unreadableReply(url);
    const entries: Entry[] = [];
    let headings: string[] = [];
    for (const line of lines) {
      const [, , indent, code = "", label = "", title = ""] = line.split("|");
      headings = [...headings.slice(0, Number(indent)), label];
      if (code.trim()) entries.push({ code, label: labelOf(title, headings) });
    }
    return typedRows(entries, { code: "VARCHAR", label: "VARCHAR" }, job);
  });
}

/** Every variable of these tables. Lines are renumbered now and then, so labels are the year's own. */
export async function variablesOf(
  tables: string[],
  year: number,
  job: StatisticsJob,
): Promise<Entry[]> {
  if (year < FIRST_FILE_YEAR)
    return (await Promise.all(tables.map((table) => fromApi(table, year, job)))).flat();
  return job.engine.rows<Entry>(
    `SELECT code, label FROM ${readParquet(await shellsOf(year, job))}
     WHERE split_part(code, '_', 1) IN (${tables.map(literal)}) ORDER BY code`,
    { signal: job.signal },
  );
}

const groupSchema = z.object({
  variables: z.record(z.string(), z.object({ label: z.string(), concept: z.string().optional() })),
});

async function fromApi(table: string, year: number, job: StatisticsJob): Promise<Entry[]> {
  const url = `${apiUrl(job, year)}/groups/${table}.json`;
  const { variables } = jsonOf(succeeded(await get(url, job), url), groupSchema, url);
  return Object.entries(variables)
    .filter(([name]) => /_\d{3}E$/.test(name))
    .map(([name, { label, concept = "" }]) => ({
      code: name.slice(0, -1),
      label: labelOf(concept, label.split("!!").slice(1)),
    }))
    .sort((a, b) => a.code.localeCompare(b.code));
}

/** "Tenure: Renter occupied". A heading that only repeats the title, or says "Total", is left out. */
function labelOf(title: string, headings: string[]): string {
  const tidy = headings.map((heading) => heading.replace(/\s*(:|--)\s*$/, "").trim());
  const isNews = (heading: string, at: number) =>
    !(heading === "Total" && at < tidy.length - 1) &&
    !title.toLowerCase().startsWith(heading.toLowerCase());
  return [title.trim(), ...tidy.filter(isNews)].join(": ");
}
