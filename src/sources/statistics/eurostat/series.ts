import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import type { Measure } from "../../../wire/values.ts";
import { get, jsonOf, succeeded } from "../documents.ts";
import { measureNamed } from "../measures.ts";
import type { Asked, Indicator, StatisticsJob, Wanted } from "../publisher.ts";
import type { Observation } from "../yearly.ts";
import { type Category, type Cube, categoriesOf, cellAt, cubeSchema } from "./json-stat.ts";

export const API_PATH = "/eurostat/api/dissemination";

/** With no year asked for, this many are looked at: the newest often has only a few countries. */
const RECENT_YEARS = 3;
const CHOICES_LISTED = 14;
const SET_BY_US = /^(geo|geolevel|time|time_period|\w+timeperiod|format|lang)$/i;

const FLAGS: Record<string, string> = {
  b: "break in series",
  c: "confidential",
  d: "definition differs",
  e: "estimated",
  f: "forecast",
  i: "imputed",
  n: "not significant",
  p: "provisional",
  u: "low reliability",
};

const fault = z.object({ status: z.coerce.number(), label: z.string().optional() });
const replySchema = z.union([
  z.object({ error: z.union([z.array(fault), fault]) }),
  z.object({ warning: fault }),
  cubeSchema,
]);

export interface Series {
  indicator: Indicator;
  areas: Map<string, string>;
  observations: Map<string, Observation>;
  year: number;
  updated?: string;
  doubts: string[];
}

/** One year of a data set, for the areas that `isWanted`. A code is `dataset?dimension=code&…`. */
export async function readSeries(
  asked: Asked,
  { level, year }: Wanted,
  isWanted: (area: string) => boolean,
  job: StatisticsJob,
): Promise<Series> {
  const [name = "", ...terms] = asked.code.replace(/\s*=\s*/g, "=").split(/[?&:,;\s]+/);
  const dataset = name.toLowerCase();
  const filters = new URLSearchParams(terms.join("&"));
  const misplaced = [...filters.keys()].find((key) => SET_BY_US.test(key));
  if (misplaced) {
    const detail = `${misplaced} cannot be part of an indicator. Areas and years go in level, within and year.`;
    throw new Problem("invalid_arguments", detail);
  }
  const when = year ? `time=${year}` : `lastTimePeriod=${RECENT_YEARS}`;
  const query = ["format=JSON&lang=EN", `${filters}`, `geoLevel=${level}`, when].filter(Boolean);
  const cube = await readCube(dataset, query.join("&"), job);

  const fixed = fixedCategories(cube, dataset, filters);
  const places = categoriesOf(cube, "geo").filter(({ code }) => isWanted(code));
  const years = categoriesOf(cube, "time")
    .filter(({ code }) => /^\d{4}$/.test(code) && (!year || Number(code) === year))
    .map((time) => ({
      time,
      known: places.filter((place) => cellAt(cube, place, time).value !== undefined).length,
    }))
    .sort((a, b) => Number(b.time.code) - Number(a.time.code));
  const most = Math.max(...years.map(({ known }) => known), 1);
  // Regions are redrawn, so one year serves for all of them.
  const chosen = years.find(({ known }) => 2 * known >= most);
  if (!chosen) throw noFigures(dataset, year);

  const observations = new Map<string, Observation>();
  for (const place of places) {
    const { value, status = "" } = cellAt(cube, place, chosen.time);
    const flag = [...status].map((letter) => FLAGS[letter] ?? letter).join(", ") || undefined;
    if (value !== undefined) observations.set(place.code, { value, year: +chosen.time.code, flag });
  }
  const fuller = years.find(({ known }) => known === most);
  const code = [dataset, `${filters}`].filter(Boolean).join("?");
  const details = [...fixed].filter(([key]) => key !== "freq").map(([, { label }]) => label);
  const label = [cube.label, ...details].join(": ");
  return {
    indicator: {
      ...asked,
      code,
      label,
      stem: [dataset, ...filters.values()].join("_"),
      measure: measureOf(label, fixed.get("unit")?.label),
    },
    areas: new Map(places.map(({ code, label }) => [code, label])),
    observations,
    year: Number(chosen.time.code),
    updated: cube.updated?.slice(0, 10),
    doubts:
      fuller && chosen.known < 0.9 * most
        ? [
            `${code} is of ${chosen.time.code}, for which ${count(chosen.known, "area")} reported. For ${fuller.time.code}, ${most} did.`,
          ]
        : [],
  };
}

