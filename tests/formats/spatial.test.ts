import { describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import {
  box,
  collection,
  convertWithGdal,
  feature,
  point,
  refusedUpload,
  zip,
} from "../support/files.ts";
import { lacks, sharedData } from "../support/needs.ts";

const near = (...position) => position.map((degrees) => expect.closeTo(degrees, 4));

describe.skipIf(lacks("spatial"))("with the spatial extension", () => {
  const app = useApp();
  const firstShape = async (thread, name) => (await thread.value(name)).features[0].geometry;

  test("eastings and northings are reprojected once the CRS is given", async () => {
    const thread = app.thread();
    await thread.upload("a.csv", "n,easting,northing\na,500000,0\nb,,\n");
    const { name, notes } = await app.json(`${thread.path}/files/a/reread`, {
      json: { crs: "32633" },
    });
    expect((await firstShape(thread, name)).coordinates).toEqual(near(15, 0));
    expect(notes.join(" ")).toMatch(/Reprojected from EPSG:32633.*1 row \(2\)/);
    expect(await refusedUpload(app, "a.csv", "x,y\n1,2", { crs: "EPSG:1" })).toMatchObject({
      error: "unknown_crs",
    });
  });

  describe.skipIf(lacks("gdal"))("files that GDAL wrote", () => {
    const source = {
      "in.json": collection([feature(point(-73.9857, 40.7484), { café: "Besançon €" })]),
    };

    test("a Windows shapefile in feet, with capital endings, or without its .prj", async () => {
      const inFeet = ["a.shp", "in.json", "-t_srs", "EPSG:2263", "-lco", "ENCODING=CP1252"];
      const files = await convertWithGdal(source, inFeet);
      const zipped = (endings, rename = (name) => name) =>
        zip(Object.fromEntries(endings.map((it) => [rename(`a.${it}`), files[`a.${it}`]])));
      const thread = app.thread();

      const inFolder = (name) => `gis/${name.toUpperCase()}`;
      await thread.upload("a.zip", await zipped(["shp", "shx", "dbf", "prj"], inFolder));
      const [{ geometry, properties }] = (await thread.value("a")).features;
      expect(geometry.coordinates).toEqual(near(-73.9857, 40.7484));
      expect(properties).toEqual({ café: "Besançon €" });

      // The same bytes are other letters in the encoding that this one declares.
      files["a.cpg"] = Buffer.from("CP1251");
      const { kind, notes } = await thread.upload(
        "b.zip",
        await zipped(["shp", "shx", "dbf", "cpg"]),
      );
      expect([kind, notes.join()]).toEqual(["table", expect.stringContaining("set crs")]);
      expect(await thread.rows("b")).toMatchObject([{ cafй: "Besanзon Ђ" }]);
    });

    test("a shapefile's hole is a hole, though it is wound as a part is", async () => {
      const parts = [box(0, 0, 4, 4), box(1, 1, 3, 3)].map(({ coordinates }) => coordinates);
      const { "in.json": _, ...files } = await convertWithGdal(
        { "in.json": collection([feature({ type: "MultiPolygon", coordinates: parts })]) },
        ["a.shp", "in.json"],
      );
      const thread = app.thread();
      await thread.upload("a.zip", await zip(files));
      const shape = await firstShape(thread, "a");
      expect([shape.type, shape.coordinates.length]).toEqual(["Polygon", 2]);
    });

    test("every layer of a GeoPackage, and FlatGeobuf", async () => {
      const files = await convertWithGdal(
        {
          ...source,
          "zones.json": collection([feature(box(0, 0, 1, 1)), feature(box(1, 0, 2, 1))]),
          "t.csv": "a,b\n1,2\n",
        },
        ["a.gpkg", "in.json", "-nln", "shops", "-t_srs", "EPSG:3857"],
        ["a.gpkg", "zones.json", "-update", "-nln", "flood zones"],
        ["a.gpkg", "t.csv", "-update"],
        ["b.fgb", "zones.json"],
      );
      const thread = app.thread();
      const reply = await thread.upload("a.gpkg", files["a.gpkg"]);
      expect([reply, ...reply.others].map(({ name, kind, rows }) => [name, kind, rows])).toEqual([
        ["a", "layer", 1],
        ["a_flood_zones", "layer", 2],
        ["a_t", "table", 1],
      ]);
      expect((await firstShape(thread, "a")).coordinates).toEqual(near(-73.9857, 40.7484));
      expect(await thread.upload("b.fgb", files["b.fgb"])).toMatchObject({
        kind: "layer",
        rows: 2,
      });
      expect(await refusedUpload(app, "cut.gpkg", files["a.gpkg"].subarray(0, 5000))).toMatchObject(
        { status: 422 },
      );
    });
  });

  describe.skipIf(lacks("shared"))("real files give their known answers", () => {
    const extent =
      "[round(min(ST_XMin(geometry)), 3), round(min(ST_YMin(geometry)), 3), round(max(ST_XMax(geometry)), 3), round(max(ST_YMax(geometry)), 3)]";
    const having = (condition) => `count(*) FILTER (${condition})`;
    const ofType = (type) => having(`ST_GeometryType(geometry) = '${type}'`);
    test.each([
      [
        "airports.csv",
        [3376],
        0,
        [extent, having("state = 'AK'"), having("state = 'NA'"), having("iata IN ('0E0', '0E8')")],
        [[-176.646, -14.331, 145.769, 71.285], 263, 12, 2],
      ],
      [
        "2011_february_us_airport_traffic.csv",
        [221],
        0,
        [extent, "sum(cnt)"],
        [[-124.246, 25.793, -70.309, 48.793], 441_727],
      ],
      [
        "earthquakes.json",
        [1707],
        0,
        [extent, "min(mag)", having("mag >= 4.5"), having("type = 'earthquake'")],
        [[-179.645, -65.862, 178.828, 83.042], -0.8, 85, 1679],
      ],
      [
        "antimeridian-split.json",
        [1],
        0,
        ["sum(ST_Area(ST_Transform(geometry, 'EPSG:4326', 'EPSG:4326')))", extent],
        [200, [-180, 40, 180, 50]],
      ],
      [
        "cerknicko-jezero.gpx",
        [7, 8, 296],
        1,
        ["sum(ST_NPoints(geometry))", having("geometry IS NULL")],
        [296, 1],
      ],
      ["countries.fgb", [179], 0, ["count(name)", "count(geometry)"], [179, 179]],
      [
        "datasets.xlsx",
        [32, 71, 1000],
        2,
        ["min(lat)", "max(long)", having("ST_X(geometry) < 0")],
        [-38.59, 188.13, 708],
      ],
      [
        "dutch_addresses_shape_28992.zip",
        [2481],
        0,
        [
          having("woonplaats = 'Otterlo'"),
          "round(min(ST_X(ST_Transform(geometry::GEOMETRY, 'OGC:CRS84', 'EPSG:28992'))), -1)",
        ],
        [1341, 174_420],
      ],
      ["geoparquet-1.0.0-example.parquet", [5], 0, ["max(pop_est)"], [328_239_523]],
      ["geoparquet-1.1.0-example.parquet", [5], 0, ["max(pop_est)"], [328_239_523]],
      ["kmlsamples.kml", [20], 0, ["POINT", "LINESTRING", "POLYGON"].map(ofType), [4, 6, 9]],
      ["points-puntas.kmz", [11], 0, [extent], [[-75.1, -54.8, -67.75, -45.4]]],
      [
        "world.gpkg",
        [177],
        0,
        [extent, having("continent = 'Africa'"), "max(pop)", having("pop IS NULL")],
        [[-180, -89.9, 180, 83.645], 51, 1_364_270_000, 10],
      ],
    ])("%s", async (file, rows, part, figures, expected) => {
      const thread = app.thread();
      const reply = await thread.upload(sharedData(`uploads/${file}`));
      const parts = [reply, ...reply.others];
      expect(parts.map((one) => one.rows)).toEqual(rows);
      const { stored } = await thread.call("query", {
        sql: `SELECT ${figures.map((sql, at) => `${sql} AS c${at}`)} FROM ${parts[part].name}`,
      });
      expect(Object.values((await thread.rows(stored.rows))[0])).toEqual(expected);
    });
  });
});
