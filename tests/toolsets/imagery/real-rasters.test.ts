import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { toDegrees, toUtm, utmBox } from "../../support/cog-fixtures.ts";
import {
  colourGap,
  during,
  exported,
  pictureOf,
  readGeoTiff,
  useImagery,
} from "../../support/imagery.ts";
import { lacks, sharedData } from "../../support/needs.ts";

const absent = lacks("shared");
const file = (path) => readFileSync(sharedData(`imagery/${path}`));
const json = (path) => JSON.parse(file(path).toString());
const expected = absent ? {} : json("expected.json");
const named = (prefix) => Object.keys(expected).filter((name) => name.startsWith(prefix));

const SENTINEL_FILES = { red: "B04", green: "B03", blue: "B02", nir: "B08", scl: "SCL" };
const UNCLEAR = [0, 1, 3, 8, 9, 10];

const outline = ({ epsg, projBbox }) => utmBox(epsg, projBbox);

function centreOf({ epsg, projBbox, pixelSize, centrePixel: { col, row } }) {
  const x = projBbox[0] + (col + 0.5) * pixelSize[0];
  return toDegrees(epsg, [x, projBbox[3] - (row + 0.5) * pixelSize[1]]);
}

/** Over the pixels for which `valueAt` gives a number. */
function meanOf({ length }, valueAt) {
  let [sum, count] = [0, 0];
  for (let pixel = 0; pixel < length; pixel++) {
    const value = valueAt(pixel);
    if (typeof value !== "number") continue;
    sum += value;
    count++;
  }
  return sum / count;
}

const meansOf = ({ bands }, convert = Number) =>
  bands
    .slice(0, 3)
    .map((band) => meanOf(band, (pixel) => bands[3][pixel] > 0 && convert(band[pixel])));

/** Metres between the reference's corners and the picture's, each way. */
function misplacement({ epsg, bbox }, picture) {
  const corners = (box) => [box.slice(0, 2), box.slice(2)].flatMap((corner) => toUtm(epsg, corner));
  return colourGap(corners(picture.bbox), corners(bbox));
}

