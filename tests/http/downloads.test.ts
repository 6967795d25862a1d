import { readFile } from "node:fs/promises";
import { parse } from "csv-parse/sync";
import { parquetMetadata } from "hyparquet";
import sharp from "sharp";
import { beforeAll, describe, expect, test } from "vitest";
import { withScratch } from "../../src/base/scratch.ts";
import { writeGeoPackage } from "../../src/formats/geopackage/write.ts";
import { exportTable } from "../../src/formats/writing/table.ts";
import { useApp } from "../support/app.ts";
import { box, collection, exported, feature, NO_SPATIAL, readWithGdal } from "../support/files.ts";
import { lacks } from "../support/needs.ts";

const app = useApp(NO_SPATIAL);
const ROWS = 5000;
let thread;

beforeAll(async () => {
  thread = app.thread();
  const lines = Array.from(
    { length: ROWS },
    (_, n) =>
      `${n},00${n},"Café ""${n}"", <&>",2024-01-31,${n + 0.25},${n % 2 === 0},${n ? `POINT (${n / 100} -1.5)` : ""}`,
  );
  await thread.upload("shops.csv", `fid,zip,name,day,sales,open,shape\n${lines.join("\n")}`);
});

const LAST = {
  fid: 4999,
  zip: "004999",
  name: 'Café "4999", <&>',
  day: "2024-01-31",
  sales: 4999.25,
  open: false,
};

describe.skipIf(lacks("gdal"))("GDAL reads every row of", () => {
  test.each(["geojson", "gpkg"])("%s, with its types and CRS", async (format) => {
    const { summary, warnings, features } = await readWithGdal(
      `a.${format}`,
      await exported(app, thread, "shops", format),
    );
    expect(warnings).toBe("");
    expect(summary).toContain('ID["EPSG",4326]');
    expect(features).toHaveLength(ROWS);
    expect(features[0].geometry).toBeNull();
    expect(features.at(-1)).toMatchObject({
      properties: LAST,
      geometry: { coordinates: [49.99, -1.5] },
    });
  });

  test.each(["csv", "tsv"])("%s, and finds its shapes", async (format) => {
    const { features } = await readWithGdal(
      `a.${format}`,
      await exported(app, thread, "shops", format),
    );
    expect(features).toHaveLength(ROWS);
    expect(features.at(-1)).toMatchObject({
      properties: { name: LAST.name, zip: LAST.zip },
      geometry: { coordinates: [49.99, -1.5] },
    });
  });

  test("xlsx, with real numbers and dates", async () => {
    const { features } = await readWithGdal("a.xlsx", await exported(app, thread, "shops", "xlsx"));
    expect(features).toHaveLength(ROWS);
    expect(features.at(-1).properties).toMatchObject({ ...LAST, longitude: 49.99, latitude: -1.5 });
  });

  test("a GeoPackage of several layers, one with a style", async () => {
    const { threads, engine, config } = app.services;
    const { values } = await threads.open("local", thread.id);
    const shops = await exportTable(values, await values.get("shops"), { limit: 2 });
    const layers = [
      { ...shops, qml: "<qgis/>" },
      { ...shops, name: "again" },
    ];
    const file = await withScratch(config.cacheDir, async (scratch) =>
      readFile(await writeGeoPackage(layers, { engine, scratch })),
    );
    const { summary } = await readWithGdal("a.gpkg", file);
    expect(summary.match(/(?<=Layer name: ).*/g)).toEqual(["shops", "again", "layer_styles"]);
  });

  test("a GeoPackage of mixed shapes, of a plain table, and of nothing", async () => {
    await thread.upload(
      "mixed.json",
      collection([feature(box(0, 0, 1, 1)), feature({ type: "Point", coordinates: [1, 2] })]),
    );
    const { stored } = await thread.call("query", {
      sql: "SELECT 9007199254740993 AS big, [1, 2] AS list, TIMESTAMP '2024-01-31 10:00:00' AS at, TIMESTAMPTZ '2024-01-31 10:00:00+02' AS instant, 'nan'::DOUBLE AS nan",
    });
    const read = async (name, query = "") =>
      readWithGdal("a.gpkg", await exported(app, thread, name, `gpkg${query}`));
    expect((await read("mixed")).features.map(({ geometry }) => geometry.type)).toEqual([
      "Polygon",
      "Point",
    ]);
    expect((await read(stored.rows)).features[0].properties).toMatchObject({
      list: [1, 2],
      at: "2024-01-31T10:00:00",
      instant: "2024-01-31T08:00:00Z",
      nan: null,
    });
    expect((await read("shops", "&limit=0")).features).toEqual([]);
  });
});

