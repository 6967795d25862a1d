import { describe, expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";
import { box, collection, feature, NO_SPATIAL } from "../../../support/files.ts";

// Tables that join wrongly, or not at all, unless the join looks at what they mean.
// The codes are those that the Census Bureau and ISO publish.

const app = useApp(NO_SPATIAL);
const CODES = { us_counties: "fips", us_states: "fips", countries: "iso_a3" };

/** Rows are separated by "/". The last column is `n`. */
async function join(rows, boundaries, parameters = {}) {
  const thread = app.thread();
  const records = rows.split("/").map((row) => row.trim().split("|"));
  const [names] = records;
  const cell = (text, name) => (name === "n" ? Number(text) : text || null);
  const value = records
    .slice(1)
    .map((cells) => Object.fromEntries(names.map((name, at) => [name, cell(cells[at], name)])));
  await thread.upload("data.json", JSON.stringify(value));
  if (typeof boundaries !== "string") {
    const areas = boundaries.map((properties, at) => feature(box(at, 0, at + 1, 1), properties));
    await thread.upload("areas.json", collection(areas));
  }
  const result = await thread.attempt("join_table", {
    table: "@state:data",
    boundaries: typeof boundaries === "string" ? boundaries : "@state:areas",
    ...parameters,
  });
  if (result.error) return result;
  const code = CODES[boundaries] ?? Object.keys(boundaries[0])[0];
  const { stored } = await thread.call("query", {
    sql: `SELECT "${code}" AS code, n FROM joined_1 WHERE row_count > 0`,
  });
  const values = Object.fromEntries(
    (await thread.rows(stored.rows)).map(({ code, n }) => [code, n]),
  );
  const report = (await thread.rows("join_report")).map(({ status, value, candidates }) =>
    [status, value, candidates].filter(Boolean).join(": "),
  );
  const { doubts } = (await thread.values()).find(({ name }) => name === stored.rows).origin;
  return { ...result, thread, values, report, doubts: doubts.join(" ") };
}

const SUM = { sum: ["n"] };

// biome-ignore format: a table to a line
test.each([
  ["row numbers beside names", "id|state|n/1|Ohio|7/2|Maine|8/4|Washington DC|9", "us_states", {}, { 39: 7, 23: 8, 11: 9 }],
  ["towns beside a code", "fips|city|n/06037|Los Angeles|1/48113|Dallas|2/48201|Houston|3", "us_counties", {}, { "06037": 1, 48113: 2, 48201: 3 }],
  ["a few other names that are states' too", "st|airport|n/NY|New York|1/OH|Delaware|2/TX|Love|3/IL|Midway|4/MA|Logan|5", "us_states", { on: ["st"] }, { 36: 1, 39: 2, 48: 3, 17: 4, 25: 5 }],
  ["states, however written", "where|n/US-OH|1/me|2/Calif.|3/State of Iowa|4/Utah, USA|5", "us_states", {}, { 39: 1, 23: 2, "06": 3, 19: 4, 49: 5 }],
  ["ISO's codes for states", "region|n/US-OH|1/us-me|2", "us_states", { on: ["region"] }, { 39: 1, 23: 2 }],
  ["county, state and country in a cell", "place|n/Cook, Illinois, US|1/Washington,Oregon,USA|2/TX - Travis Co.|3/Baltimore city (Md.)|4", "us_counties", {}, { 17031: 1, 41067: 2, 48453: 3, 24510: 4 }],
  ["one state, which is also a county", "county|state|n/Lincoln|Washington|1/Adams|Washington|2", "us_counties", {}, { 53043: 1, 53001: 2 }],
  ["the state first", "state|county|n/Ohio|Lake|1/Ohio|Union|2", "us_counties", { on: ["state", "county"] }, { 39085: 1, 39159: 2 }],
  ["a code in two columns", "STATE|COUNTY|n/6|37|1/48|1|2", "us_counties", {}, { "06037": 1, 48001: 2 }],
  ["a state's name and the county's part", "state|county_code|n/Texas|201|1/Ohio|001|2", "us_counties", { on: ["county_code", "state"] }, { 48201: 1, 39001: 2 }],
  ["renamed counties", "fips|name|n/46113|Shannon County|1/12025|Dade|2/02063|Chugach|3", "us_counties", {}, { 46102: 1, 12086: 2, "02063": 3 }],
  ["Connecticut of today", "geoid|n/09110|1/09190|2", "us_counties", {}, { "09110": 1, "09190": 2 }],
  ["Connecticut of 2020, and Alaska of 2020", "fips|n/09001|1/09015|2/02066|3", "us_counties", {}, { "09001": 1, "09015": 2, "02066": 3 }],
  ["countries in any language", "land|n/Deutschland|1/Côte d’Ivoire|2/日本|3/Väinämöinen|4/Szwajcaria|5/Eswatini|6/KEN|7", "countries", {}, { DEU: 1, CIV: 2, JPN: 3, CHE: 5, SWZ: 6, KEN: 7 }],
  ["official names, inverted", "country|n/Korea, Dem. People's Rep.|1/Korea (Republic of)|2/Congo, The Democratic Republic of the|3/Bolivia (Plurinational State of)|4/Lao PDR|5/Micronesia, Fed. Sts.|6", "countries", {}, { PRK: 1, KOR: 2, COD: 3, BOL: 4, LAO: 5, FSM: 6 }],
  ["Eurostat's codes", "geo|n/EL|1/UK|2/ES|3/AT|4", "countries", {}, { GRC: 1, GBR: 2, ESP: 3, AUT: 4 }],
  ["ISO's numbers", "m49|n/36|1/076|2", "countries", {}, { AUS: 1, BRA: 2 }],
  ["FIPS 10-4, borne out by names", "code|name|n/GM|Germany|1/CH|China|2", "countries", { on: ["code"] }, { DEU: 1, CHN: 2 }],
  ["FIPS 10-4, once it is chosen", "code|n/GM|1/CH|2", "countries", { boundary_on: ["fips_10_4"] }, { DEU: 1, CHN: 2 }],
  ["ZIP+4", "zip|n/02139-4307|1/02139|2/21401122|4", [{ zcta: "02139" }, { zcta: "02140" }], SUM, { "02139": 3, "02140": 4 }],
  ["whole British postcodes", "postcode|n/SW1A 1AA|1/e16an|2", [{ name: "SW1A" }, { name: "E1" }], SUM, { SW1A: 1, E1: 2 }],
  ["a tract's code in three columns", "state|county|tract|n/06|001|400100|1", [{ GEOID: "06001400100" }, { GEOID: "06001400200" }], {}, { "06001400100": 1 }],
])("%s", async (_, rows, boundaries, parameters, expected) => {
  expect((await join(rows, boundaries, parameters)).values).toEqual(expected);
});

// biome-ignore format: a table to a line
test.each([
  ["row numbers alone", "id|n/1|7/2|8/3|9/4|5", "us_states", {}, /only to number the rows/],
  ["a code that the names contradict", "code|state|n/1|Ohio|7/2|Maine|8", "us_states", {}, /1 is Alabama, while state says Ohio/],
  ["row numbers that were asked for", "id|state|n/1|Ohio|7/2|Maine|8", "us_states", { on: ["id"] }, /1 is Alabama, while state says Ohio/],
  ["FIPS 10-4 by its header", "fips|n/GM|1/CH|2", "countries", {}, /GM is Gambia in ISO 3166, and Germany in FIPS 10-4/],
  ["FIPS 10-4 by its values", "code|n/JA|1/SP|2/AU|3", "countries", { on: ["code"] }, /AU is Austria in FIPS 10-4, and Australia in ISO/],
  ["two columns of places", "from|to|n/Ohio|Iowa|1/Utah|Maine|2", "us_states", {}, /from and to name different places/],
  ["states for counties", "name|n/Indiana|1/Colorado|2/Maine|3", "us_counties", {}, /holds states/],
  ["ZIP codes for counties", "zip|n/10001|1/94110|2/60614|3", "us_counties", {}, /other codes/],
])("%s: it asks, naming the cause", async (_, rows, boundaries, parameters, cause) => {
  const { detail, text } = await join(rows, boundaries, parameters);
  expect(detail ?? text).toMatch(cause);
});

describe("a table that mixes levels", () => {
  // biome-ignore format: a table to a line
  test.each([
    ["by its wording", "area|state|n/Utah|UT|2000/Cache County|UT|300/Utah County|UT|450", ["area", "state"], { 49005: 300, 49049: 450 }],
    ["by its sum", "area|state|n/Cache|UT|300/Utah|UT|450/Weber|UT|250/Utah|UT|1000/Polk|IA|7", ["area"], { 19153: 7, 49005: 300, 49049: 450, 49057: 250 }],
    ["by a name that comes twice", "area|state|n/Utah|UT|450/Cache|UT|300/Utah|UT|5000/Weber|UT|250", ["area"], { 49005: 300, 49049: 450, 49057: 250 }],
    ["by other states' rows", "area|n/Indiana|90/Maine|70/Tippecanoe|8/Aroostook|6", ["area"], { 18157: 8, 23003: 6 }],
    ["by the state that the others name", "area|n/Iowa, US|90/Polk, Iowa, US|5/Iowa, Iowa, US|2", ["area"], { 19153: 5, 19095: 2 }],
    ["by its code", "fips|n/49000|90/49005|3/49049|4", ["fips"], { 49005: 3, 49049: 4 }],
  ])("shows it %s", async (_, rows, on, expected) => {
    const { values, report, doubts } = await join(rows, "us_counties", { on, ...SUM });
    expect(values).toEqual(expected);
    expect(report[0]).toMatch(/^another level/);
    expect(doubts).toContain("for a larger area");
  });

  test("but a county may just have a state's name", async () => {
    const rows =
      "county|state|n/New York|NY|5/Kings|NY|4/Bronx|NY|3/Texas|OK|2/District of Columbia|DC|1";
    expect(await join(rows, "us_counties", SUM)).toMatchObject({
      values: { 36061: 5, 36047: 4, 36005: 3, 40139: 2, 11001: 1 },
      report: [],
      doubts: "",
    });
  });

  test("one that exceeds the rest of that state is doubted", async () => {
    const { values, report } = await join("area|n/Utah|900/Cache|4/Weber|3", "us_counties");
    expect([values[49049], report]).toEqual([900, ["may be a total: Utah: Utah, UT (49049)"]]);
  });

  test("a county is not the state of its name", async () => {
    const { values, report } = await join(
      "area|n/Utah|9/Utah County|4/United States|50",
      "us_states",
      SUM,
    );
    expect([values, report.at(-1)]).toEqual([{ 49: 9 }, "another level: United States"]);
  });

  test("where the boundaries name no states, the sum is doubted", async () => {
    const areas = [{ name: "Utah" }, { name: "Cache" }];
    const { report, doubts } = await join("area|n/Utah|9/Utah County|4", areas, SUM);
    expect(report).toEqual(["may be a total: Utah: Utah"]);
    expect(doubts).toContain("may be of a larger area");
  });
});

test("a row whose code and name disagree is left out until it is settled", async () => {
  const rows = "fips|county|n/17031|Cook|1/48201|Harris|2/48113|Travis|3";
  const { values, report } = await join(rows, "us_counties");
  expect(values).toEqual({ 17031: 1, 48201: 2 });
  expect(report).toEqual(["names disagree: 48113, Travis: Dallas, TX (48113); Travis, TX (48453)"]);
  expect((await join(rows, "us_counties", { fixes: ["48113=48453"] })).values[48453]).toBe(3);
});

test("so is a county that is not in the state beside it", async () => {
  const { values, report } = await join(
    "county|st|n/Cook|IL|1/Harris|TX|2/Travis|OK|3",
    "us_counties",
  );
  expect([values, report]).toEqual([
    { 17031: 1, 48201: 2 },
    ["names disagree: Travis, OK: Travis, TX (48453)"],
  ]);
});

test("one state is inferred from its names, as a doubt", async () => {
  const { values, doubts } = await join(
    "county|n/Travis|1/Bexar|2/Dallas|3/Orange|4",
    "us_counties",
  );
  expect(values).toEqual({ 48453: 1, 48029: 2, 48113: 3, 48361: 4 });
  expect(doubts).toContain("taken as Texas's");
});

test("a county that is gone is named, with those that took its place", async () => {
  const { values, report } = await join("fips|n/02261|1/02063|2/51515|3", "us_counties");
  expect(values).toEqual({ "02063": 2 });
  expect(report).toEqual([
    "retired: 02261: Chugach, AK (02063); Copper River, AK (02066)",
    "retired: 51515: Bedford, VA (51019)",
  ]);
});

test("a layer's candidates have their states, and its boundaries without rows are listed", async () => {
  const areas = [
    { GEOID: "41067", STATEFP: "41", NAME: "Washington" },
    { GEOID: "49053", STATEFP: "49", NAME: "Washington" },
    { GEOID: "49005", STATEFP: "49", NAME: "Cache" },
  ];
  const { report, thread, text } = await join("county|n/Washington|1/Cache|2", areas);
  expect(report).toEqual([
    "several boundaries: Washington: Washington, Oregon (41067); Washington, Utah (49053)",
  ]);
  expect((await thread.rows("without_rows")).map(({ GEOID }) => GEOID)).toEqual(["49053", "41067"]);
  expect(text).toContain("2 with none (Washington, Utah (49053); Washington, Oregon (41067))");
  expect(await thread.value("join_summary")).toMatchObject({
    rows: 2,
    matched: 1,
    several: 1,
    without_rows: 2,
  });
  expect((await join("county|state|n/Washington|Utah|1", areas)).values).toEqual({ 49053: 1 });
});
