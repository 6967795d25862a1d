import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import {
  AEROSOL,
  binAt,
  binsOf,
  FIRES,
  GOES,
  SEA_TEMPERATURE,
  startFakeGibs,
} from "../support/fake-gibs.ts";

let gibs;
beforeAll(async () => {
  gibs = await startFakeGibs();
});
const app = useApp(() => gibs.env);
afterEach(() => {
  gibs.intercept = () => undefined;
});
afterAll(() => gibs.close());

describe("NASA's layers over HTTP", () => {
  const series = (id, area, start, end = start) =>
    app.request(`/gibs/layers/${id}/series?${new URLSearchParams({ area, start, end })}`);
  const rowsOf = async (...query) => (await (await series(...query)).json()).rows;
  const middle = ({ low, high }) => (low + high) / 2;
  const sine = (degrees) => Math.sin((degrees * Math.PI) / 180);

  it("are found and described, with vector layers drawn by the map service", async () => {
    expect((await app.json("/gibs/layers?q=smoke")).layers[0]).toMatchObject({
      id: AEROSOL,
      time: { start: "2002-07-04", period: "P1D" },
    });
    const layer = await app.json(`/gibs/layers/${AEROSOL}`);
    expect(layer.tiles).toBe(
      `${gibs.url}/wmts/epsg3857/best/${AEROSOL}/default/{time}/GoogleMapsCompatible_Level6/{z}/{y}/{x}.png`,
    );
    expect(layer.colormaps[0].bins).toHaveLength(binsOf(AEROSOL).length);
    expect((await app.json(`/gibs/layers/${FIRES}`)).tiles).toMatch(
      /\/wms\/epsg4326\/.*EPSG%3A3857.*TIME={time}/,
    );
    expect((await app.request("/gibs/layers/Smoke")).status).toBe(404);
  });

  it("give a mean weighted by true area, and its precision", async () => {
    const bands = [0, 10, 20, 30, 40, 50, 60];
    const weighted = bands.map(
      (south) =>
        middle(binAt(SEA_TEMPERATURE, south + 5, "2020-09-09")) * (sine(south + 10) - sine(south)),
    );
    const [row] = await rowsOf(SEA_TEMPERATURE, "-30,0,-20,70", "2020-09-09");
    expect(row.mean).toBeCloseTo(weighted.reduce((sum, part) => sum + part) / sine(70), 1);
    expect(row).toMatchObject({ precision: 0.075, coverage: 1 });
  });

  it("count pixels without a value as missing, not as zero", async () => {
    const [row] = await rowsOf(SEA_TEMPERATURE, "0,-70,10,-52", "2020-09-09");
    expect(row.mean).toBeCloseTo(middle(binAt(SEA_TEMPERATURE, -55, "2020-09-09")), 3);
    expect(row.coverage).toBeCloseTo((sine(60) - sine(52)) / (sine(70) - sine(52)), 2);
    expect(await rowsOf(SEA_TEMPERATURE, "0,-80,10,-70", "2020-09-09")).toMatchObject([
      { mean: null, coverage: 0 },
    ]);
  });

  it.each(["175,11,-175,19", "175,11,185,19", "-400,11,400,19", "20,15,20,15"])(
    "read the area %s",
    async (area) => {
      const before = gibs.requests.length;
      const [row] = await rowsOf(AEROSOL, area, "2020-09-09");
      expect(row.coverage).toBe(1);
      expect(row.mean).toBeCloseTo(middle(binAt(AEROSOL, 15, "2020-09-09")), 3);
      expect(gibs.requests.length - before).toBeLessThanOrEqual(9);
    },
  );

  it("say when a range begins in a gap, or is too long to read whole", async () => {
    const { notes } = await (await series(AEROSOL, "1,1,2,2", "2020-09-12", "2020-09-14")).json();
    expect(notes).toEqual([
      "The layer has no image for 2020-09-12; the series begins on 2020-09-14.",
    ]);
    const long = await (await series(AEROSOL, "1,1,1,1", "2010-01-01", "2010-12-31")).json();
    expect([long.rows.length, long.rows.at(-1).time]).toEqual([120, "2010-12-31"]);
    expect(long.notes).toEqual([expect.stringContaining("365 dates")]);
  });

  it("tell a missing file from a failing service", async () => {
    const failing = (status) => (url) =>
      url.pathname.includes("2019-01-02") ? new Response("", { status }) : undefined;
    gibs.intercept = failing(403);
    expect((await series(AEROSOL, "1,1,2,2", "2019-01-01", "2019-01-02")).status).toBe(502);
    gibs.intercept = failing(400);
    expect(
      await (await series(AEROSOL, "1,1,2,2", "2019-01-01", "2019-01-02")).json(),
    ).toMatchObject({
      rows: [{ coverage: 1 }, { mean: null }],
      notes: [expect.stringMatching(/did not serve.*2019-01-02/)],
    });
  });

  it.each([
    [GOES, "1,1,2,2", "2024-03-05", "not_measurable"],
    [AEROSOL, "1,1,2,2", "1990-01-01", "no_data"],
    [AEROSOL, "1,87,2,89", "2020-01-01", "invalid_bbox"],
    [AEROSOL, "1,1,2", "2020-01-01", "invalid_request"],
    [AEROSOL, "1,1,2,2", "last week", "invalid_request"],
  ])("refuse a series of %s over %s on %s", async (id, area, date, error) => {
    expect(await (await series(id, area, date)).json()).toMatchObject({ error });
  });
});
