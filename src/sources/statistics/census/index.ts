import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { literal } from "../../../duckdb/sql.ts";
import { orProblem } from "../documents.ts";
import type { Asked, Figures, Indicator, Publisher, StatisticsJob, Wanted } from "../publisher.ts";
import { SURVEY } from "../sums.ts";
import { bestOutlines, censusOutlines } from "./boundaries.ts";
import { readEstimates, tableOf } from "./estimates.ts";
import { GEOGRAPHIES, type Geography, holdersNamed, SURVEYED, statesNear } from "./geography.ts";
import { COMMON, measureOf, shellsOf, variablesOf, WHOLE_TABLES } from "./labels.ts";
import { FIRST_FILE_YEAR } from "./summary-file.ts";

/** The newest that is known to be out. Later ones are asked for first. */
const KNOWN_YEAR = 2024;
/** The first whose boundaries are kept where today's are. */
const FIRST_API_YEAR = 2014;
const MAX_VARIABLES = 100;

/** B19013_001, with the API's E or M after it or the files' before it; or a whole table. */
const CODE = /^([BC]\d{5}[A-I]?(?:PR)?)(?:_?[EM]?(\d{3})[EM]?)?$/i;

type CensusLevel = keyof typeof GEOGRAPHIES;

export const acs: Publisher = {
  name: "the American Community Survey",
  setting: "CENSUS_URL",
  levels: Object.keys(GEOGRAPHIES) as CensusLevel[],
  isCode: (text) => CODE.test(text),
  common: COMMON,
  catalogue: (year = KNOWN_YEAR, job) => shellsOf(Math.max(year, FIRST_FILE_YEAR), job),

  async fetch(wanted, job) {
    const { year, level } = wanted;
    const first = job.config.CENSUS_API_KEY && level !== "zcta" ? FIRST_API_YEAR : FIRST_FILE_YEAR;
    if (year && year < first) {
      throw new Problem("no_figures", `The survey can be read here from ${first} on.`, {
        fixHint:
          level === "zcta" || first === FIRST_API_YEAR
            ? undefined
            : `With CENSUS_API_KEY, it goes back to ${FIRST_API_YEAR}.`,
      });
    }
    if (year) return fetchYear(wanted, year, job);
    // Each year's figures come out in the December after it, or later.
    for (let newer = new Date().getUTCFullYear() - 1; newer > KNOWN_YEAR; newer--) {
      const figures = await orProblem(fetchYear(wanted, newer, job));
      if (!(figures instanceof Problem)) return figures;
      if (figures.kind !== "not_published" && figures.kind !== "unreachable") throw figures;
    }
    return fetchYear(wanted, KNOWN_YEAR, job);
  },
};

