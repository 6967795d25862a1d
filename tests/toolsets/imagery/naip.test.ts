import proj4 from "proj4";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { naipScene, toDegrees, toUtm, utmBox } from "../../support/cog-fixtures.ts";
import {
  colourGap,
  during,
  exported,
  pictureOf,
  readGeoTiff,
  useImagery,
} from "../../support/imagery.ts";

const imagery = useImagery();
const { app, threadWith } = imagery;

const ZONE = 26911;
const [X, Y] = [454_000, 3_750_000];
const box = (west, south, east, north) => [X + west, Y + south, X + east, Y + north];
const at = (east, north) => toDegrees(ZONE, [X + east, Y + north]);
const area = (...edges) => utmBox(ZONE, box(...edges));

const GRASS = [60, 120, 50, 180];
const ROOF = [200, 190, 180, 100];

function addScene(id, date, edges, valueAt = () => GRASS, more = {}) {
  const grid = { id, date, epsg: ZONE, box: box(...edges), metres: 1, ...more };
  imagery.stac.addNaip(naipScene(grid, (x, y) => valueAt(x - X, y - Y)));
}

describe("the picture", () => {
  it("has its true colours, though near-infrared is tagged as alpha, and says what it is", async () => {
    addScene("ca_2016", "2016-07-11", [0, 0, 300, 300]);
    addScene("ca_2020", "2020-05-14", [0, 0, 300, 300], (x) => (x < 150 ? GRASS : ROOF));
    const thread = await threadWith(area(50, 100, 250, 200));
    const { text } = await thread.call("fetch_naip_image", { ...during(2020), start_date: "2015" });

    const picture = await pictureOf(thread, "naip_image_1");
    expect(picture).toMatchObject({
      media_type: "image/jpeg",
      item_id: "ca_2020",
      item_datetime: "2020-05-14",
      item_count: 1,
      resolution_m: 1,
      coverage: 1,
    });
    expect(Math.abs(picture.width - 200)).toBeLessThanOrEqual(2);
    expect(colourGap(picture.at(at(100, 150)), [60, 120, 50, 255])).toBeLessThanOrEqual(2);
    expect(colourGap(picture.at(at(200, 150)), [200, 190, 180, 255])).toBeLessThanOrEqual(2);
    expect(text).toContain("Captured 2020-05-14");
    expect(text).toContain("Other years here: 2016.");
    const [, value] = await thread.values();
    expect(value.origin.sources.at(-1)).toMatchObject({
      release: "2020-05-14",
      credit: "NAIP, USDA Farm Service Agency",
    });
    expect((await thread.map()).intent["plumbline:layers"].at(-1).id).toBe("naip_image_1");
  });

  it("puts an edge within a metre of its place, all across a 12 km frame", async () => {
    const thread = await threadWith(area(0, 0, 12_000, 12_000));
    addScene(
      "wide",
      "2020-05-14",
      [0, 0, 12_000, 12_000],
      (x, y) => (x < 6000 === y < 6000 ? GRASS : ROOF),
      { metres: 20 },
    );
    await thread.call("fetch_naip_image", during(2020, { view: "ndvi" }));
    const { image, bands } = await readGeoTiff(await exported(app, thread, "naip_image_1", "tiff"));
    const [left, , , top] = image.getBoundingBox();
    const [across, down] = image.getResolution();
    let checked = 0;
    // Every pixel near the cross must be on the right side of it, unless its centre is within 1 m.
    bands[0].forEach((ndvi, pixel) => {
      const [column, row] = [pixel % image.getWidth(), Math.floor(pixel / image.getWidth())];
      const isNear = (index, length) => Math.abs(index - length / 2) < 4;
      if (
        Number.isNaN(ndvi) ||
        !(isNear(column, image.getWidth()) || isNear(row, image.getHeight()))
      )
        return;
      const centre = proj4("EPSG:3857", "EPSG:4326", [
        left + (column + 0.5) * across,
        top + (row + 0.5) * down,
      ]);
      const [x, y] = toUtm(ZONE, centre).map((metres, axis) => metres - [X, Y][axis] - 6000);
      if (Math.min(Math.abs(x), Math.abs(y)) > 1)
        checked += ndvi > 0 === (x < 0 === y < 0) ? 1 : Number.NaN;
    });
    expect(checked).toBeGreaterThan(5000);
  });

  it("is a mosaic of one year with no seam, across UTM zones, found over several pages", async () => {
    const meridian = (epsg) => toUtm(epsg, [-78, 36.6]).map(Math.round);
    for (const year of [2012, 2014, 2016]) {
      for (const [epsg, from, to, day] of [
        [26917, -300, 30, "06-20"],
        [26918, -30, 300, "07-02"],
      ]) {
        const [x, y] = meridian(epsg);
        const grid = { epsg, box: [x + from, y - 150, x + to, y + 150], metres: 2 };
        const scene = { id: `va_${epsg}_${year}`, date: `${year}-${day}`, ...grid };
        imagery.stac.addNaip(naipScene(scene, () => (year === 2012 ? GRASS : ROOF)));
      }
    }
    const [x, y] = meridian(26917);
    const thread = await threadWith(utmBox(26917, [x - 200, y - 80, x + 200, y + 80]));
    await thread.call("fetch_naip_image", during(2012));

    const picture = await pictureOf(thread, "naip_image_1");
    expect(picture).toMatchObject({
      item_count: 2,
      coverage: 1,
      item_datetime: "2012-06-20 to 2012-07-02",
    });
    const { channels } = await sharp(picture.data, { raw: { ...picture, channels: 4 } }).stats();
    expect(channels[1].min).toBeGreaterThan(117);
    expect(channels[1].max).toBeLessThan(123);
  });

  it("prefers an older year that covers the area to a newer one that does not", async () => {
    addScene("whole", "2018-06-01", [0, 0, 200, 100]);
    addScene("half", "2020-06-01", [0, 0, 100, 100]);
    const thread = await threadWith(area(10, 10, 190, 90));
    await thread.call("fetch_naip_image", { ...during(2020), start_date: "2018-01-01" });
    expect((await thread.value("naip_image_1")).item_id).toBe("whole");
  });

  it("counts the last day, and a flight that slipped into the next year", async () => {
    addScene("late", "2021-01-09", [0, 0, 100, 100], undefined, { year: "2020" });
    const thread = await threadWith(area(10, 10, 90, 90));
    expect((await thread.call("fetch_naip_image", during(2020))).text).toContain("2021-01-09");
    const oneDay = { start_date: "2021-01-09", end_date: "2021/1/9" };
    expect((await thread.call("fetch_naip_image", during(0, oneDay))).text).toContain("NAIP 2020");
  });

  it("shows 500 m around a single point", async () => {
    addScene("around", "2020-06-01", [0, 0, 800, 800], undefined, { metres: 5 });
    const geometry = { type: "Point", coordinates: at(400, 400) };
    const thread = await threadWith({ type: "Feature", properties: {}, geometry });
    await thread.call("fetch_naip_image", during(2020));
    expect(await thread.value("naip_image_1")).toMatchObject({
      width: 100,
      height: 100,
      coverage: 1,
    });
  });

  it("draws plants red in false colour, and exports as PNG and GeoTIFF", async () => {
    addScene("park", "2020-06-01", [0, 0, 100, 100]);
    const thread = await threadWith(area(10, 10, 90, 90));
    await thread.call("fetch_naip_image", during(2020, { view: "false_color" }));

    const tiff = await readGeoTiff(await exported(app, thread, "naip_image_1", "tiff"));
    expect(tiff.at(at(50, 50))).toEqual([180, 60, 120, 255]);
    expect(tiff.image.getGeoKeys().ProjectedCSTypeGeoKey).toBe(3857);
    const png = await sharp(await exported(app, thread, "naip_image_1", "png")).metadata();
    expect(png).toMatchObject({ format: "png", width: tiff.image.getWidth() });
  });
});

