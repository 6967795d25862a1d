import { parse } from "csv-parse/sync";
import { Problem } from "../../../base/problem.ts";
import { cut } from "../../../base/text.ts";
import { PUBLIC_SERVICES } from "../../../config/settings.ts";
import { literal } from "../../../duckdb/sql.ts";
import { countryCode } from "../../gazetteer/countries.ts";
import { fold } from "../../gazetteer/fold.ts";
import { cached, get, orProblem, succeeded, thisMonth, typedRows } from "../documents.ts";
import { publishedOutlines } from "../outlines.ts";
import type { Level, Outlines, Publisher, StatisticsJob } from "../publisher.ts";
import { tabulate } from "../yearly.ts";
import { API_PATH, readSeries, type Series } from "./series.ts";

const LEVELS: Level[] = ["country", "nuts1", "nuts2", "nuts3"];
const GISCO_URL = "https://gisco-services.ec.europa.eu";
/** Newest first. */
const EDITIONS = [2024, 2021, 2016];

const OWN_CODES: Record<string, string> = { GR: "EL", GB: "UK" };
const MEMBERS =
  "AT BE BG CY CZ DE DK EE EL ES FI FR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK".split(" ");
/** What a country could not assign to any region, which no edition has a shape for. */
const NOWHERE = /^..(Z+|X+)$/;

export const eurostat: Publisher = {
  name: "Eurostat",
  setting: "EUROSTAT_URL",
  levels: LEVELS,
  isCode: (text) =>
    /^([a-z][a-z\d]*(_[a-z\d]+)+|[a-z]{3,8}\d{2,5}[a-z]*)($|[?:&,;\s]+\w+\s*=)/i.test(text),
  common: [
    {
      code: "demo_r_pjanaggr3?sex=T&age=TOTAL",
      label: "Population on 1 January, down to NUTS 3",
      words: "people total",
    },
    { code: "demo_r_d3dens", label: "Population density, down to NUTS 3" },
    {
      code: "nama_10r_2gdp?unit=MIO_EUR",
      label: "Gross domestic product (GDP) in million euro, down to NUTS 2",
    },
    {
      code: "nama_10r_2gdp?unit=PPS_HAB_EU27_2020",
      label: "GDP per inhabitant by purchasing power, as a percentage of the EU's, down to NUTS 2",
      words: "capita head person gross domestic product",
    },
    {
      code: "nama_10r_3gdp?unit=EUR_HAB",
      label: "GDP in euro per inhabitant, down to NUTS 3",
      words: "capita head person gross domestic product",
    },
    { code: "lfst_r_lfu3rt", label: "Unemployment rates, down to NUTS 2" },
    { code: "demo_r_mlifexp?sex=T&age=Y_LT1", label: "Life expectancy at birth, down to NUTS 2" },
    { code: "ilc_li41", label: "At-risk-of-poverty rate, down to NUTS 2" },
  ],

  catalogue: (_year, asker) =>
    cached(`${asker.root} contents ${thisMonth()}`, asker, async (job) => {
      const url = `${job.root}${API_PATH}/catalogue/toc/txt?lang=en`;
      const { body } = succeeded(await get(url, job), url);
      const lines = parse(body, { delimiter: "\t", relax_quotes: true, relax_column_count: true });
      // A data set is listed in each folder that it belongs to.
      const titles = new Map(
        lines.flatMap(([title = "", code, type = ""]) =>
          /^(dataset|table)$/.test(type) ? [[code, title.trim()]] : [],
        ),
      );
      const entries = [...titles].map(([code, label]) => ({ code, label }));
      return typedRows(entries, { code: "VARCHAR", label: "VARCHAR" }, job);
    }),

  async fetch(wanted, job) {
    const depth = LEVELS.indexOf(wanted.level);
    const prefixes = wanted.names.flatMap((name) => prefixesOf(name, depth));
    // Groups such as EU28 and EA19 have codes as long as a region's.
    const atLevel = new RegExp(`^(?!EU|EA|EFTA)[A-Z]{2}[A-Z\\d]{${depth}}$`);
    const isWanted = (code: string) =>
      atLevel.test(code) &&
      (prefixes.length === 0 || prefixes.some((prefix) => code.startsWith(prefix)));
    const series: Series[] = [];
    for (const asked of wanted.indicators) {
      series.push(await readSeries(asked, wanted, isWanted, job));
      job.progress(series.length / wanted.indicators.length);
    }
    const observations = series.map((each) => each.observations);
    const reported = [...new Set(observations.flatMap((each) => [...each.keys()]))];
    const outlines = await orProblem(fittingOutlines(reported, depth, job));
    const silent = [...new Set(prefixes)].filter(
      (prefix) => !reported.some((code) => code.startsWith(prefix)),
    );
    const isDrawn = !(outlines instanceof Problem);
    return {
      table: await tabulate(new Map(series.flatMap(({ areas }) => [...areas])), observations, job),
      parts: ["year", "flag"],
      indicators: series.map(({ indicator }) => indicator),
      idColumn: "nuts_id",
      source: {
        name: "Eurostat",
        release: series
          .flatMap(({ updated }) => updated ?? [])
          .sort()
          .at(-1),
        licence: "Free to reuse with credit",
        credit: "Eurostat",
      },
      outlines: isDrawn ? outlines : undefined,
      doubts: [
        ...series.flatMap(({ doubts }) => doubts),
        ...(silent.length > 0
          ? [`Eurostat has no figures for ${silent.join(", ")}, which within takes in.`]
          : []),
        ...(isDrawn ? [] : [`The regions have no shapes. ${outlines.message}`]),
      ],
    };
  },
};

