import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { expectAlike, PYSAL } from "../../../statistics/answers.ts";
import { useApp } from "../../../support/app.ts";
import { box, collection, feature } from "../../../support/files.ts";
import { lacks, sharedData } from "../../../support/needs.ts";
import { makePopulation, savedRaster } from "../../../support/rasters.ts";
import { expectSameReplay } from "../../../support/replay.ts";
import { watch } from "../../../support/scripted-app.ts";
import { select, table } from "../../../support/sql.ts";

/** Everyone lives in the first tenth of a degree. */
const PEOPLE = makePopulation([0, 0, 3, 1], (longitude) => (longitude < 0.1 ? 5 : 0), 180);
const app = useApp({ POPULATION_URL: savedRaster("people.tif", PEOPLE) });
const pluck = (rows, column) => rows.map((row) => row[column]);
const handle = (name) => `@state:${name}`;

let thread;
beforeAll(async () => {
  thread = app.thread();
  await thread.upload("districts.geojson", JSON.stringify(PYSAL.districts));
  await thread.upload("zones.geojson", JSON.stringify(PYSAL.zones));
});

async function hotSpots(layer, parameters) {
  const result = await thread.call("find_hot_spots", { layer: handle(layer), ...parameters });
  const [clustering] = await thread.rows(result.stored.clustering);
  return { ...result, rows: await thread.rows(result.stored.hot_spots), clustering };
}

async function apportion(from, to, columns, by) {
  const result = await thread.call("apportion", {
    from: handle(from),
    to: handle(to),
    columns,
    by,
  });
  const { apportioned, left_out } = result.stored;
  return { ...result, rows: await thread.rows(apportioned), rest: await thread.rows(left_out) };
}

/** Stores boxes from the equator to 1°N, each as `[west, east, properties]`. */
async function strips(name, rows) {
  const features = rows.map(([west, east, own = {}]) => feature(box(west, 0, east, 1), own));
  await thread.upload(`${name}.geojson`, collection(features));
  return name;
}

describe.skipIf(lacks("spatial"))("large layers", () => {
  const layerOf = async (own, rows, shape) => {
    const sql = `SELECT i % 7 AS n, ${shape} AS geometry FROM range(${rows}) AS rows(i)`;
    return handle((await own.call("query", { sql, scratch: true })).stored.rows);
  };

  test.each([
    ["find_hot_spots", 250_000, (layer) => ({ layer, column: "n" })],
    ["apportion", 500_000, (layer) => ({ from: layer, to: layer, columns: ["n"] })],
  ])("%s refuses more than %i rows", async (tool, most, parameters) => {
    const own = app.thread();
    const layer = await layerOf(own, most + 1, "ST_Point(0, 0)");
    expect(await own.attempt(tool, parameters(layer))).toMatchObject({
      error: "too_large",
      detail: expect.stringContaining(`the limit is ${most.toLocaleString("en-US")} rows`),
    });
  });

  test.each([
    "/find_hot_spots layer=@state:rows_1 column=n neighbours=rook",
    '/apportion from=@state:rows_1 to=@state:rows_1 columns=["n"]',
  ])("Stop ends %s, and nothing is stored", async (command) => {
    const own = app.thread();
    // Every one overlaps every other, which takes minutes.
    await layerOf(own, 1500, "ST_Translate(buffer_m(ST_Point(0, 0), 9000), i / 1e5, 0)");
    const run = watch(await own.start(command, { runId: "r" }));
    await run.until("ACTIVITY_SNAPSHOT");
    await expect.poll(() => app.services.engine.load().busy).toBe(1);
    const { status } = await app.json(`${own.path}/runs/r/cancel`, { method: "POST" });
    await run.rest();
    await expect.poll(() => app.services.engine.load().busy).toBe(0);
    expect([status, pluck(await own.values(), "name")]).toEqual(["cancelled", ["rows_1"]]);
  });
});

