import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { lacks, sharedData } from "../support/needs.ts";
import { boxLayer, layerOf } from "../support/rasters.ts";

const file = (name) => sharedData(`rasters/${name}`);
const WORLD_COVER = "ESA_WorldCover_10m_2021_v200_N00E006_Map.tif";

/** To the digits that the answers are given in, or three parts in a million, as they take the Earth for a sphere. */
function expectNear(actual, wanted, tolerance = Math.max(6e-4, Math.abs(wanted) * 3e-6)) {
  if (wanted === null) expect(actual).toBeNull();
  else expect(Math.abs(actual - wanted), `${actual} for ${wanted}`).toBeLessThanOrEqual(tolerance);
}

const pointLayer = (points) =>
  layerOf(points.map(({ id, at }) => [id, { type: "Point", coordinates: at }]));

describe.skipIf(lacks("shared", "spatial"))(
  "real rasters, against exactextract and rasterio",
  () => {
    const app = useApp(() => ({
      POPULATION_URL: file("made_count_3ss_bigtiff.tif"),
      LAND_COVER_URL: file(WORLD_COVER),
    }));
    let expected;
    let areas;
    let thread;
    beforeAll(async () => {
      expected = JSON.parse(readFileSync(file("expected.json")));
      areas = [...expected.municipalities, ...expected.circles];
      const features = ["concelhos", "circles"].flatMap(
        (name) => JSON.parse(readFileSync(file(`${name}.geojson`))).features,
      );
      thread = app.thread();
      await thread.upload(
        "areas.geojson",
        layerOf(features.map(({ geometry }, at) => [areas[at].name ?? areas[at].id, geometry])),
      );
      await thread.upload("spots.geojson", pointLayer(expected.points));
    });

    const uploads = new Map();
    async function measure(layer, raster, options) {
      if (raster.endsWith(".tif") && !uploads.has(raster))
        uploads.set(raster, `@state:${(await thread.upload(file(raster))).name}`);
      await thread.call("measure_raster", {
        layer: `@state:${layer}`,
        raster: uploads.get(raster) ?? raster,
        ...options,
      });
      return thread.rows("measured");
    }

    it("counts people, and their cells add up to the total", async () => {
      await thread.call("count_population", { area: "@state:areas" });
      for (const [at, row] of (await thread.rows("population")).entries()) {
        expectNear(row.population, areas[at].population);
        expect([
          row.population_low <= row.population,
          row.population <= row.population_high,
        ]).toEqual([true, true]);
      }
      await thread.upload(file("concelhos.gpkg"));
      await thread.call("count_population", { area: "@state:concelhos", cells: true });
      const [total] = await thread.rows("population_total");
      expectNear(total.population, expected.municipalitiesPopulation);
      expectNear(
        total.area_km2,
        expected.municipalities.reduce((sum, { areaKm2 }) => sum + areaKm2, 0),
        0.01,
      );
      const { stored } = await thread.call("query", {
        sql: "SELECT sum(population) AS people, min(area_m2(geometry)) AS least FROM populated_cells_1",
      });
      const [cells] = await thread.rows(Object.values(stored)[0]);
      expectNear(cells.people, total.population);
      expect(cells.least).toBeGreaterThan(0);
    });

    it.each([
      ["gpw_v411_2020_count_2020.tif", "counts", "population"],
      ["made_count_mollweide.tif", "counts", "populationMollweide", 2e-5],
      // The answers take the Earth for a sphere.
      ["gpw_v411_2020_density_2020.tif", "per_km2", "populationFromDensity", 3e-3],
    ])("sums %s", async (raster, holds, field, share = 1e-6) => {
      for (const [at, { sum }] of (await measure("areas", raster, { holds })).entries()) {
        const wanted = areas[at][field];
        expectNear(sum, wanted || null, 6e-4 + wanted * share);
      }
    });

    it.each(["eu_dem_v11.tif", "made_dem_scaled.tif", "made_dem_point.tif"])(
      "finds heights in %s",
      async (raster) => {
        const isSeaZero = raster === "made_dem_point.tif";
        for (const [at, row] of (await measure("areas", raster)).entries()) {
          const { meanByArea, meanSeaAsZero, min, max } = areas[at].elevation;
          // That answer weights every cell alike.
          if (isSeaZero) expectNear(row.mean, meanSeaAsZero, 0.06);
          else
            for (const [name, wanted] of Object.entries({ mean: meanByArea, min, max }))
              expectNear(row[name], wanted);
        }
        const values = (await measure("spots", raster)).map(({ value }) => value);
        expect(values).toEqual(
          expected.points.map(({ id, elevation }) =>
            isSeaZero && id === "open-sea" ? 0 : elevation,
          ),
        );
      },
    );

    it.each([
      ["gpw_v411_2020_count_2020.tif", "population"],
      ["gpw_v411_2020_density_2020.tif", "density"],
      ["clc2018_v2020_20u1.tif", "landCover"],
    ])("reads %s at points", async (raster, field) => {
      for (const [at, { value }] of (await measure("spots", raster)).entries())
        expectNear(value, expected.points[at][field]);
    });

    it("takes CORINE for classes, as its file says", async () => {
      for (const [at, row] of (await measure("areas", "clc2018_v2020_20u1.tif")).entries()) {
        expect([row.majority, row.mean]).toEqual([areas[at].landCoverMajority, undefined]);
        // The answers weight every cell alike.
        for (const [value, share] of Object.entries(areas[at].landCoverShares))
          expectNear(row[`share_${value}`], share, 2e-4);
      }
    });

    it("reads windows of a whole WorldCover tile, and an overview for all of it", async () => {
      const { points, boxes } = expected.worldCover;
      await thread.upload("islands.geojson", pointLayer(points));
      const found = await measure("islands", "land_cover");
      expect(found.map(({ value }) => value)).toEqual(points.map((point) => point.class));
      expect(found[0].class).toBe("Built-up");
      expect((await thread.values()).at(-1).origin.sources.at(-1).licence).toContain("CC-BY 4.0");

      await thread.upload("boxes.geojson", boxLayer(...boxes.map(({ id, bbox }) => [id, ...bbox])));
      for (const [at, row] of (await measure("boxes", "land_cover")).entries()) {
        const shares = Object.entries(row).flatMap(([name, share]) =>
          name.startsWith("share_") && share ? share : [],
        );
        expect(shares).toEqual(
          Object.values(boxes[at].shares).map((share) => expect.closeTo(share, 4)),
        );
      }

      await thread.upload("whole.geojson", boxLayer(["tile", 6, 0, 9, 3]));
      await measure("whole", "land_cover");
      expect((await thread.values()).at(-1).origin.doubts.join()).toContain("blunts extremes");
    });
  },
);
