import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import { cut, nearest } from "../../base/text.ts";
import { readParquet } from "../../duckdb/sql.ts";
import { countryCode } from "../gazetteer/countries.ts";
import { fold } from "../gazetteer/fold.ts";
import { cached, get, jsonOf, succeeded, thisMonth, typedRows } from "./documents.ts";
import { measureNamed } from "./measures.ts";
import { builtInOutlines } from "./outlines.ts";
import type { Asked, Indicator, Publisher, StatisticsJob, Wanted } from "./publisher.ts";
import { type Observation, tabulate } from "./yearly.ts";

const PER_PAGE = 20_000;
const MAX_PAGES = 100;
/** The `region` of a group of countries. */
const AGGREGATE = "NA";
/** The World Development Indicators. */
const WDI = "2";

/** The continents and subregions of those that the built-in outlines lack. */
const UNDRAWN = {
  GI: ["Europe", "Southern Europe"],
  JG: ["Europe", "Northern Europe"],
  TV: ["Oceania", "Polynesia"],
};

const named = z.object({ id: z.string(), value: z.string() });

const countrySchema = z.object({
  id: z.string(),
  iso2Code: z.string(),
  name: z.string(),
  region: z.object({ id: z.string(), value: z.string().optional() }),
  incomeLevel: named.optional(),
});

const rowSchema = z.object({
  indicator: named,
  country: named,
  countryiso3code: z.string().nullish(),
  date: z.string(),
  value: z.coerce.number().nullable(),
  obs_status: z.string().nullish(),
});

type Country = z.output<typeof countrySchema>;

export const worldBank: Publisher = {
  name: "the World Bank",
  setting: "WORLD_BANK_URL",
  levels: ["country"],
  isCode: (text) => /^[a-z][\w-]*(\.[\w-]+)+$/i.test(text),
  common: [
    { code: "SP.POP.TOTL", label: "Population, total", words: "people" },
    { code: "SP.POP.GROW", label: "Population growth (annual %)" },
    { code: "SP.URB.TOTL.IN.ZS", label: "Urban population (% of total population)" },
    { code: "SP.DYN.LE00.IN", label: "Life expectancy at birth, total (years)" },
    { code: "SP.DYN.TFRT.IN", label: "Fertility rate, total (births per woman)" },
    { code: "SP.DYN.IMRT.IN", label: "Mortality rate, infant (per 1,000 live births)" },
    { code: "NY.GDP.MKTP.CD", label: "GDP (current US$)", words: "gross domestic product" },
    { code: "NY.GDP.PCAP.CD", label: "GDP per capita (current US$)", words: "income head person" },
    { code: "NY.GDP.PCAP.PP.CD", label: "GDP per capita, PPP (current international $)" },
    { code: "SI.POV.GINI", label: "Gini index", words: "income inequality" },
    {
      code: "SL.UEM.TOTL.ZS",
      label: "Unemployment, total (% of total labor force)",
      words: "rate",
    },
    { code: "EG.ELC.ACCS.ZS", label: "Access to electricity (% of population)" },
    { code: "IT.NET.USER.ZS", label: "Individuals using the Internet (% of population)" },
    { code: "AG.LND.FRST.ZS", label: "Forest area (% of land area)" },
  ],

  catalogue: (_year, asker) =>
    cached(`${asker.root} indicators ${thisMonth()}`, asker, async (job) => {
      const schema = z.object({ id: z.string(), name: z.string() });
      const { rows } = await readPages("indicator", { source: WDI }, schema, job);
      const entries = rows.map(({ id, name }) => ({ code: id, label: name }));
      return typedRows(entries, { code: "VARCHAR", label: "VARCHAR" }, job);
    }),

  async fetch(wanted, job) {
    const { rows: listed } = await readPages("country", {}, countrySchema, job);
    const all = listed.filter(({ region }) => region.id !== AGGREGATE);
    const countries = await countriesIn(wanted.names, all, job);
    const series = [];
    for (const asked of wanted.indicators) {
      series.push(await readSeries(asked, wanted, countries, job));
      job.progress(series.length / wanted.indicators.length);
    }
    const areas = new Map(countries.map(({ id, name }) => [id, name]));
    const observations = series.map((each) => each.observations);
    const { table, source } = await builtInOutlines("natural_earth_countries", "iso_a2", job);
    const codes = await typedRows(countries, { id: "VARCHAR", iso2Code: "VARCHAR" }, job);
    return {
      table: await tabulate(areas, observations, job),
      parts: ["year", "flag"],
      indicators: series.map(({ indicator }) => indicator),
      idColumn: "iso_a3",
      source: {
        name: "World Bank Open Data",
        release: series
          .flatMap(({ updated }) => updated ?? [])
          .sort()
          .at(-1),
        licence: "CC BY 4.0, unless an indicator's own page says otherwise",
        credit: "The World Bank",
        note: "Countries only: regions and income groups are left out.",
      },
      outlines: {
        table: `(SELECT codes.id, geometry FROM ${readParquet(codes)} codes JOIN ${table} shapes ON shapes.id = iso2Code)`,
        source: { ...source, note: "Outlines of 2012 at 1:50 million." },
      },
      doubts: [],
    };
  },
};

