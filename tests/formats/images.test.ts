import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { makeCog, toDegrees } from "../support/cog-fixtures.ts";
import { colourGap, exported, pictureOf } from "../support/imagery.ts";
import { lacks } from "../support/needs.ts";

const app = useApp();

const ZONE = 32611;
const [X, Y] = [454_000, 3_750_000];
const grid = { epsg: ZONE, box: [X, Y, X + 200, Y + 100], metres: 1 };
const at = (east, north) => toDegrees(ZONE, [X + east, Y + north]);
const [RED, BLUE] = [
  [200, 30, 30],
  [30, 30, 200],
];
/** Red in the north-west quarter. */
const quartered = (fourth) =>
  makeCog(grid, (x, y) => [...(x < X + 100 && y > Y + 50 ? RED : BLUE), fourth(x - X)]);
const plain = () => sharp({ create: { width: 40, height: 20, channels: 3, background: "red" } });

async function uploaded(name, bytes) {
  const thread = app.thread();
  const receipt = await thread.upload(name, bytes);
  return { thread, ...receipt, picture: await pictureOf(thread, receipt.name) };
}

/** The corner of the red quarter is within 2 m of its place. */
function expectPlaced(picture, tolerance = 2) {
  for (const [east, north, colour] of [
    [98, 52, RED],
    [102, 52, BLUE],
    [98, 48, BLUE],
  ]) {
    expect(colourGap(picture.at(at(east, north)), [...colour, 255])).toBeLessThanOrEqual(tolerance);
  }
}

describe("an uploaded picture", () => {
  it("is turned upright, stays off the map, and exports as PNG but not as GeoTIFF", async () => {
    const sideways = await plain().withMetadata({ orientation: 6 }).jpeg().toBuffer();
    const { thread, kind, picture } = await uploaded("site.jpg", sideways);
    expect([kind, picture.media_type, picture.width, picture.height]).toEqual([
      "image",
      "image/jpeg",
      20,
      40,
    ]);
    expect((await thread.map()).intent["plumbline:layers"]).toEqual([]);
    expect((await sharp(await exported(app, thread, "site", "png")).metadata()).format).toBe("png");
    await expect(exported(app, thread, "site", "tiff")).rejects.toThrow(/PNG|png/);
  });

  it("says why a TIFF with no coordinates is not on the map", async () => {
    const { notes, picture } = await uploaded("scan.tif", await plain().tiff().toBuffer());
    expect(picture.corners).toBeUndefined();
    expect(notes.join()).toContain("holds no coordinates");
  });

  it.each([
    ["cut.png", async () => (await plain().png().toBuffer()).subarray(0, 60)],
    ["cut.tif", () => quartered(() => 255).subarray(0, 1100)],
  ])("is refused when damaged: %s", async (name, bytes) => {
    await expect(app.thread().upload(name, await bytes())).rejects.toThrow(/invalid_image/);
  });
});

describe("an uploaded GeoTIFF", () => {
  it("goes on the map in its place, unfaded by near-infrared tagged as alpha, and exports as it came", async () => {
    const bytes = quartered(() => 90);
    const { thread, picture, notes } = await uploaded("flight.tif", bytes);
    expectPlaced(picture);
    expect(notes.join()).toContain("Of 4 bands, the first three are shown");
    expect((await thread.map()).intent["plumbline:layers"][0].id).toBe("flight");
    expect((await exported(app, thread, "flight", "tiff")).equals(bytes)).toBe(true);
  });

  it("keeps real transparency", async () => {
    const { picture } = await uploaded(
      "drone.tif",
      quartered((x) => (x < 150 ? 255 : 0)),
    );
    expectPlaced(picture);
    expect(picture.at(at(180, 50))[3]).toBe(0);
  });

  it("of measurements is drawn over its own range, with a legend, and no data left clear", async () => {
    const heights = makeCog({ ...grid, type: Float32Array }, (x) =>
      x > X + 175 ? -9999 : x > X + 150 ? Number.NaN : x < X + 75 ? -5 : 820,
    );
    const { thread, picture } = await uploaded("heights.tif", heights);
    const [{ image }] = await thread.values();
    expect([image.legend.stops[0], image.legend.stops.at(-1)]).toEqual([
      { value: -5, color: "#440154" },
      { value: 820, color: "#fde725" },
    ]);
    expect([30, 110, 160, 190].map((east) => picture.at(at(east, 50)))).toEqual([
      [0x44, 0x01, 0x54, 255],
      [0xfd, 0xe7, 0x25, 255],
      [0, 0, 0, 0],
      [0, 0, 0, 0],
    ]);
  });
});

describe.skipIf(lacks("gdal", "spatial"))("a GeoTIFF as GDAL saves it", () => {
  const folder = mkdtempSync(join(tmpdir(), "plumbline-images-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  it.each([
    ["in degrees, in LZW strips", "gdalwarp -t_srs EPSG:4326 -co COMPRESS=LZW"],
    ["in state plane feet", "gdalwarp -t_srs EPSG:2230"],
    ["band by band, big-endian", "gdal_translate -co INTERLEAVE=BAND -co ENDIANNESS=BIG"],
    ["with pixels as points, as BigTIFF", "gdal_translate -mo AREA_OR_POINT=Point -co BIGTIFF=YES"],
    ["as JPEG", "gdal_translate -b 1 -b 2 -b 3 -co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR", 40],
  ])("is placed %s", async (label, command, tolerance) => {
    const [source, target] = [join(folder, "source.tif"), join(folder, `${label}.tif`)];
    writeFileSync(
      source,
      quartered(() => 255),
    );
    const [program, ...options] = command.split(" ");
    execFileSync(program, ["-q", ...options, source, target]);
    expectPlaced((await uploaded("saved.tif", readFileSync(target))).picture, tolerance);
  });
});