describe("intervals and margins in SQL", () => {
  test("a rate has exact Poisson limits, and a share Wilson's", async () => {
    const limits = [
      ...PYSAL.poisson.map(([k]) => `[rate_low(${k}, 50) * 50, rate_high(${k}, 50) * 50]`),
      ...PYSAL.wilson.map(([k, n]) => `[share_low(${k}, ${n}), share_high(${k}, ${n})]`),
      "[share_low(0, 7), share_high(7, 7)]",
      "[rate_high(3, 0), rate_low(NULL, 5), share_low(0, 0), share_high(NULL, 5)]",
    ];
    const [{ v }] = await select(thread, `SELECT [${limits}] AS v`);
    const expected = [...PYSAL.poisson, ...PYSAL.wilson].map((row) => row.slice(-2));
    expectAlike(v, [...expected, [0, 1], [null, null, null, null]]);
  });

  test.each([
    ["rate_low(-9999, 10)", "0 or more"],
    ["share_high(11, 10)", "up to the whole"],
    ["moe_add([1, 2], [3])", "as many margins"],
  ])("%s is refused", async (call, words) => {
    expect((await thread.attempt("query", { sql: `SELECT ${call}` })).detail).toContain(words);
  });

  test("margins combine by the Census Bureau's rules", async () => {
    const [row] = await select(
      thread,
      `SELECT (SELECT moe_sum(x, m) FROM (VALUES (5, 3), (0, 12), (0, 11), (8, 4), (NULL, NULL)) t(x, m)) AS rows,
        (SELECT moe_sum(x, m) FROM (VALUES (5, 3), (8, NULL)) t(x, m)) AS unknown,
        moe_add([5, 0, 0, 8], [3, 12, 11, 4]) AS columns, moe_add([5, 8], [3, NULL]) AS lacking,
        moe_share(50, 5, 100, 8) AS share, moe_share(50, 3, 100, 8) AS as_ratio,
        moe_ratio(50, 3, 100, 8) AS ratio, moe_share(0, 12, 0, 12) AS of_nothing`,
    );
    expectAlike(row, { rows: 13, unknown: null, columns: 13, lacking: null, of_nothing: null });
    expectAlike(row, { share: 0.03, as_ratio: 0.05, ratio: 0.05 });
  });
});

describe.skipIf(lacks("spatial"))("hot spots", () => {
  test.each([
    ["queen", {}],
    ["nearest", { k: 6 }],
  ])("with %s neighbours, every figure is PySAL's", async (rule, parameters) => {
    const found = await hotSpots("districts", { column: "Cases", per: "people", ...parameters });
    const rows = found.rows.filter(({ cases }) => cases !== null);
    const { clustering, ...columns } = PYSAL[rule];
    for (const [column, values] of Object.entries(columns))
      expectAlike(pluck(rows, column), values);
    expectAlike(pluck(rows, "smoothed_rate"), PYSAL.smoothed_rate);
    expectAlike(found.clustering, { ...clustering, pattern: "clustered", areas: 69 });
    const spots = columns.q.map((q, at) =>
      q > 0.05 ? "none" : columns.gi_z[at] > 0 ? "hot" : "cold",
    );
    expect(pluck(rows, "spot")).toEqual(spots);
    expect(new Set(spots).size).toBe(3);
    expect(found.rows.filter(({ spot }) => spot === null)).toHaveLength(2);
    expect(found.text).toContain("2 rows have no shape or no value");
    expect(found.text.includes("1 area has no neighbour")).toBe(rule === "queen");
  });

  test("hot is red and cold is blue, and a bare count is doubted", async () => {
    const { text, stored } = await hotSpots("districts", { column: "cases" });
    expect(text).toContain("If it is a count");
    const layers = (await thread.map()).intent["plumbline:layers"];
    const { color } = layers.find(({ id }) => id === stored.hot_spots).style;
    expect(pluck(color.classes, "value")).toEqual(["hot", "cold", "none"]);
    expect(color.noData).toBeDefined();
  });

  test("a command's answer has the doubts", async () => {
    const { answer } = await thread.ask("/find_hot_spots layer=@state:districts column=people");
    expect(answer).toContain("Doubts: 1 area has no neighbour");
  });

  test("a chequerboard is dispersed by its edges, and its own p is kept", async () => {
    const board = await table(
      thread,
      "SELECT (i + j) % 2 AS p, ST_MakeEnvelope(i, j, i + 1, j + 1) AS geometry FROM range(6) a(i), range(6) b(j)",
    );
    const { clustering, rows } = await hotSpots(board, { column: "p", neighbours: "rook" });
    expectAlike(clustering, { morans_i: -1, neighbour_pairs: 60, pattern: "dispersed", hot: 0 });
    expect(new Set(pluck(rows, "p_original"))).toEqual(new Set([0, 1]));
  });

  test("a few points on one spot are a doubt", async () => {
    const sql = "SELECT i AS v, ST_Point(least(i, 18), 0) AS geometry FROM range(20) t(i)";
    const { text } = await hotSpots(await table(thread, sql), { column: "v" });
    expect(text).toContain("2 rows are at the same point");
  });

  test("an area that the date line cuts is nearest to those beside it", async () => {
    const islands = await table(
      thread,
      `SELECT v, ST_MakeEnvelope(x, 0, x + 1, 1) AS geometry FROM (VALUES (0, 0), (0, 3), (0, 5), (9, 176)) t(v, x)
       UNION ALL SELECT 9, ST_Union(ST_MakeEnvelope(179, 0, 180, 1), ST_MakeEnvelope(-180, 0, -179, 1))`,
    );
    const { rows } = await hotSpots(islands, { column: "v", k: 1 });
    expect(pluck(rows, "quadrant").sort()).toEqual(["HH", "HH", "LL", "LL", "LL"]);
  });

  test.each([
    ["SELECT 0.1 AS v, geometry FROM districts", "the same in every row"],
    ["SELECT people AS v, geometry FROM districts LIMIT 3", "at least 4 rows"],
    ["SELECT people + i AS v, geometry FROM districts, range(2) t(i)", "have the same shape"],
    [
      "SELECT people + i AS v, ST_Centroid(geometry) AS geometry FROM districts, range(2) t(i)",
      "have the same shape",
    ],
    [
      "SELECT people AS v, buffer_m(ST_Centroid(geometry), 9) AS geometry FROM districts",
      "None of",
    ],
    ["SELECT 'a' AS v, geometry FROM districts", "not a number"],
  ])("%s is refused", async (sql, words) => {
    const layer = handle(await table(thread, sql));
    expect((await thread.attempt("find_hot_spots", { layer, column: "v" })).detail).toContain(
      words,
    );
  });
});