test.each(["geojson", "csv", "tsv", "xlsx", "parquet"])(
  "a page of %s can be uploaded again unchanged",
  async (format) => {
    const other = app.thread();
    await other.upload(
      `a.${format}`,
      await exported(app, thread, "shops", `${format}&offset=4998&limit=5`),
    );
    const { features } = await other.value("a");
    expect(features).toHaveLength(2);
    expect(features[1]).toMatchObject({
      properties: LAST,
      geometry: { coordinates: [49.99, -1.5] },
    });
  },
);

test("text that looks like a formula stays text", async () => {
  const cells = ["=1+1", "@SUM(A1)", "+A1", "-2*3", "+351 (21) 123-4567", "-12.5", "-", "a=b"];
  await thread.upload("risky.csv", `=name,n\n${cells.map((cell) => `${cell},-1`).join("\n")}`);
  const [heading, ...rows] = parse(await exported(app, thread, "risky", "csv"));
  expect(heading).toEqual(["'=name", "n"]);
  expect(rows).toEqual(
    ["'=1+1", "'@SUM(A1)", "'+A1", "'-2*3", "+351 (21) 123-4567", "-12.5", "-", "a=b"].map(
      (cell) => [cell, "-1"],
    ),
  );

  const other = app.thread();
  await other.upload("a.xlsx", await exported(app, thread, "risky", "xlsx"));
  expect((await other.rows("a")).map((row) => row["=name"])).toEqual(cells);
});

test("sources are credited wherever a format has a place", async () => {
  const { stored } = await thread.call("query", { sql: "FROM us_states WHERE postal = 'UT'" });
  const file = (format) => exported(app, thread, stored.rows, format);
  expect(JSON.parse(await file("geojson")).attribution).toContain("US Census Bureau");
  expect((await file("gpkg")).includes("US Census Bureau")).toBe(true);
  const metadata = parquetMetadata(new Uint8Array(await file("parquet")).buffer).key_value_metadata;
  expect(Object.fromEntries(metadata.map(({ key, value }) => [key, value]))).toMatchObject({
    attribution: expect.stringContaining("US Census Bureau"),
    geo: expect.stringContaining('"primary_column":"geometry"'),
  });
  const other = app.thread();
  const { others } = await other.upload("a.xlsx", await file("xlsx"));
  expect((await other.rows(others[0].name))[0].Sources).toContain("US Census Bureau");
});

test("a chart is a PNG with its bars drawn", async () => {
  const { stored } = await thread.call("chart", {
    sql: "SELECT open, count(*) AS shops FROM shops GROUP BY open",
    mark: "bar",
  });
  const picture = sharp(await exported(app, thread, stored.spec, "png"));
  expect((await picture.metadata()).width).toBeGreaterThan(1400);
  const { r, b } = (await picture.stats()).dominant;
  expect(b - r).toBeGreaterThan(50);
});

test("the download's name is safe in a header, in any script", async () => {
  const { name } = await thread.upload('東京"; x=.csv', "a,b\n1,2");
  const { headers } = await app.request(
    `${thread.path}/state/${encodeURIComponent(name)}?format=csv&limit=0`,
  );
  expect(headers.get("content-disposition")).toContain("filename*=UTF-8''%E6%9D%B1%E4%BA%AC");
  expect(headers.get("content-type")).toBe("text/csv; charset=utf-8");
});

test("a format that does not fit is refused with those that do", async () => {
  const response = await app.request(`${thread.path}/state/shops?format=png`);
  expect(response.status).toBe(422);
  expect((await response.json()).detail).toContain("Use geojson, csv");
});