describe.skipIf(absent)("real rasters, behind recorded catalogue replies", () => {
  const imagery = useImagery();
  const { app, threadWith } = imagery;
  const tiffOf = async (thread, name) => readGeoTiff(await exported(app, thread, name, "tiff"));

  function addNaip(name) {
    const { bbox, pixelSize } = expected[name];
    const scene = {
      id: name.slice(5, -4),
      date: "2020-06-01",
      bbox,
      gsd: pixelSize[0],
      image: file(name),
    };
    imagery.stac.addNaip(scene, json("stac/pc-naip-item.json"));
  }

  it.each(named("naip/"))("%s matches in position, colour and NDVI", async (name) => {
    const reference = expected[name];
    const [red, green, blue, nir] = reference.meanRGBN;
    addNaip(name);
    const thread = await threadWith(outline(reference));
    for (const view of ["true_color", "false_color", "ndvi"]) {
      await thread.call("fetch_naip_image", during(2020, { view }));
    }

    const picture = await pictureOf(thread, "naip_image_1");
    expect(misplacement(reference, picture)).toBeLessThan(0.2);
    expect(picture.resolution_m).toBeCloseTo(reference.pixelSize[0], 1);
    expect(picture.coverage).toBeGreaterThan(0.999);
    expect(
      colourGap(meansOf(await tiffOf(thread, "naip_image_1")), [red, green, blue]),
    ).toBeLessThan(0.5);
    expect(
      colourGap(meansOf(await tiffOf(thread, "naip_image_2")), [nir, red, green]),
    ).toBeLessThan(0.5);
    expect((await thread.rows("ndvi_1"))[0].ndvi_mean).toBeCloseTo(reference.meanNdvi, 2);

    // Reprojection may put a pixel's neighbour in its place, and nothing further away.
    const { col, row, rgbn } = reference.centrePixel;
    const { bands } = await readGeoTiff(file(name));
    const sourceAt = (down, across) =>
      bands.map((band) => band[(row + down) * reference.width + col + across]);
    expect(sourceAt(0, 0)).toEqual(rgbn);
    const nearby = [-1, 0, 1].flatMap((down) => [-1, 0, 1].map((across) => sourceAt(down, across)));
    const [centre] = (await tiffOf(thread, "naip_image_3")).at(centreOf(reference));
    expect(nearby.map(([r, , , n]) => Math.fround((n - r) / (n + r)))).toContain(centre);
  });

  it.each([
    [
      "abutting scenes",
      ["santamonica_58_2020", "santamonica_59_2020"],
      [26911, 361_720, 3_765_140, 362_000, 3_765_280],
    ],
    [
      "two UTM zones",
      ["virginia_utm17_2016", "virginia_utm18_2016"],
      [26917, 768_020, 4_057_020, 768_550, 4_057_260],
    ],
  ])("a mosaic of %s has no crack", async (_, names, [epsg, ...box]) => {
    for (const name of names) addNaip(`naip/${name}.tif`);
    const thread = await threadWith(utmBox(epsg, box));
    await thread.call("fetch_naip_image", during(2020, { view: "ndvi" }));
    expect(await thread.value("naip_image_1")).toMatchObject({ item_count: 2, coverage: 1 });
    expect((await thread.rows("ndvi_1"))[0].valid_share).toBe(1);
  });

  function addSentinel(name) {
    const entries = Object.entries(SENTINEL_FILES).map(([band, code]) => [
      band,
      file(`${name}/${code}.tif`),
    ]);
    const isBare = name.includes("bolzano");
    const base = json(isBare ? "stac/es-l2a-item.json" : `${name}/item.json`);
    const scene = {
      id: name.slice(10),
      date: isBare ? "2023-06-12" : base.properties.datetime.slice(0, 10),
      bbox: expected[name].bbox,
      bands: Object.fromEntries(entries),
      // Its values hold no offset, although this says that they do.
      properties: isBare && { "earthsearch:boa_offset_applied": false },
    };
    imagery.stac.addSentinel(scene, base);
    return scene.bands;
  }

  it.each(named("sentinel2/"))("%s matches in position, colour, cloud and NDVI", async (name) => {
    const reference = expected[name];
    const source = {};
    for (const [band, bytes] of Object.entries(addSentinel(name))) {
      [source[band]] = (await readGeoTiff(bytes)).bands;
    }
    const thread = await threadWith(outline(reference));
    await thread.call("fetch_sentinel_image", during(2023));
    await thread.call("fetch_sentinel_image", during(2023, { view: "ndvi" }));

    const picture = await pictureOf(thread, "sentinel_image_1");
    const pixels = reference.width * reference.height;
    expect(misplacement(reference, picture)).toBeLessThan(0.2);
    expect(picture.coverage).toBeCloseTo(reference.pixelsUsed / pixels, 2);
    const unclear = UNCLEAR.reduce((sum, kind) => sum + (reference.sclCounts[kind] ?? 0), 0);
    const [figures] = await thread.rows("ndvi_1");
    expect(figures.valid_share).toBeCloseTo(1 - unclear / pixels, 2);

    // The reference counts clouds in its mean, so the masked one is worked out from the files.
    const { red, nir, scl } = source;
    const meanNdvi = (masked) =>
      meanOf(
        red,
        (i) =>
          red[i] > 0 &&
          nir[i] > 0 &&
          !masked.includes(scl[i]) &&
          (nir[i] - red[i]) / (nir[i] + red[i]),
      );
    expect(meanNdvi([])).toBeCloseTo(reference.meanNdvi, 3);
    expect(figures.ndvi_mean).toBeCloseTo(meanNdvi(UNCLEAR), 2);

    // Undoing the documented curve gives back reflectance, as far as it is below white.
    const curve = Array.from({ length: 256 }, (_, level) => 3500 * (level / 255) ** 1.6);
    const drawn = meansOf(await tiffOf(thread, "sentinel_image_1"), (level) => curve[level]);
    [source.red, source.green, source.blue].forEach((band, index) => {
      const wanted = meanOf(band, (pixel) => band[pixel] > 0 && Math.min(band[pixel], 3500));
      expect(Math.abs(drawn[index] / wanted - 1)).toBeLessThan(0.05);
    });
  });

  it("picks the clearer of two real passes", async () => {
    for (const name of named("sentinel2/S2")) addSentinel(name);
    const thread = await threadWith(utmBox(32633, [540_000, 5_130_000, 570_000, 5_160_000]));
    await thread.call("fetch_sentinel_image", during(2023, { size: 256 }));
    expect((await thread.value("sentinel_image_1")).item_datetime).toBe("2023-08-20");
  });

  it("lists Vermont's years from the recorded reply", async () => {
    imagery.stac.intercept = () => Response.json(json("stac/pc-naip-search-all-years.json"));
    const geometry = { type: "Point", coordinates: [-73.17, 44.02] };
    const thread = await threadWith({ type: "Feature", properties: {}, geometry });
    const { detail } = await thread.attempt("fetch_naip_image", during(2019));
    expect(detail.match(/\d{4}(?= \()/g)).toEqual([
      "2011",
      "2012",
      "2014",
      "2016",
      "2018",
      "2021",
      "2023",
    ]);
  });
});