describe.skipIf(lacks("spatial"))("apportioning", () => {
  test("shares are tobler's, and with what is left out they make the whole", async () => {
    const { rows, rest, text } = await apportion("districts", "zones", ["people"]);
    expectAlike(pluck(rows, "people"), PYSAL.people, 1e-6);
    const sum = (each) => each.reduce((total, { people }) => total + people, 0);
    expectAlike(sum(rows) + sum(rest), sum(pluck(PYSAL.districts.features, "properties")));
    expect(text).toContain("2 areas reach beyond districts");
    expect(text).not.toContain("overlap");
  });

  test("overlaps are left out once, margins go along, and unknown is not zero", async () => {
    await strips("tracts", [
      [0, 1, { n: 100, n_moe: 6 }],
      [1, 2, { n: 40, n_moe: 8 }],
      [2, 3, { n: null, n_moe: null }],
    ]);
    await strips("rings", [
      [0.5, 1.5, { n: 1 }],
      [1, 2],
      [1.5, 2.5],
      [7, 8],
    ]);
    const { rows, rest, text } = await apportion("tracts", "rings", ["n"]);
    expectAlike(rows, [
      { n: 70, n_moe: 5, covered_share: 1, n_original: 1 },
      { n: 40, n_moe: 8 },
      { n: null, n_moe: null },
      { n: null, covered_share: 0 },
    ]);
    expectAlike(rest, [
      { n: 50, share: 0.5 },
      { n: null, share: 0.5 },
    ]);
    for (const words of ["Areas of rings overlap", "unknown in 1 row", "1 row overlaps nothing"])
      expect(text).toContain(words);
    expect(text).not.toContain("fell outside");
  });

  test("by population, a count goes where the people are, or by area if there are none", async () => {
    await strips("wards", [
      [0, 1, { homes: 100 }],
      [1, 2, { homes: 8 }],
    ]);
    await strips("reach", [
      [0.025, 0.5],
      [0.5, 1.25],
    ]);
    const { rows, rest, text } = await apportion("wards", "reach", ["homes"], "population");
    expectAlike(
      [pluck(rows, "homes"), pluck(rest, "homes")],
      [
        [75, 2],
        [25, 6],
      ],
      1e-6,
    );
    for (const words of ["Population is modelled", "1 area has nobody", "as its people are"])
      expect(text).toContain(words);
  });

  test("whole areas add up with no doubt, unless one lies on another", async () => {
    await strips("region", [[0, 2]]);
    await strips("parts", [
      [0, 1, { n: 3 }],
      [1, 2, { n: 4 }],
    ]);
    const whole = await apportion("parts", "region", ["n"]);
    expect([whole.rows[0].n, whole.rest]).toEqual([7, []]);
    expect(whole.text).not.toContain("Doubts");
    await strips("nested", [
      [0, 1, { n: 3 }],
      [0, 2, { n: 7 }],
    ]);
    expect((await apportion("nested", "region", ["n"])).text).toContain("on others in nested");
  });

  test.each([
    ["MULTIPOLYGON", ""],
    ["GEOMETRYCOLLECTION", "POLYGON"],
  ])("where the parts of a %s overlap, that ground counts once", async (type, part) => {
    const from = await table(thread, "SELECT 100 AS n, ST_MakeEnvelope(0, -1, 5, 1) AS geometry");
    const parts = `${part}((0 -1, 2 -1, 2 1, 0 1, 0 -1)), ${part}((1 -2, 3 -2, 3 0, 1 0, 1 -2))`;
    const to = await table(thread, `SELECT '${type}(${parts})'::GEOMETRY AS geometry`);
    expectAlike((await apportion(from, to, "n")).rows, [{ n: 50 }]);
    const sql = `SELECT ST_Contains(buffer_m(geometry, 10), ST_Point(1.5, -0.5)) AS holds FROM ${to}`;
    expect(await select(thread, sql)).toEqual([{ holds: true }]);
  });

  test.each(["median_income", "pctPoor", "cases per 1000", "rate74", "lone_moe"])(
    "%s is not shared out",
    async (name) => {
      const from = handle(
        await table(thread, `SELECT people AS "${name}", geometry FROM districts`),
      );
      const refused = await thread.attempt("apportion", {
        from,
        to: "@state:zones",
        columns: [name],
      });
      expect(refused.error).toBe("not_a_count");
    },
  );
});

