import { Problem } from "../../../base/problem.ts";
import { cut, nearest } from "../../../base/text.ts";
import { literal, readParquet } from "../../../duckdb/sql.ts";
import { countryCode } from "../../gazetteer/countries.ts";
import { fold } from "../../gazetteer/fold.ts";
import { US_STATES } from "../../gazetteer/us-states.ts";
import type { Level, StatisticsJob } from "../publisher.ts";

export interface Geography {
  /** A `GEO_ID` is this and the GEOID. Its first three digits are the summary level. */
  prefix: string;
  /** In a GEOID. */
  digits: number;
  /** How many of a GEOID's first digits name the state, or the state and county, that holds it. */
  nesting: 0 | 2 | 5;
  /** What the API calls it. */
  api: string;
  /** What its boundary files are called. */
  file: string;
  /** Its boundaries and the API go by state. */
  byState?: boolean;
}

export const GEOGRAPHIES = {
  country: { prefix: "0100000US", digits: 0, nesting: 0, api: "us", file: "nation_5m" },
  state: { prefix: "0400000US", digits: 2, nesting: 2, api: "state", file: "state_500k" },
  county: { prefix: "0500000US", digits: 5, nesting: 5, api: "county", file: "county_500k" },
  tract: {
    prefix: "1400000US",
    digits: 11,
    nesting: 5,
    api: "tract",
    file: "tract_500k",
    byState: true,
  },
  block_group: {
    prefix: "1500000US",
    digits: 12,
    nesting: 5,
    api: "block group",
    file: "bg_500k",
    byState: true,
  },
  place: {
    prefix: "1600000US",
    digits: 7,
    nesting: 2,
    api: "place",
    file: "place_500k",
    byState: true,
  },
  zcta: {
    prefix: "860Z200US",
    digits: 5,
    nesting: 0,
    api: "zip code tabulation area",
    file: "zcta520_500k",
  },
} satisfies Partial<Record<Level, Geography>>;

/** The survey leaves out the other territories. */
export const SURVEYED = US_STATES.map(({ fips }) => fips).filter(
  (fips) => +fips < 60 || fips === "72",
);

/** The built-in outlines can be this many degrees out. */
const SLACK = 0.05;
const COUNTY_WORDS = / (county|parish|borough|census area|municipio|planning region)$/;

/** The FIPS codes of states and counties that are named or coded. None for the whole country. */
export async function holdersNamed(
  names: string[],
  year: number,
  job: StatisticsJob,
): Promise<string[]> {
  const codes: string[] = [];
  for (const name of names) {
    if (/^(us|usa)$/i.test(name) || countryCode(name) === "US") return [];
    codes.push(stateOf(name) ?? (await countyOf(name, year, job)));
  }
  return [...new Set(codes)];
}

/** The states that a layer reaches, or comes near. */
export async function statesNear(area: string, job: StatisticsJob): Promise<string[]> {
  const rows = await job.engine.rows<{ fips: string }>(
    `SELECT DISTINCT fips FROM ${readParquet(area)} area
     JOIN (SELECT fips, ST_Buffer(ST_MakeValid(geometry), ${SLACK}) AS near FROM ${readParquet(await job.gazetteer.file("us_states"))})
       ON ST_Intersects(area.geometry, near) ORDER BY fips`,
    { signal: job.signal },
  );
  const states = rows.map(({ fips }) => fips).filter((fips) => SURVEYED.includes(fips));
  if (states.length > 0) return states;
  throw new Problem("no_figures", "That area is outside the United States and Puerto Rico.");
}

export const countiesOf = (year: number) => (year < 2022 ? "us_counties_2017" : "us_counties");

function stateOf(text: string): string | undefined {
  const wanted = fold(text).replace(/^state of | state$/, "");
  return US_STATES.find(({ fips, postal, name, otherNames }) =>
    [fips, String(+fips), postal, name, ...otherNames].map(fold).includes(wanted),
  )?.fips;
}

/** "Boulder, CO" is a city too, so a county must be called one. */
async function countyOf(text: string, year: number, job: StatisticsJob): Promise<string> {
  if (/^\d{4,5}$/.test(text)) return text.padStart(5, "0");
  const [name = "", stateName] = text.split(",");
  const state = stateName === undefined ? "" : stateOf(stateName);
  const counties = await job.engine.rows<{ fips: string; name: string; state_postal: string }>(
    `SELECT fips, name, state_postal FROM ${readParquet(await job.gazetteer.file(countiesOf(year)))}
     WHERE starts_with(fips, ${literal(state ?? "none")}) ORDER BY fips`,
    { signal: job.signal },
  );
  const plain = (each: string) => fold(each).replace(/^saint /, "st ");
  const bare = plain(name).replace(COUNTY_WORDS, "");
  const namesakes = counties.filter((county) => plain(county.name) === bare);
  // Cities that are in no county, such as Baltimore and St. Louis, are numbered from 510.
  const proper = namesakes.filter(({ fips }) => !/^(24|29|32|51)[5-9]/.test(fips));
  const [only, ...others] = COUNTY_WORDS.test(fold(name)) ? proper : [];
  if (only && others.length === 0) return only.fips;

  const labels = namesakes.map((each) => `${each.name}, ${each.state_postal} (${each.fips})`);
  const states = nearest(
    text,
    US_STATES.map((each) => each.name),
  );
  const known = cut((labels.length > 0 ? labels : states).join("; "), 600);
  throw new Problem(
    "unknown_area",
    `${JSON.stringify(cut(text, 80))} does not name one state or county.${known && ` Like it: ${known}.`}`,
    {
      fixHint:
        'Give states, "Adams County, PA" or FIPS codes, with ; between them. For a city or any other area, give its layer\'s handle.',
    },
  );
}
