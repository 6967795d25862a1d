import { afterAll, describe, expect, it } from "vitest";
import { useApp } from "../../../support/app.ts";
import { makeCog } from "../../../support/cog-fixtures.ts";
import { exported, pictureOf } from "../../../support/imagery.ts";
import { lacks } from "../../../support/needs.ts";
import {
  boxLayer,
  layerOf,
  makeRaster,
  ringOf,
  startRasterBucket,
} from "../../../support/rasters.ts";
import { expectSameReplay } from "../../../support/replay.ts";

const HALF = 1 / 240;
/** As Copernicus's are, with cells centred on whole degrees. It rises 1,200 m to a degree east. */
const heights = (west, south) =>
  makeRaster(
    { box: [west - HALF, south + HALF, west + 1 - HALF, south + 1 + HALF], seconds: 30 },
    (x) => Math.round((x + 1) * 1200),
  );
const tile = (metres, square) =>
  `dem/${metres}/Copernicus_DSM_COG_${metres / 3}_${square}_00_DEM.tif`;
/** Trees south of 61.5°, and water north of it. */
const cover = makeRaster({ box: [-3, 60, 0, 63], seconds: 180, type: Uint8Array }, (_x, y) =>
  y < 61.5 ? 10 : 80,
);
const fours = makeRaster({ box: [0, 0, 1, 1], seconds: 360 }, (x) =>
  x < 0.8 ? 4 : x < 0.9 ? -9999 : Number.NaN,
);

const bucket = await startRasterBucket({
  [tile(30, "N50_00_W001")]: heights(-1, 50),
  [tile(90, "N50_00_E000")]: heights(0, 50),
  "cover/N60W003.tif": cover,
  "own/fours.tif": fours,
  "own/whole.tif": () => new Response(fours),
  "own/page.tif": () => new Response("<html>Sign in</html>"),
  "own/locked.tif": () => new Response(null, { status: 403 }),
});
afterAll(() => bucket.close());

const point = (name, ...coordinates) => [name, { type: "Point", coordinates }];
const near = (value, digits = 4) => expect.closeTo(value, digits);

