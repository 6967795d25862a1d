import { afterAll, describe, expect, it } from "vitest";
import { useApp } from "../../../support/app.ts";
import { lacks } from "../../../support/needs.ts";
import {
  boxLayer,
  layerOf,
  makePopulation,
  ringOf,
  startRasterBucket,
} from "../../../support/rasters.ts";

const CELL = 1 / 1200;
/** Columns and rows from the south-west corner, as degrees. */
const cells = (...edges) => edges.map((edge, at) => (at % 2 ? 50 : 10) + edge * CELL);
/** Two people to a cell in the west, and nobody from column 150 on. */
const town = (each) =>
  makePopulation([10, 50, 10.25, 50.25], (x) => (x < 10 + 150 * CELL ? each : 0));

const bucket = await startRasterBucket({
  "ghs/2020/3.tif": town(2),
  "ghs/2030/3.tif": town(3),
  // As GHS-POP is: wider than the world, and not on whole degrees.
  "ghs/2020/30.tif": makePopulation([-180.25, -30, 181.75, 30], () => 1000, 3600),
});
afterAll(() => bucket.close());

describe.skipIf(lacks("spatial"))("count_population", () => {
  const app = useApp(bucket.env);
  async function counted(layer, options) {
    const thread = app.thread();
    await thread.upload("areas.geojson", layer);
    const call = await thread.call("count_population", { area: "@state:areas", ...options });
    const [total] = await thread.rows("population_total");
    return { thread, call, total, rows: await thread.rows("population") };
  }

  it("counts part cells by their share, bounds the edge, and reads only the tiles under the area", async () => {
    const { rows, total, call, thread } = await counted(
      boxLayer(["a", ...cells(10.5, 10.25, 20.5, 20)]),
    );
    expect(rows[0].population).toBeCloseTo(10 * 9.75 * 2, 4);
    expect(rows[0]).toMatchObject({
      name: "a",
      population_low: 9 * 9 * 2,
      population_high: 11 * 10 * 2,
    });
    expect(total.population).toBe(rows[0].population);
    expect(call.text).toMatch(/About 195 people.*GHS-POP for 2020.*162 to 220/s);
    const { origin } = (await thread.values()).at(-1);
    expect(origin.sources[1]).toMatchObject({ name: "GHS-POP", licence: "CC BY 4.0" });
    expect(origin.doubts.join()).toMatch(/modelled.*2020.*under 1 km²/);
    expect(bucket.requests).toHaveLength(2);
  });

  it("counts overlaps once, leaves out holes, and lists the cells, cut to the area", async () => {
    const holed = [
      ringOf(cells(100.5, 100.5, 200, 140.5)),
      ringOf(cells(110.25, 110.25, 120.25, 120.25)),
    ];
    const { rows, total, thread, call } = await counted(
      layerOf([
        ["holed", { type: "Polygon", coordinates: holed }],
        ["over", { type: "Polygon", coordinates: [ringOf(cells(140, 130.5, 145, 150.5))] }],
        ["spot", { type: "Point", coordinates: cells(5, 5) }],
      ]),
      { cells: true },
    );
    const inside = 49.5 * 40 - 100;
    expect(rows.map(({ population }) => population && Number(population.toFixed(3)))).toEqual([
      inside * 2,
      200,
      null,
    ]);
    expect(total.population).toBeCloseTo((inside + 50) * 2, 3);
    expect(call.text).toContain("The rows overlap");
    await thread.call("query", {
      sql: `SELECT sum(population) AS people, sum(area_m2(geometry)) AS ground,
        bool_and(ST_IsValid(geometry)) AS valid FROM ${call.stored.populated_cells}`,
    });
    const [sums] = await thread.rows((await thread.values()).at(-1).name);
    // A 3″ cell at 50.1° north, from the ellipsoid's radii there.
    expect(sums.ground / (inside + 50) / (59.62 * 92.69)).toBeCloseTo(1, 3);
    expect(sums).toMatchObject({
      people: expect.closeTo(total.population, 6),
      valid: true,
    });
    const drawn = (await thread.map()).intent["plumbline:layers"].at(-1);
    expect([drawn.id, drawn.style.color.field]).toEqual([
      call.stored.populated_cells,
      "population",
    ]);
  });

  it.each([
    ["side by side", [10, 0, 20, 10], 400],
    ["one within the other", [2, 2, 4, 4], 200],
    ["the same twice", [0, 0, 10, 10], 200],
    ["sharing three sides", [0, 0, 10, 5], 200],
  ])("totals two areas %s", async (_name, other, people) => {
    const { total } = await counted(
      boxLayer(["a", ...cells(0, 0, 10, 10)], ["b", ...cells(...other)]),
    );
    expect(total.population).toBeCloseTo(people, 3);
  });

  it("calls a later year a projection", async () => {
    const { total, call } = await counted(boxLayer(["a", ...cells(0, 0, 100, 100)]), {
      year: 2030,
    });
    expect(total.population).toBeCloseTo(30_000, 3);
    expect(call.text).toContain("projected, not counted");
  });

  it("reads a vast area from the coarser file, and the ground at 180° once", async () => {
    const { rows, call } = await counted(
      boxLayer(["west", 170, 0, 180, 10], ["east", -180, 0, -170, 10]),
    );
    expect(rows.map(({ population }) => population)).toEqual([100_000, 100_000]);
    expect(call.text).toContain("30″");
  });

  it("mends shapes that cross themselves, keeps a column of the same name, and counts nobody in no rows", async () => {
    const thread = app.thread();
    const wkt = (...edges) => edges.map((edge) => cells(...edge).join(" ")).join();
    const bowTie = `POLYGON((${wkt([0, 0], [10, 10], [10, 0], [0, 10], [0, 0])}))`;
    const square = `((${wkt([0, 0], [10, 0], [10, 10], [0, 10], [0, 0])}))`;
    const from = `FROM (VALUES ('${bowTie}'), ('MULTIPOLYGON(${square}, ${square})')) AS shapes(wkt)`;
    const countOf = async (where) => {
      const { stored } = await thread.call("query", {
        sql: `SELECT 7 AS Population, wkt::GEOMETRY AS geometry ${from} ${where}`,
      });
      await thread.call("count_population", {
        area: `@state:${Object.values(stored)[0]}`,
        cells: true,
      });
      return [
        await thread.rows("population"),
        (await thread.rows("population_total"))[0].population,
      ];
    };
    expect(await countOf("")).toMatchObject([
      [100, 200].map((people) => ({
        Population_original: 7,
        population: expect.closeTo(people, 3),
      })),
      expect.closeTo(200, 3),
    ]);
    expect(await countOf("WHERE false")).toEqual([[], 0]);
  });

  it("counts nobody in what is left of nothing, and leaves a row with no shape unknown", async () => {
    const thread = app.thread();
    const sql =
      "SELECT unnest(['POLYGON EMPTY', 'GEOMETRYCOLLECTION EMPTY', NULL])::GEOMETRY AS geometry";
    await thread.call("query", { sql });
    await thread.call("count_population", { area: "@state:rows", cells: true });
    expect((await thread.rows("population")).map((row) => row.population)).toEqual([0, 0, null]);
    expect(await thread.rows("population_total")).toMatchObject([{ population: 0, area_km2: 0 }]);
  });

  it("refuses points, and says so when the file is not there", async () => {
    const thread = app.thread();
    await thread.upload("spots.csv", "lon,lat\n10.1,50.1");
    await thread.upload("areas.geojson", boxLayer(["a", ...cells(0, 0, 9, 9)]));
    expect((await thread.attempt("count_population", { area: "@state:spots" })).error).toBe(
      "invalid_area",
    );
    const missing = await thread.attempt("count_population", { area: "@state:areas", year: 1975 });
    expect(missing.error).toBe("source_missing");
  });
});