function prefixesOf(name: string, depth: number): string[] {
  if (["eu", "eu27", "european union"].includes(fold(name))) return MEMBERS;
  if (fold(name) === "europe") return [""];
  const isCode = /^[a-z]{2}([a-z\d]*\d[a-z\d]*)?$/i.test(name) || /^[A-Z]{3,5}$/.test(name);
  const code = countryCode(name) ?? (isCode ? name.toUpperCase() : "");
  if (code && code.length <= 2 + depth) return [OWN_CODES[code] ?? code];
  throw new Problem(
    "unknown_area",
    `${JSON.stringify(cut(name, 80))} is not a country, or the NUTS code of a region as large as those asked for.`,
    {
      fixHint: "Give countries, EU or codes such as DE1, with ; between them, or a layer's handle.",
    },
  );
}

/** Codes change with each edition of NUTS, and a data set does not say which it is in. */
async function fittingOutlines(
  codes: string[],
  depth: number,
  job: StatisticsJob,
): Promise<Outlines> {
  const host = job.root === PUBLIC_SERVICES.EUROSTAT_URL ? GISCO_URL : job.root;
  const sought = codes.filter((code) => !NOWHERE.test(code));
  const tried: { edition: number; table: string; found: number }[] = [];
  for (const edition of EDITIONS) {
    const url = `${host}/distribution/v2/nuts/geojson/NUTS_RG_10M_${edition}_4326_LEVL_${depth}.geojson`;
    const table = await orProblem(publishedOutlines(url, "NUTS_ID", job));
    if (table instanceof Problem) {
      if (tried.length === 0) throw table;
      break;
    }
    const [{ found = 0 } = {}] = await job.engine.rows<{ found: number }>(
      `SELECT count(*) AS found FROM ${table} WHERE id IN [${sought.map(literal)}]`,
      { signal: job.signal },
    );
    tried.push({ edition, table, found });
    if (found === sought.length) break;
  }
  const { edition, table } = tried.reduce((best, each) => (each.found > best.found ? each : best));
  const source = {
    name: "NUTS regions",
    release: String(edition),
    licence: "Non-commercial use. Commercial use needs a licence from EuroGeographics",
    credit: "© EuroGeographics for the administrative boundaries",
    note: "Simplified for 1:10 million: an edge can be a kilometre or two out.",
  };
  return { table, source };
}