/** Each country's figure for the year, or else its latest. */
async function readSeries(
  asked: Asked,
  { year }: Wanted,
  countries: Country[],
  job: StatisticsJob,
): Promise<{ indicator: Indicator; observations: Map<string, Observation>; updated?: string }> {
  const code = asked.code.toUpperCase();
  const when: Record<string, string> = year ? { date: String(year) } : { mrnev: "1" };
  const { rows, updated } = await readPages(`country/all/indicator/${code}`, when, rowSchema, job);
  // Some of its databases give three letters where others give two.
  const ids = new Map(
    countries.flatMap(({ id, iso2Code }) => [id, iso2Code].map((key) => [key, id])),
  );
  const known = rows.filter(({ value, date }) => value !== null && /^\d{4}$/.test(date));
  const observations = new Map<string, Observation>();
  for (const { country, date, value, obs_status } of known.sort((a, b) => +a.date - +b.date)) {
    const id = ids.get(country.id);
    // Asked for a year outside its data, it sends every year.
    if (!id || (year && Number(date) !== year)) continue;
    observations.set(id, { value: Number(value), year: +date, flag: obs_status || undefined });
  }
  const label = rows[0]?.indicator.value;
  if (!label || observations.size === 0) {
    throw new Problem(
      "no_figures",
      `The World Bank has no yearly figures of ${code} for these countries${year ? ` in ${year}` : ""}.`,
      { fixHint: year ? "With no year, each country's latest figure is given." : undefined },
    );
  }
  const indicator = { ...asked, code, label, stem: code, measure: measureNamed(label) };
  return { indicator, observations, updated };
}

/** By a country's name or code, a continent or UN subregion, or the Bank's own regions and income groups. */
async function countriesIn(
  names: string[],
  all: Country[],
  { engine, gazetteer, signal }: StatisticsJob,
): Promise<Country[]> {
  if (names.length === 0) return all;
  const placed = await engine.rows<{ code: string; groups: string[] }>(
    `SELECT iso_a2 AS code,
       first([continent, subregion] ORDER BY population_estimate DESC) AS groups
     FROM ${readParquet(await gazetteer.file("natural_earth_countries"))} GROUP BY code`,
    { signal },
  );
  const groups = new Map(Object.entries(UNDRAWN));
  for (const each of placed) groups.set(each.code, each.groups);
  const namesOf = ({ id, iso2Code, name, region, incomeLevel }: Country) => [
    ...[id, iso2Code, name, region.value ?? "", incomeLevel?.value ?? ""],
    ...(groups.get(iso2Code) ?? []),
  ];
  const chosen = names.flatMap((name) => {
    const matches = all.filter((country) => namesOf(country).map(fold).includes(fold(name)));
    const found = matches[0] ? matches : all.filter((each) => each.iso2Code === countryCode(name));
    if (found.length > 0) return found;
    const similar = nearest(name, new Set(all.flatMap(namesOf))).join("; ");
    throw new Problem(
      "unknown_area",
      `The World Bank has no country or region ${JSON.stringify(cut(name, 80))}.${similar && ` It has: ${similar}.`}`,
      { fixHint: "Put ; between several." },
    );
  });
  return [...new Set(chosen)];
}

/** Every page of a list. Its errors come with the status 200. */
async function readPages<Row>(
  path: string,
  filters: Record<string, string>,
  row: z.ZodType<Row>,
  job: StatisticsJob,
): Promise<{ rows: Row[]; updated?: string }> {
  const head = z.object({ pages: z.coerce.number(), lastupdated: z.string().nullish() });
  const message = z.object({ key: z.string().optional(), value: z.string().optional() });
  const schema = z.union([
    z.tuple([head, z.array(row).nullable()]),
    z.tuple([z.object({ message: z.array(message) })]),
  ]);
  const rows: Row[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query = { ...filters, format: "json", per_page: `${PER_PAGE}`, page: `${page}` };
    const url = `${job.root.replace(/\/v2$/, "")}/v2/${path}?${new URLSearchParams(query)}`;
    const reply = jsonOf(succeeded(await get(url, job), url), schema, url);
    if (reply.length === 1) {
      const said = cut(reply[0].message.map(({ key, value }) => value ?? key).join(" "), 200);
      const detail = `The World Bank does not give ${path.split("/").at(-1)}: ${said}`;
      throw new Problem("not_published", detail);
    }
    const [{ pages, lastupdated }, more] = reply;
    rows.push(...(more ?? []));
    if (page >= pages) return { rows, updated: lastupdated ?? undefined };
  }
  throw new Problem("too_large", `The World Bank's reply has more than ${MAX_PAGES} pages.`);
}