test.skipIf(lacks("spatial"))("a test and a sharing out replay to the same figures", async () => {
  const own = app.thread();
  await own.upload("districts.geojson", JSON.stringify(PYSAL.districts));
  await own.upload("zones.geojson", JSON.stringify(PYSAL.zones));
  await own.call("find_hot_spots", { layer: "@state:districts", column: "cases", per: "people" });
  await own.call("apportion", { from: "@state:districts", to: "@state:zones", columns: "people" });
  await expectSameReplay(app, own);
});

describe.skipIf(lacks("spatial", "shared"))("infant deaths in North Carolina", () => {
  let expected;
  let rates;
  beforeAll(async () => {
    expected = JSON.parse(readFileSync(sharedData("statistics/expected.json"), "utf8"));
    await thread.upload(sharedData("statistics/nc-sids.geojson"));
    rates = await table(
      thread,
      `SELECT *, 1000 * sids74 / births74 AS rate74, 1000 * sids79 / births79 AS rate79, sids74 AS count74,
         births74 / 1000 AS thousands FROM nc_sids`,
    );
  });

  test("each county's figures", async () => {
    const { rows, stored, clustering, text } = await hotSpots(rates, {
      column: "sids74",
      per: "thousands",
    });
    const limits = await select(
      thread,
      `SELECT [rate_low(sids74, thousands), rate_high(sids74, thousands)] AS poisson,
         [1000 * share_low(sids74, births74), 1000 * share_high(sids74, births74)] AS wilson FROM ${stored.hot_spots}`,
    );
    for (const [at, county] of expected.counties.entries()) {
      const { fips, rate, giZ, giP, giQ, localMoran, quadrant, smoothedRate } = county;
      expectAlike(rows[at], {
        fips,
        rate,
        gi_z: giZ,
        p: giP,
        q: giQ,
        local_i: localMoran,
        quadrant,
      });
      expectAlike(rows[at], { smoothed_rate: smoothedRate, neighbours: county.neighbours.length });
      expectAlike(limits[at], { poisson: county.poisson95, wilson: county.wilson95 });
    }
    const where = (isIn) => pluck(rows.filter(isIn), "fips");
    const { fdr, uncorrected } = expected.hotSpots;
    expect(where(({ spot }) => spot !== "none")).toEqual(fdr.hot);
    expect(where(({ p, gi_z }) => p <= 0.05 && gi_z < 0)).toEqual(uncorrected.cold);
    expect(text.match(/,"hot",\d/g)).toHaveLength(2);
    expect(clustering).toMatchObject({ hot: 2, cold: 0, spots_uncorrected: 12 });
    expect(clustering.neighbour_pairs).toBe(expected.neighbourPairs.queen);
    expect(Math.abs(clustering.p_permutation - expected.moran.rate74PermutationP)).toBeLessThan(
      5e-4,
    );
    const rook = await hotSpots(rates, { column: "rate74", neighbours: "rook" });
    expect(rook.clustering.neighbour_pairs).toBe(expected.neighbourPairs.rook);
  });

  test.each([
    ["rate74", { column: "rate74" }],
    ["rate74Binary", { column: "rate74", weights: "binary" }],
    ["rate79", { column: "rate79" }],
    ["count74", { column: "count74" }],
  ])("Moran's I of %s", async (name, parameters) => {
    const { I, zRandom, pRandom, zNormal, pNormal, ...rest } = expected.moran[name];
    expectAlike((await hotSpots(rates, parameters)).clustering, {
      morans_i: I,
      expected_i: rest.expected,
      z: zRandom,
      p: pRandom,
      z_normal: zNormal,
      p_normal: pNormal,
    });
  });

  test("counts in boxes", async () => {
    const boxes = expected.apportioned.map(({ id, bbox }) => feature(box(...bbox), { id }));
    await thread.upload("boxes.geojson", collection(boxes));
    const { rows, rest } = await apportion("nc_sids", "boxes", ["births74", "sids74"]);
    expectAlike(
      rows,
      expected.apportioned.map(({ bbox: _, ...counts }) => counts),
      5e-6,
    );
    expect(rest).toEqual([]);
  });
});