describe("NDVI", () => {
  it("gives each feature's statistics beside its own columns, and warns against comparing years", async () => {
    addScene("park", "2020-06-01", [0, 0, 200, 100], (x) => (x < 100 ? GRASS : ROOF));
    const named = (name, feature) => ({ ...feature, properties: { name, Pixels: "mine" } });
    const thread = await threadWith(
      named("lawn", area(10, 10, 90, 90)),
      named("half", area(50, 10, 150, 90)),
      named("well", { type: "Feature", geometry: { type: "Point", coordinates: at(180, 50) } }),
      named("beyond", area(220, 10, 260, 90)),
    );
    const { text } = await thread.call("fetch_naip_image", during(2020, { view: "ndvi" }));

    const [lawn, half, well, beyond] = await thread.rows("ndvi_1");
    expect(lawn).toMatchObject({
      name: "lawn",
      ndvi_mean: 0.5,
      ndvi_std: 0,
      valid_share: 1,
      image_date: "2020-06-01",
    });
    expect(lawn.pixels / 6400).toBeCloseTo(1, 1);
    expect(half).toMatchObject({ ndvi_min: -0.3333, ndvi_max: 0.5 });
    expect(half.ndvi_mean).toBeCloseTo((0.5 - 1 / 3) / 2, 1);
    expect(well).toMatchObject({ ndvi_mean: -0.3333, pixels: 1 });
    expect(beyond).toMatchObject({ ndvi_mean: null, pixels: 0, valid_share: 0 });
    expect(text).toContain("does not compare between years");
    const tiff = await readGeoTiff(await exported(app, thread, "naip_image_1", "tiff"));
    expect([tiff.at(at(50, 50)), tiff.at(at(240, 50))]).toEqual([[0.5], [Number.NaN]]);
  });
});

