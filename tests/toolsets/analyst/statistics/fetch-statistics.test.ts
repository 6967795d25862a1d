import { readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { expectAlike } from "../../../statistics/answers.ts";
import { answer, verdicts } from "../../../support/claims.ts";
import { box, collection, convertWithGdal, feature, point, zip } from "../../../support/files.ts";
import { handleIn, textOf, useMcpClients } from "../../../support/mcp.ts";
import { lacks, sharedData } from "../../../support/needs.ts";
import { expectSameReplay } from "../../../support/replay.ts";
import { useScriptedApp } from "../../../support/scripted-app.ts";
import { select } from "../../../support/sql.ts";
import { CENSUS_KEY } from "../../../support/statistics/census.ts";
import { startFakeStatistics } from "../../../support/statistics/index.ts";

const fake = await startFakeStatistics();
afterAll(() => fake.close());
const { app, model } = useScriptedApp(fake.env);
const connect = useMcpClients();

const usual = { ...fake.files };
let isChanged = false;
const forget = () =>
  rm(join(app.env.DATA_DIR, "cache/statistics"), { recursive: true, force: true });

/** Serves these in place of the usual files, until the test ends. */
async function serve(files) {
  Object.assign(fake.files, files);
  isChanged = true;
  await forget();
}
afterEach(async () => {
  if (!isChanged) return;
  for (const name of Object.keys(fake.files)) fake.files[name] = usual[name];
  isChanged = false;
  await forget();
});

async function fetched(source, indicators, parameters = {}, thread = app.thread()) {
  const result = await thread.attempt("fetch_statistics", { source, indicators, ...parameters });
  const name = result.stored?.statistics;
  if (!name) return result;
  const { origin } = (await thread.values()).find((value) => value.name === name);
  const releases = origin.sources.map((each) => `${each.name} ${each.release}`).reverse();
  const doubts = origin.doubts.join(" ");
  return { ...result, thread, name, releases, doubts, rows: await thread.rows(name) };
}

const cells = ({ rows, text }, ...columns) => {
  expect(rows, text).toBeDefined();
  return rows.map((row) => columns.map((column) => row[column]));
};
const KENT = { level: "tract", within: "Kent County, DE" };
const KENT_TRACTS = [
  ["10001040100", 6000, 300, 61000, 9000, null],
  ["10001040200", 4000, 400, 250001, null, "only a bound"],
  ["10001990000", 0, 13, null, null, null],
];
const kentTracts = (parameters) =>
  fetched("acs", ["B01003_001", "income=b19013_001E"], { ...KENT, ...parameters });
const figuresOf = (result) =>
  cells(result, "geoid", "b01003_001", "b01003_001_moe", "income", "income_moe", "income_flag");

describe("the American Community Survey with no key", () => {
  test("sentinels are missing values, a bound is flagged, and margins are kept", async () => {
    const result = await kentTracts();
    expect(figuresOf(result)).toEqual(KENT_TRACTS);
    expect(result.rows[0].name).toBe("Census Tract 401, Kent County, Delaware");
    expect(result.releases).toEqual([
      "American Community Survey, 5-year estimates 2020–2024",
      "US Census cartographic boundaries 2024",
    ]);
    expect(result.doubts).toBe(
      "There is no figure for income in 1 area. The publisher flags income in 1 area: only a bound.",
    );
    await expectSameReplay(app, result.thread);
    const method = await (await app.request(`${result.thread.path}/method`)).text();
    for (const words of ["Public domain", "2024 dollars", "income (B19013_001)", "only a bound"])
      expect(method).toContain(words);
  });

  test.each([
    ["country", undefined, ["US"]],
    ["state", undefined, ["09", "10"]],
    ["county", "Conn.; 10005", ["09110", "10005"]],
    ["block group", "DE", ["100010401001"]],
    ["place", "Delaware", ["1021200", "1077580"]],
    ...(lacks("spatial")
      ? []
      : [
          ["place", "Kent County, Delaware", ["1021200"]],
          ["zcta", "CT", ["06103"]],
        ]),
  ])("each %s within %s", async (level, within, codes) => {
    const result = await fetched("acs", "B01003", { level, within });
    expect(cells(result, "geoid").flat()).toEqual(codes);
    const { features } = await result.thread.value(result.name);
    expect(features.filter(({ geometry }) => !geometry)).toEqual([]);
  });

  test("a county that was asked for and is no more is named", async () => {
    const result = await fetched("acs", "B01003", { level: "county", within: "09003; 10005" });
    expect(result.doubts).toContain("no figures for FIPS 09003,");
  });

  test("without the year's boundaries, counties get built-in ones and tracts none", async () => {
    await serve({ "cb_2024_us_county_500k.zip": undefined });
    const counties = await fetched("acs", "B01003_001", { level: "county", within: "CT" });
    expect(cells(counties, "geoid", "b01003_001_moe")).toEqual([["09110", 0]]);
    expect(counties.releases).toContain("US Census counties 2023");
    expect(counties.doubts).toContain("coarse built-in");
    expect(counties.doubts).toContain("no row for 8 areas");
    const tracts = await kentTracts({ year: 2021 });
    expect(figuresOf(tracts)).toEqual(KENT_TRACTS);
    expect(tracts.doubts).toContain("cb_2021_10_tract_500k.zip");
  });

  test("only one level of a large file is read, and only once", async () => {
    const name = "acsdt5y2024-b01003.dat";
    const filler = (level) => `${level}0000US${"9".repeat(80)}|1|1\n`.repeat(45_000);
    const padded = usual[name]
      .replace("1400000US", `${filler("060")}$&`)
      .replace("860Z200US", `${filler("700")}$&`);
    await serve({ [name]: padded });
    const before = fake.requests.length;
    for (const _ of [1, 2]) expect(figuresOf(await kentTracts())).toEqual(KENT_TRACTS);
    const bytes = fake.requests
      .slice(before)
      .filter(({ url }) => url.pathname.endsWith(name))
      .map(({ headers }) => headers.range.match(/\d+/g))
      .reduce((sum, [from, to]) => sum + (to - from), 0);
    expect(bytes).toBeLessThan(padded.length / 4);
  });

  test.skipIf(lacks("spatial"))("a layer chooses the areas that it overlaps", async () => {
    const thread = app.thread();
    const inside = async (name, shape) => {
      await thread.upload(`${name}.geojson`, collection([feature(shape)]));
      return fetched("acs", "B01003_001", { level: "tract", within: `@state:${name}` }, thread);
    };
    await serve(
      Object.fromEntries(
        ["24", "34"].map((state) => [
          `cb_2024_${state}_tract_500k.zip`,
          usual["cb_2024_10_bg_500k.zip"],
        ]),
      ),
    );
    const half = await inside("half", box(-75.601, 39, -75.5, 39.2));
    expect(cells(half, "geoid", "inside")).toEqual([["10001040200", 0.5]]);
    expect(half.doubts).toContain("1 area lies partly outside");
    expect(cells(await inside("pin", point(-75.62, 39.1)), "geoid")).toEqual([["10001040100"]]);
    expect((await inside("paris", point(2.3, 48.8))).detail).toContain("outside the United States");
  });

  test.skipIf(lacks("spatial", "gdal"))(
    "boundaries are read from a zipped shapefile in NAD83",
    async () => {
      const { "in.json": _, ...parts } = await convertWithGdal(
        { "in.json": collection([feature(box(-73, 41.5, -72.2, 42), { GEOID: "09110" })]) },
        ["-a_srs", "EPSG:4269", "cb.shp", "in.json"],
      );
      await serve({ "cb_2024_us_county_500k.zip": await zip(parts) });
      const { thread, doubts } = await fetched("acs", "B01003_001", {
        level: "county",
        within: "CT",
      });
      expectAlike((await thread.values())[0].table.bbox, [-73, 41.5, -72.2, 42], 1e-6);
      expect(doubts).toBe("");
    },
  );

  test.each([
    [{ level: "tract" }, "Say where"],
    [{ level: "nuts2" }, "level is one of"],
    [{ level: "state", within: "10001" }, "larger than the area"],
    [{ level: "tract", within: "Kent County" }, "Kent, DE (10001); Kent, MD"],
    [{ level: "tract", within: "Boulder, CO" }, "layer's handle"],
    [{ level: "county", within: "Delawere" }, "Like it: Delaware"],
    [{ level: "county", year: 2019 }, "CENSUS_API_KEY"],
    [{ level: "county", year: 2023 }, "has no acsdt5y2023-b01003.dat"],
    [{ level: "county", indicators: "B01003_009" }, "has no B01003_009"],
    [{ level: "county", indicators: "B01003_001, B01003_001E" }, "Two columns"],
  ])("%j is refused", async (parameters, words) => {
    const { error, text } = await fetched("acs", "B01003_001", parameters);
    expect([Boolean(error), text]).toEqual([true, expect.stringContaining(words)]);
  });
});

describe("what does not add up", () => {
  let thread;
  const attempt = async (sql) => {
    if (!thread) {
      const indicators = ["pay=B19013_001", "B25070"];
      ({ thread } = await fetched("acs", indicators, { level: "county", within: "DE" }));
      await thread.call("query", { sql: "SELECT round(pay) AS x, * FROM @state:statistics_1" });
    }
    return thread.attempt("query", { sql });
  };

  test.each([
    ["SELECT sum(pay) FROM statistics_1", "pay is a median"],
    ["SELECT sum(y::INT) OVER () FROM (SELECT x AS y FROM rows_1)", "y is a median"],
    ["SELECT sum(CASE WHEN geoid > '1' THEN x / 1000 END) FROM rows_1", "x is a median"],
    ["SELECT sum(s.b25070_010_moe) FROM rows_1 s", "moe_sum"],
    ["SELECT b25070_001_moe + b25070_010_moe FROM rows_1", "moe_add"],
  ])("%s is refused", async (sql, words) => {
    expect(await attempt(sql)).toMatchObject({
      error: "invalid_query",
      text: expect.stringContaining(words),
    });
  });

  test("an average of medians is doubted, and a count of percentages is a count", async () => {
    const weighed = await attempt("SELECT sum(x * b25070_001) / sum(b25070_001) FROM rows_1");
    expect(weighed.text).toContain("no sum or average of medians");
    const own = await attempt("SELECT sum(median_rent) FROM (SELECT 900 AS median_rent)");
    expect(own.text).toContain("median_rent is named as a median");
    const plain = await attempt("SELECT sum(b25070_010), sum((pay > 8e4)::INT) FROM rows_1");
    expect(plain.text).toMatch(/^1 row\.\n.*\[26000,2\]$/s);
  });

  test.skipIf(lacks("spatial"))(
    "a median is not apportioned or joined into sums, under any name",
    async () => {
      await attempt("FROM rows_1");
      const layers = { from: "@state:rows_1", to: "@state:statistics_1" };
      const refused = await thread.attempt("apportion", { ...layers, columns: "x" });
      expect(refused.detail).toMatch(/^x is a median/);
      const join = { table: "@state:rows_1", boundaries: "state", sum: "x" };
      expect((await thread.attempt("join_table", join)).detail).toMatch(/^x is a median/);
    },
  );

  test("a citation can give an interval or a margin, but no sum of medians", async () => {
    await attempt("FROM rows_1");
    const kent = "FROM statistics_1 WHERE geoid = '10001'";
    const { claims } = await answer(
      model,
      thread,
      `From {{24.0% | rate_low(b25070_010, b25070_001) ${kent}}}, give or take {{1,432 | moe_sum(b25070_010, b25070_010_moe) FROM statistics_1}}, and {{247,100 | sum(pay) FROM statistics_1}} or {{82,367 | avg(pay) FROM statistics_1}}.`,
    );
    expect(verdicts(claims)).toEqual([
      "24.0% derived",
      "1,432 derived",
      "247,100 failed",
      "82,367 derived",
    ]);
    expect(claims[0].source.doubts.join()).toContain("rate_low is too narrow");
    expect(claims[3].source.doubts.join()).toContain("no sum or average of medians");
  });

  test("a margin's level may be stated beside it, and beside nothing else", async () => {
    await attempt("FROM rows_1");
    const margin = "{{1,432 | moe_sum(b25070_010, b25070_010_moe) FROM statistics_1}}";
    const written = `Give or take ${margin}, at 90% or 95%.\n\nOf {{3 | count(*) FROM statistics_1}} counties, 90%.`;
    const { claims } = await answer(model, thread, written);
    expect(verdicts(claims)).toEqual([
      "1,432 derived",
      "95% uncited",
      "3 supported",
      "90% uncited",
    ]);
  });

  test("surveys that share years are not compared without a doubt", async () => {
    await attempt("FROM rows_1");
    const { name } = await fetched("acs", "B25070_010", { level: "county", year: 2021 }, thread);
    const { text } = await attempt(`SELECT a.name FROM ${name} a JOIN statistics_1 USING (geoid)`);
    expect(text).toContain("2017–2021 and 2020–2024 share part of their sample");
  });
});

describe("the World Bank", () => {
  test("each country's latest figure comes with its year, on every page, and with no groups", async () => {
    const result = await fetched("world_bank", "people=sp.pop.totl");
    expect(cells(result, "iso_a3", "people", "people_year")).toEqual([
      ["ERI", 3.2e6, 2011],
      ["KEN", 56.4e6, 2024],
      ["KOR", 51.8e6, 2024],
      ["NAM", 3.03e6, 2024],
      ["TUV", 9600, 2024],
      ["XKX", 1.53e6, 2024],
    ]);
    expect(result.doubts).toContain("different years, from 2011 to 2024");
    expect(result.doubts).toContain(
      "1 area has figures but no shape, so no map shows them: Tuvalu.",
    );
  });

  test("a continent has its small islands", async () => {
    const islands = [
      ["MUS", "MU"],
      ["TUV", "TV"],
    ].map(([id, iso2Code]) => ({ id, iso2Code, name: id, region: { id: "REG" } }));
    await serve({ country: JSON.stringify([{ pages: 1 }, islands]) });
    const result = await fetched("world_bank", "SP.POP.TOTL", { within: "Africa; Oceania" });
    expect(cells(result, "iso_a3").flat()).toEqual(["MUS", "TUV"]);
  });

  test("a year, in places by any of their names", async () => {
    const within = "Eastern Africa; South Korea; XKX";
    const result = await fetched("world_bank", ["SH.MED.BEDS.ZS"], { year: 2023, within });
    expect(cells(result, "name", "sh_med_beds_zs")).toEqual([
      ["Eritrea", null],
      ["Kenya", 4],
      ["Korea, Rep.", 4],
      ["Kosovo", 3.5],
    ]);
    const sql = "SELECT sum(sh_med_beds_zs) FROM statistics_1";
    expect((await result.thread.attempt("query", { sql })).detail).toContain("rates do not add up");
  });

  test.each([
    [{ year: 1950 }, "no yearly figures of SP.POP.TOTL for these countries in 1950"],
    [{ year: 2025 }, "no yearly figures"],
    [{ indicators: "SP.NOPE" }, "does not give SP.NOPE"],
    [{ within: "Kenia Republic" }, "no country or region"],
  ])("%j is refused", async (parameters, words) => {
    expect((await fetched("world_bank", "SP.POP.TOTL", parameters)).detail).toContain(words);
  });
});

const gdp = (parameters, code = "gdp=nama_10r_2gdp?unit=MIO_EUR") =>
  fetched("eurostat", code, { level: "NUTS 2", ...parameters });

describe("Eurostat", () => {
  test("the newest year that most regions have is given, with its flags", async () => {
    const result = await gdp();
    expect(cells(result, "nuts_id", "gdp", "gdp_year", "gdp_flag")).toEqual([
      ["DE11", 259000, 2023, null],
      ["EL30", 109000, 2023, "provisional"],
      ["NL35", 99000, 2023, null],
      ["NLZZ", 3000, 2023, null],
    ]);
    expect(result.releases).toEqual(["Eurostat 2026-02-10", "NUTS regions 2024"]);
  });

  test("a country that was asked for and has no figures is named", async () => {
    const result = await gdp({ within: "Germany; United Kingdom" });
    expect(result.doubts).toContain("no figures for UK,");
  });

  test("an earlier year goes on the edition of its codes", async () => {
    const result = await gdp({ year: 2021, within: "Greece; NL3" });
    expect(cells(result, "nuts_id").flat()).toEqual(["EL30", "NL31"]);
    expect(result.releases).toContain("NUTS regions 2021");
  });

  test.each([
    ["nama_10r_2gdp", {}, "unit: MIO_EUR (Million euro), EUR_HAB (Euro per inhabitant)."],
    ["nama_10r_2gdp?unit=EURO", {}, 'has no unit "EURO"'],
    ["nama_10r_2gdp?unit=MIO_EUR&geo=DE", {}, "geo cannot be part"],
    ["nama_10r_2gdp?unit=MIO_EUR", { year: 2022 }, "no yearly figures"],
    ["nama_10r_2gdp?unit=MIO_EUR", { within: "Bavaria" }, "is not a country"],
    ["nama_10r_9", {}, "has no nama_10r_9"],
  ])("%s with %j is refused", async (code, parameters, words) => {
    expect((await gdp(parameters, code)).detail).toContain(words);
  });
});

test.each([
  [
    "acs",
    "rent 50 percent or more",
    "B25070_010: Gross Rent as a Percentage of Household Income: 50.0",
  ],
  ["acs", "people without cars", "B08201_002"],
  ["acs", "population", "B01003_001: Total population"],
  ["world_bank", "hospital beds", "SH.MED.BEDS.ZS: Hospital beds"],
  ["eurostat", "hotel nights", "tour_occ_nin2: Nights spent"],
])("%s lists what fits “%s”, best first", async (source, words, first) => {
  const { text, rows } = await fetched(source, words);
  expect([rows, text.split("\n")[2]]).toEqual([undefined, expect.stringContaining(first)]);
});

test("figures are fetched and queried over MCP, with their doubts and progress", async () => {
  const client = await connect(`${app.url}/duckdb-analyst/mcp`);
  const steps = [];
  const given = { source: "acs", indicators: ["B01003_001"], level: "county", year: 2021 };
  const result = await client.callTool({ name: "fetch_statistics", arguments: given }, undefined, {
    onprogress: ({ progress }) => steps.push(progress),
  });
  expect(textOf(result)).toMatch(/4 counties.*Doubts: The shapes are the coarse/s);
  expect(steps).not.toEqual([]);
  const sql = `SELECT sum(b01003_001) FROM ${handleIn(result)}`;
  expect(textOf(await client.callTool({ name: "query", arguments: { sql } }))).toContain("2000000");
});

const recorded = (path) => readFileSync(sharedData(`statistics/${path}`));

describe.skipIf(lacks("shared"))("recorded replies", () => {
  test("Pennsylvania's summary files, and their margins combined", async () => {
    const tables = ["b01003", "b19013", "b25003"].map((table) => `acsdt5y2024-${table}.dat`);
    const files = [...tables, "Geos20245YR.txt"].map((name) => [name, recorded(`acs/${name}`)]);
    await serve({ ...Object.fromEntries(files), "ACS20245YR_Table_Shells.txt": undefined });
    const indicators = ["B01003_001", "B19013_001", "t=B25003"];
    const tracts = await fetched("acs", indicators, { level: "tract", within: "Pennsylvania" });
    expect(cells(tracts, "b01003_001", "b19013_001", "b19013_001_moe")).toEqual([
      [2749, 107188, 30736],
      [3396, 79844, 14396],
      [0, null, null],
    ]);
    const { thread } = tracts;
    const counties = await fetched("acs", indicators, { level: "county", within: "PA" }, thread);
    expect(cells(counties, "b01003_001_moe").flat()).toEqual([0, 0]);
    const [margins] = await select(
      thread,
      `SELECT {estimate: y, margin: y_moe} AS households, {estimate: x, margin: x_moe} AS renters,
         {estimate: x / y, margin: moe_share(x, x_moe, y, y_moe)} AS renterShare,
         (SELECT {estimate: t_003 / t_002, margin: moe_ratio(t_003, t_003_moe, t_002, t_002_moe)}
          FROM statistics_2 WHERE geoid = '42001') AS rentersPerOwnerAdams
       FROM (SELECT sum(t_003) x, moe_sum(t_003, t_003_moe) x_moe, sum(t_001) y, moe_sum(t_001, t_001_moe) y_moe FROM statistics_1)`,
    );
    expectAlike(margins, JSON.parse(recorded("expected.json")).acsMargins);
  });

  test("the World Bank's population, whose newest year is empty", async () => {
    const [head, rows] = JSON.parse(recorded("worldbank/population-page1-cut.json"));
    const countries = rows
      .filter(({ date }) => date === "2024")
      .map(({ country, countryiso3code }, at) => ({
        id: countryiso3code,
        iso2Code: country.id,
        name: country.value,
        region: { id: at < 49 ? "NA" : "REG" },
      }));
    const page = (listed) => JSON.stringify([{ ...head, pages: 1 }, listed]);
    await serve({ "SP.POP.TOTL": page(rows), country: page(countries) });
    const result = await fetched("world_bank", "SP.POP.TOTL");
    expect(result.rows).toHaveLength(103);
    expect(new Set(cells(result, "sp_pop_totl_year").flat())).toEqual(new Set([2024]));
    expect(result.doubts).toMatch(
      /^2 areas have figures but no shape.*: Channel Islands, Gibraltar\.$/,
    );
  });

  test.each([2020, 2021, 2022, 2023, 2024])(
    "Eurostat's cube agrees with its TSV for %d",
    async (year) => {
      await serve({ nama_10r_2gdp: recorded("eurostat/gdp-nuts2.json") });
      const lines = String(recorded("eurostat/gdp-nuts2.tsv")).trim().split(/\r?\n/).slice(1);
      const expected = lines.flatMap((line) => {
        const [key, ...years] = line.split("\t");
        const [value, flag] = years[year - 2020].split(" ");
        const said = { p: "provisional", e: "estimated" }[flag];
        return value === ":" ? [] : [[key.slice(-4), Number(value), said]];
      });
      const { rows } = await gdp({ year }, "gdp=nama_10r_2gdp");
      expect(rows.map((row) => [row.nuts_id, row.gdp, row.gdp_flag ?? undefined])).toEqual(
        expected,
      );
    },
  );

  test.each([
    ["dimension", 400, 'Dimension "INDIC_IL" is not defined'],
    ["no-results", 200, "no yearly figures"],
    ["too-big", 413, "more of nama_10r_2gdp than Eurostat sends"],
  ])("Eurostat's error %s", async (name, status, words) => {
    const body = recorded(`eurostat/error-${name}.json`);
    await serve({ nama_10r_2gdp: () => new Response(body, { status }) });
    expect((await gdp()).detail).toContain(words);
  });
});

describe("the American Community Survey with a key", () => {
  const withKey = (key) => Object.assign(app.services.config, { CENSUS_API_KEY: key });

  test("the API gives what the files do, and earlier years too", async () => {
    withKey(CENSUS_KEY);
    const before = fake.requests.length;
    expect(figuresOf(await kentTracts())).toEqual(KENT_TRACTS);
    const groups = await fetched("acs", "B01003", { level: "block_group", within: "DE" });
    expect(cells(groups, "geoid").flat()).toEqual(["100010401001"]);
    const earlier = await kentTracts({ year: 2019 });
    expect(earlier.releases[0]).toContain("2015–2019");
    const sql = "SELECT sum(income) FROM statistics_1";
    expect((await earlier.thread.attempt("query", { sql })).detail).toContain("a median");
    expect(fake.requests.slice(before).filter(({ url }) => /\.dat$/.test(url.pathname))).toEqual(
      [],
    );
  });

  test.skipIf(lacks("shared"))("a recorded reply for Colorado", async () => {
    withKey(CENSUS_KEY);
    await serve({ acs5: recorded("acs/api-income-colorado-2023.json") });
    const result = await fetched("acs", "B19013_001", {
      level: "county",
      within: "CO",
      year: 2023,
    });
    expect(cells(result, "geoid", "b19013_001", "b19013_001_moe").at(-1)).toEqual([
      "08013",
      102772,
      2628,
    ]);
  });

  test("a wrong key is named but never shown, nor a right one", async () => {
    withKey("mistyped-key");
    const refused = await kentTracts();
    expect(refused.detail).toContain("did not accept CENSUS_API_KEY");
    await serve({ acs5: ({ url }) => new Response(`error in ${url.slice(-40)}`, { status: 400 }) });
    expect(refused.text + (await kentTracts()).text).not.toContain("mistyped");
  });
});