describe.skipIf(lacks("spatial"))("measure_raster", () => {
  const app = useApp({ ...bucket.env, ALLOWED_DATA_HOSTS: new URL(bucket.url).host });
  async function measured(layer, raster, options) {
    const thread = app.thread();
    await thread.upload("shapes.geojson", layer);
    if (Array.isArray(raster)) raster = `@state:${(await thread.upload(...raster)).name}`;
    const call = await thread.attempt("measure_raster", {
      layer: "@state:shapes",
      raster,
      ...options,
    });
    return { thread, call, rows: call.error ? undefined : await thread.rows("measured") };
  }

  it("finds heights across files, in the neighbour that holds a file's last half cell, and none at sea", async () => {
    const { rows, call, thread } = await measured(
      layerOf([
        point("inland", -0.5, 50.5),
        point("edge", -0.001, 50.5),
        point("sea", 5, 50.5),
        ["astride", { type: "Polygon", coordinates: [ringOf([-0.25, 50.25, 0.25, 50.5])] }],
        [
          "half at sea",
          { type: "Polygon", coordinates: [ringOf([0.5 - HALF, 50.25, 1.5 - HALF, 50.5])] },
        ],
      ]),
      "Elevation",
    );
    expect(rows).toMatchObject([
      { value: 600 },
      { value: 1200 },
      { value: null, mean: null, coverage: 0 },
      { value: null, mean: near(1200), min: 900, max: 1500, coverage: 1 },
      { mean: near(2095), coverage: 0.5 },
    ]);
    expect(call.text).toMatch(/no data for 1 row of 5.*only a part of 1 row.*90 m/s);
    expect((await thread.values()).at(-1).origin.sources[1].credit).toContain("© DLR");
    // 30″ is 927 m northward, and 591 m eastward at 50.4° N.
    expect((await thread.value("raster_summary")).cell_m).toEqual(near(Math.sqrt(927 * 591), -1));
  });

  it("weights a line by its metres, gives its profile, draws the ground, and replays", async () => {
    const coordinates = [
      [-0.75, 50.5],
      [-0.25, 50.5],
      [-0.25, 50.9],
    ];
    const { rows, thread, call } = await measured(
      layerOf([["walk", { type: "LineString", coordinates }]]),
      "elevation",
      { show: true },
    );
    // Half a degree along 50.5° north, then 0.4° up the meridian.
    const [east, north] = [35_472, 44_497];
    expect(rows).toMatchObject([
      {
        mean: near((600 * east + 900 * north) / (east + north), 1),
        min: 300,
        max: 900,
        coverage: 1,
      },
    ]);
    const profile = await thread.rows("profile");
    expect([profile.length, profile[0], profile.at(-1)]).toMatchObject([
      201,
      { line: 1, distance_m: 0, value: 300 },
      { distance_m: near(east + north, -1), value: 900 },
    ]);
    const { image } = (await thread.values()).find(({ name }) => name === call.stored.raster_map);
    expect(image.legend.title).toBe("Elevation (m)");
    expect(
      (await exported(app, thread, call.stored.raster_map, "tiff")).subarray(0, 2).toString(),
    ).toBe("II");
    await expectSameReplay(app, thread);
  });

  it("names classes, weights them by true area, and draws them as the legend says", async () => {
    const { rows, thread, call } = await measured(
      layerOf([
        point("wood", -1, 61),
        ["all", { type: "Polygon", coordinates: [ringOf([-2, 60, -1, 63])] }],
      ]),
      "land_cover",
      { show: true },
    );
    const [low, middle, high] = [60, 61.5, 63].map((degrees) =>
      Math.sin((degrees * Math.PI) / 180),
    );
    expect(rows).toMatchObject([
      { value: 10, class: "Tree cover" },
      {
        majority_class: "Tree cover",
        share_tree_cover: near((middle - low) / (high - low), 3),
        coverage: 1,
      },
    ]);
    expect(rows[1]).not.toHaveProperty("mean");
    const { classes } = (await thread.values()).find(({ image }) => image).image.legend;
    const picture = await pictureOf(thread, call.stored.raster_map);
    const drawn = [61, 62].map(
      (y) => `#${Buffer.from(picture.at([-1.5, y]).slice(0, 3)).toString("hex")}`,
    );
    expect(classes).toEqual([
      { label: "Tree cover", color: drawn[0] },
      { label: "Permanent water bodies", color: drawn[1] },
    ]);
    expect(drawn[0]).not.toBe(drawn[1]);
  });

  const box = boxLayer(["box", 0.05, 0, 1, 0.2]);
  it.each(["fours", "whole"])(
    "reads a link, by ranges or whole, and takes no data for none: %s",
    async (name) => {
      const { rows, call } = await measured(box, `${bucket.url}/own/${name}.tif?token=hunter2`);
      expect(rows).toMatchObject([
        { mean: 4, min: 4, sum: near(4 * 7.5 * 2), coverage: near(7.5 / 9.5, 3) },
      ]);
      expect(call.text).toMatch(/-9999.*no data.*does not say what it holds/s);
      expect(call.text).not.toContain("hunter2");
    },
  );

  it("takes no mark of no data for a class, and never averages land cover", async () => {
    const { rows, call } = await measured(box, ["soils.tif", fours], { holds: "classes" });
    expect(rows).toMatchObject([{ share_4: 1, coverage: near(7.5 / 9.5, 3) }]);
    expect(call.text).toMatch(/-9999.*no data/);
    const wood = await measured(boxLayer(["wood", -2, 60, -1, 61]), "land_cover", {
      holds: "levels",
    });
    expect(wood.rows).toMatchObject([{ share_tree_cover: 1 }]);
  });

  it("sums a density only once its unit is given", async () => {
    const file = ["people_density.tif", fours];
    expect((await measured(box, file)).rows).toMatchObject([{ mean: 4, sum: null }]);
    const km2 = 0.75 * 111.319 * 0.2 * 110.574;
    expect((await measured(box, file, { holds: "per_km2" })).rows[0].sum / km2).toBeCloseTo(4, 3);
  });

  it("finds a grid that runs from 0° to 360°", async () => {
    const world = makeRaster({ box: [0, -10, 360, 10], seconds: 3600 }, (x) => x);
    const { rows } = await measured(boxLayer(["astride", -2, 0, 1, 1]), ["world.tif", world]);
    expect(rows).toMatchObject([{ sum: 358.5 + 359.5 + 0.5, coverage: 1 }]);
  });

  it("asks which band of several", async () => {
    const photo = [
      "photo.tif",
      makeCog({ epsg: 32631, box: [500_000, 0, 500_100, 100], metres: 10 }, () => [1, 2, 3, 4]),
    ];
    const spot = layerOf([point("spot", 3.0004, 0.0004)]);
    expect((await measured(spot, photo)).call.text).toContain("4 bands");
    expect((await measured(spot, photo, { band: 3 })).rows).toMatchObject([{ value: 3 }]);
  });

  it.each([
    ["population", {}, /count_population/],
    ["/data/heights.tif", {}, /is not a raster/],
    [`${bucket.url}/own/gone.tif`, {}, /gone.tif is not there/],
    [`${bucket.url}/own/page.tif`, {}, /cannot be read as a GeoTIFF/],
    [`${bucket.url}/own/locked.tif`, {}, /answered 403/],
    [`${bucket.url}/own/fours.tif`, { band: 2 }, /no band 2/],
    // The same server, by a name that the operator did not list.
    [`${bucket.url.replace("127.0.0.1", "localhost")}/own/fours.tif`, {}, /ALLOWED_DATA_HOSTS/],
  ])("refuses %s", async (raster, options, reason) => {
    expect((await measured(box, raster, options)).call.text).toMatch(reason);
  });

  it("refuses too much ground before it reads any", async () => {
    const before = bucket.requests.length;
    const { call } = await measured(boxLayer(["half the world", -90, -60, 90, 60]), "elevation");
    expect([call.error, bucket.requests.length]).toEqual(["too_large", before]);
  });
});