describe("two dates", () => {
  it("share a frame and a colour scale whatever their resolution, and swipe with the older left", async () => {
    addScene("old", "2012-06-01", [0, 0, 120, 120], (x) => (x < 60 ? GRASS : [9, 9, 9, 9]));
    addScene("new", "2020-06-01", [0, 0, 120, 120], (x) => (x < 60 ? GRASS : ROOF), {
      metres: 0.6,
    });
    const thread = await threadWith(area(10, 10, 110, 110));
    await thread.call("fetch_naip_image", during(2020));
    await thread.call("fetch_naip_image", during(2012));

    const [after, before] = [
      await pictureOf(thread, "naip_image_1"),
      await pictureOf(thread, "naip_image_2"),
    ];
    expect([before.corners, before.width, before.height]).toEqual([
      after.corners,
      after.width,
      after.height,
    ]);
    expect([before.resolution_m, after.resolution_m]).toEqual([1, 0.6]);
    expect(before.at(at(30, 60))).toEqual(after.at(at(30, 60)));
    const swipe = async () => (await thread.map()).intent["plumbline:swipe"];
    expect(await swipe()).toMatchObject({ left: "naip_image_2", right: "naip_image_1" });

    await thread.call("fetch_naip_image", during(2020, { view: "ndvi" }));
    expect(await swipe()).toBeFalsy();
    await thread.call("swipe_images", {
      before: "@state:naip_image_3",
      after: "@state:naip_image_2",
    });
    expect(await swipe()).toMatchObject({ left: "naip_image_2", right: "naip_image_3" });
  });

  it("do not swipe when they show different places", async () => {
    addScene("both", "2020-06-01", [0, 0, 300, 100]);
    const thread = await threadWith(area(10, 10, 90, 90));
    await thread.upload("other.geojson", JSON.stringify(area(210, 10, 290, 90)));
    await thread.call("fetch_naip_image", during(2020));
    await thread.call("fetch_naip_image", during(2020, { area: "@state:other" }));
    const pair = { before: "@state:naip_image_1", after: "@state:naip_image_2" };
    expect((await thread.attempt("swipe_images", pair)).detail).toContain("different places");
  });
});

describe("refusals", () => {
  it.each([
    [{ start_date: "last spring" }, /start_date is "last spring"/],
    [{ end_date: "2020-02-30" }, /end_date/],
    [{ end_date: "2020-13" }, /end_date/],
    [{ start_date: "03/04/2020" }, /year first/],
    [{ start_date: "2021-01-01" }, /is after end_date/],
  ])("of the dates %j come before any request", async (dates, detail) => {
    const thread = await threadWith(area(10, 10, 90, 90));
    const result = await thread.attempt("fetch_naip_image", during(2020, dates));
    expect(result).toMatchObject({ error: "invalid_dates", detail: expect.stringMatching(detail) });
    expect(imagery.stac.requests).toEqual([]);
  });

  it("of too large an area give its size, the limit and another way", async () => {
    const thread = await threadWith(area(0, 0, 99_000, 9000));
    const { error, detail } = await thread.attempt("fetch_naip_image", during(2020));
    expect(error).toBe("invalid_area");
    expect(detail).toMatch(/spans 100 by 10 km.*60 km.*fetch_sentinel_image/);
  });

  it("of a year that was not flown name those that were", async () => {
    addScene("a", "2018-08-02", [0, 0, 100, 100]);
    addScene("b", "2020-05-14", [0, 0, 100, 100]);
    const thread = await threadWith(area(10, 10, 90, 90));
    const { error, detail } = await thread.attempt("fetch_naip_image", during(2019));
    expect(error).toBe("not_found");
    expect(detail).toContain("It has 2018 (2018-08-02), 2020 (2020-05-14).");
  });
});