/** A unit that counts settles it: "Average annual population", in thousands, adds up across regions. */
function measureOf(label: string, unit = ""): Measure {
  const named = measureNamed(label);
  const counts = /^(persons?|thousand|million)\b/i.test(unit);
  return counts && named !== "median" ? measureNamed(unit) : named;
}

/** Each dimension but place and time must have one category, or totals and their parts would mix. */
function fixedCategories(
  cube: Cube,
  dataset: string,
  filters: URLSearchParams,
): Map<string, Category> {
  const dimensions = cube.id
    .filter((name) => name !== "geo" && name !== "time")
    .map((name) => ({ name, categories: categoriesOf(cube, name) }));
  const empty = dimensions.find(({ categories }) => categories.length === 0);
  if (empty) {
    const given = JSON.stringify(cut(filters.get(empty.name) ?? "", 60));
    throw new Problem("not_published", `${dataset} has no ${empty.name} ${given}.`, {
      fixHint: `Leave ${empty.name} out to see its codes.`,
    });
  }
  const open = dimensions.filter(({ categories }) => categories.length > 1);
  if (open.length === 0)
    return new Map(dimensions.map(({ name, categories }) => [name, categories[0] as Category]));

  const room = Math.floor(1300 / open.length);
  const lists = open.map(({ name, categories }) => {
    const width = categories.length > CHOICES_LISTED ? 24 : 70;
    const listed = categories.map(({ code, label }) => `${code} (${cut(label, width)})`).join(", ");
    const codes = categories.map(({ code }) => code).join(", ");
    return `${name}: ${cut(listed.length <= room ? listed : codes, room)}.`;
  });
  const example = new URLSearchParams(filters);
  for (const { name, categories } of open) example.set(name, categories[0]?.code ?? "");
  throw new Problem(
    "ambiguous_indicator",
    `${dataset} has several of each of these. ${lists.join(" ")}`,
    {
      fixHint: `Choose one of each, as in ${dataset}?${example}`,
    },
  );
}

async function readCube(dataset: string, query: string, job: StatisticsJob): Promise<Cube> {
  const url = `${job.root}${API_PATH}/statistics/1.0/data/${dataset}?${query}`;
  const answer = await get(url, job);
  if (answer.status !== 400 && answer.status !== 413) succeeded(answer, url);
  const reply = jsonOf(answer, replySchema, url);
  if ("label" in reply) return reply;
  if ("warning" in reply) {
    const detail = "Eurostat is still preparing that extract. Try again in a few minutes.";
    throw new Problem("unreachable", detail, { status: 502 });
  }
  const [{ status, label = "" } = { status: 400 }] = [reply.error].flat();
  if (status === 200) throw noFigures(dataset);
  if (status === 413) {
    throw new Problem("too_large", `That is more of ${dataset} than Eurostat sends at once.`, {
      fixHint: `Fix more of its dimensions, as in ${dataset}?sex=T&age=TOTAL, or give a year.`,
    });
  }
  throw new Problem("not_published", `Eurostat refused ${dataset}: ${cut(label, 300)}`);
}

function noFigures(dataset: string, year?: number): Problem {
  return new Problem(
    "no_figures",
    `Eurostat has no yearly figures of ${dataset} for those areas and codes${year ? ` in ${year}` : ""}.`,
    { fixHint: "It may have them at another level or for another year." },
  );
}
