import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { lacks } from "../support/needs.ts";
import { layerOf, makeRaster, ringOf } from "../support/rasters.ts";

describe.skipIf(lacks("gdal", "spatial"))("a raster as GDAL saves it", () => {
  const app = useApp();
  const folder = mkdtempSync(join(tmpdir(), "plumbline-rasters-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  /** 300 cells of about 20 m each way from a corner. No two neighbours are alike, and the east has no data. */
  async function measured([west, south], command) {
    const [source, target] = [join(folder, "source.tif"), join(folder, "target.tif")];
    const valueAt = (x, y) => {
      const [column, row] = [x - west, y - south].map((degrees) => Math.floor(degrees * 5000));
      return column >= 240 ? Number.NaN : 1 + ((column * 7 + row * 13) % 100);
    };
    writeFileSync(
      source,
      makeRaster({ box: [west, south, west + 0.06, south + 0.06], seconds: 0.72 }, valueAt),
    );
    rmSync(target, { force: true });
    const [program, ...options] = command
      .match(/'[^']+'|\S+/g)
      .map((word) => word.replaceAll("'", ""));
    execFileSync(program, ["-q", ...options, source, target], {
      env: { ...process.env, GDAL_PAM_ENABLED: "NO" },
    });

    const spots = [1, 2, 3, 4, 5, 6].map((step) => [west + 0.00713 * step, south + 0.00871 * step]);
    const input = spots.map((spot) => spot.join(" ")).join("\n");
    const stored = execFileSync("gdallocationinfo", ["-valonly", "-b", "1", "-wgs84", target], {
      input,
    });
    const thread = app.thread();
    await thread.upload("saved.tif", readFileSync(target));
    const area = {
      type: "Polygon",
      coordinates: [ringOf([west + 0.036, south + 0.01, west + 0.084, south + 0.05])],
    };
    await thread.upload(
      "shapes.geojson",
      layerOf([
        ["area", area],
        ...spots.map((coordinates) => ["spot", { type: "Point", coordinates }]),
      ]),
    );
    await thread.call("measure_raster", { layer: "@state:shapes", raster: "@state:saved" });
    const [whole, ...points] = await thread.rows("measured");

    expect(points.map(({ value }) => value)).toEqual(String(stored).trim().split("\n").map(Number));
    expect(whole).toMatchObject({
      min: 1,
      max: 100,
      mean: expect.closeTo(50.5, 0),
      coverage: expect.closeTo(0.25, 2),
    });
    expect((await thread.values())[0].image.corners[3]).toEqual([
      expect.closeTo(west, 1),
      expect.closeTo(south, 1),
    ]);
  }

  it.each([
    "gdal_translate -co COMPRESS=DEFLATE -co PREDICTOR=3 -ot Float64",
    "gdal_translate -co COMPRESS=ZSTD -co PREDICTOR=2 -ot Float64 -co TILED=YES -co BIGTIFF=YES",
    "gdal_translate -co ENDIANNESS=BIG -co BLOCKYSIZE=1",
    "gdalwarp -ot Int16 -dstnodata -1 -co ENDIANNESS=BIG -co COMPRESS=LZW -co PREDICTOR=2",
    "gdalwarp -ot Byte -dstnodata 0 -co NBITS=7 -co COMPRESS=PACKBITS",
    "gdalwarp -ot Int64 -dstnodata -1 -co SPARSE_OK=YES -co TILED=YES -co BLOCKXSIZE=16",
    "gdalwarp -ot UInt16 -dstalpha -dstnodata None",
    "gdal_translate -ot Byte -a_nodata none -mask mask,1 --config GDAL_TIFF_INTERNAL_MASK YES",
  ])("is read: %s", (command) => measured([10, 50], command));

  it.each([
    ["the British grid, on its own datum", [-1.5, 53], "EPSG:27700"],
    ["the Swiss grid", [7.4, 46.9], "EPSG:2056"],
    ["state plane feet", [-74, 40.7], "EPSG:2263"],
    ["UTM", [151.2, -33.9], "EPSG:32756"],
    ["degrees on the Tokyo datum", [139.7, 35.6], "EPSG:4301"],
    [
      "Albers with no code",
      [-105, 40],
      "'+proj=aea +lat_0=23 +lon_0=-97 +lat_1=29.5 +lat_2=45.5 +datum=NAD83'",
    ],
    [
      "Lambert in feet with no code",
      [-105, 40],
      "'+proj=lcc +lat_0=39 +lon_0=-105 +lat_1=40 +lat_2=41 +x_0=9000 +datum=WGS84 +units=us-ft'",
    ],
    [
      "polar stereographic with no code",
      [-40, 72],
      "'+proj=stere +lat_0=90 +lat_ts=71 +lon_0=-39 +datum=WGS84'",
    ],
    ["MODIS's sinusoidal", [20, 10], "'+proj=sinu +R=6371007.181'"],
    ["SoilGrids' homolosine", [20, 10], "ESRI:54052"],
  ])("is measured in %s", (_name, corner, crs) => measured(corner, `gdalwarp -t_srs ${crs}`));
});