async function fetchYear(wanted: Wanted, year: number, job: StatisticsJob): Promise<Figures> {
  const geography: Geography = GEOGRAPHIES[wanted.level as CensusLevel];
  const holders = await holdersNamed(wanted.names, year, job);
  if (holders.some(({ length }) => length > geography.digits)) {
    const detail = `A ${wanted.level} is larger than the area in within.`;
    throw new Problem("invalid_arguments", detail);
  }
  const named = [...new Set(holders.map((fips) => fips.slice(0, 2)))];
  const reached = wanted.area && geography.digits ? await statesNear(wanted.area, job) : named;
  const states = reached.length > 0 ? reached : SURVEYED;
  if (geography.byState && wanted.names.length === 0 && !wanted.area) {
    throw new Problem("invalid_arguments", `Say where in within, as this level comes by state.`, {
      fixHint: "Give states, counties or a layer's handle. US reads every state, which is slow.",
    });
  }

  const indicators = await indicatorsOf(wanted.indicators, year, job);
  const extract = { codes: indicators.map(({ code }) => code), geography, states, year };
  const estimates = await readEstimates(extract, job);
  const { outlines, doubt: unshaped } = await bestOutlines(extract, job);

  const isNested = holders.every(({ length }) => length <= geography.nesting);
  const prefixes = holders.length > 0 && isNested ? holders : geography.nesting ? states : [""];
  let isIn = prefixes.map((prefix) => `starts_with(id, ${literal(prefix)})`).join(" OR ");
  if (!isNested) {
    if (!outlines) throw new Problem("unreachable", String(unshaped), { status: 502 });
    isIn = `id IN (SELECT area.id FROM ${outlines.table} area JOIN ${await shapesOf(holders, year, job)} holder
      ON ST_Intersects(ST_PointOnSurface(area.geometry), holder.geometry))`;
  }
  const table = `(FROM ${estimates} WHERE ${isIn})`;
  const [{ absent = 0 } = {}] = outlines
    ? await job.engine.rows<{ absent: number }>(
        `SELECT count(*) AS absent FROM (FROM ${outlines.table} WHERE ${isIn}) ANTI JOIN ${estimates} USING (id)`,
        { signal: job.signal },
      )
    : [];
  const silent = isNested ? await lacking(holders, table, job) : [];
  const period = `${year - 4}–${year}`;
  return {
    table,
    parts: ["moe", "flag"],
    indicators,
    idColumn: "geoid",
    period,
    source: {
      name: SURVEY,
      release: period,
      licence: "Public domain",
      credit: "US Census Bureau",
      note: `A sample taken over ${period}, with money in ${year} dollars. Margins of error are at 90%.`,
    },
    outlines,
    doubts: [
      unshaped,
      !isNested &&
        "Areas that cross the edge of the state or county count whole where their middle is.",
      silent.length > 0 &&
        `The survey of ${year} has no figures for FIPS ${silent.join(", ")}, which within takes in.`,
      absent > 0 &&
        !wanted.area &&
        `The survey has no row for ${count(absent, "area")} on the map there.`,
    ].filter((doubt) => typeof doubt === "string"),
  };
}

/** Those of some states and counties that a table has no row in. Counties are renumbered now and then. */
async function lacking(holders: string[], table: string, job: StatisticsJob): Promise<string[]> {
  if (holders.length === 0) return [];
  const rows = await job.engine.rows<{ fips: string }>(
    `SELECT fips FROM unnest([${holders.map(literal)}]) AS holders(fips)
     WHERE fips NOT IN (SELECT unnest([id[:2], id[:5]]) FROM ${table}) ORDER BY fips`,
    { signal: job.signal },
  );
  return rows.map(({ fips }) => fips);
}

/** SQL for the shapes of some states and counties. */
async function shapesOf(holders: string[], year: number, job: StatisticsJob): Promise<string> {
  const tables: string[] = [];
  for (const geography of [GEOGRAPHIES.state, GEOGRAPHIES.county]) {
    if (holders.some(({ length }) => length === geography.digits))
      tables.push(`FROM ${(await censusOutlines({ geography, states: [], year }, job)).table}`);
  }
  return `(FROM (${tables.join(" UNION ALL ")}) WHERE id IN (${holders.map(literal)}))`;
}

/** Labels each code, and puts a table's lines in its place. */
async function indicatorsOf(
  asked: Asked[],
  year: number,
  job: StatisticsJob,
): Promise<Indicator[]> {
  const tidied = asked.map(({ code, alias }) => {
    const [, table = "", line] = CODE.exec(code.toUpperCase()) ?? [];
    return { code: line ? `${table}_${line}` : table, alias };
  });
  const tables = [...new Set(tidied.map(({ code }) => tableOf(code)))];
  const published = await orProblem(variablesOf(tables, year, job));
  const variables = published instanceof Problem ? COMMON : published;

  const indicators = tidied.flatMap(({ code, alias }) => {
    const isTable = code === tableOf(code);
    const lines = variables.filter((line) => (isTable ? tableOf(line.code) : line.code) === code);
    if (published instanceof Problem && !(isTable ? WHOLE_TABLES.includes(code) : lines[0]))
      throw published;
    if (lines.length === 0)
      throw new Problem("not_published", `The survey of ${year} has no ${code}.`);
    return lines.map(({ code, label }) => ({
      code,
      label,
      alias: alias && lines.length > 1 ? alias + code.slice(-4) : alias,
      stem: code,
      measure: measureOf(label),
    }));
  });
  if (indicators.length > MAX_VARIABLES) {
    const detail = `That is ${count(indicators.length, "variable")}, and the limit is ${MAX_VARIABLES}.`;
    throw new Problem("too_large", detail, { fixHint: "Name the lines that are needed." });
  }
  return indicators;
}
