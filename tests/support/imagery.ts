import { fromArrayBuffer } from "geotiff";
import proj4 from "proj4";
import sharp from "sharp";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { useApp } from "./app.ts";
import { startFakeStac } from "./fake-stac.ts";

const mercator = proj4("EPSG:4326", "EPSG:3857");

/** An app whose catalogues are fakes, emptied before each test. `settings` adds to its own. */
export function useImagery(settings = () => ({})) {
  const imagery = {
    /** A new thread that holds these features as `@state:area`. */
    async threadWith(...features) {
      const thread = imagery.app.thread();
      await thread.upload("area.geojson", JSON.stringify({ type: "FeatureCollection", features }));
      return thread;
    },
  };
  beforeAll(async () => {
    imagery.stac = await startFakeStac();
  });
  beforeEach(() => imagery.stac.reset());
  afterAll(() => imagery.stac.close());
  imagery.app = useApp(async () => ({ ...imagery.stac.env, ...(await settings()) }));
  return imagery;
}

/** A fetcher's arguments for a year of `@state:area`. */
export const during = (year, more) => ({
  start_date: `${year}-01-01`,
  end_date: `${year}-12-31`,
  area: "@state:area",
  ...more,
});

/** Looks up positions in pixels that are stretched over a box in Web Mercator, as a map does. */
function locator([left, bottom, right, top], width, height) {
  return (position) => {
    const [x, y] = mercator.forward(position);
    const column = Math.floor(((x - left) / (right - left)) * width);
    return Math.floor(((top - y) / (top - bottom)) * height) * width + column;
  };
}

/** An image value as it reads over HTTP, with `at(position)`: red, green, blue and alpha there. */
export async function pictureOf(thread, name) {
  const { base64, ...facts } = await thread.value(name);
  const data = await sharp(Buffer.from(base64, "base64")).ensureAlpha().raw().toBuffer();
  const { corners } = (await thread.values()).find((value) => value.name === name).image;
  const box = corners && [...mercator.forward(corners[3]), ...mercator.forward(corners[1])];
  const at = (position) => {
    const pixel = locator(box, facts.width, facts.height)(position);
    return [...data.subarray(pixel * 4, pixel * 4 + 4)];
  };
  return { ...facts, corners, data, at };
}

export async function exported(app, thread, name, format) {
  const response = await app.request(`${thread.path}/state/${name}?format=${format}`);
  if (!response.ok) throw new Error(await response.text());
  return Buffer.from(await response.arrayBuffer());
}

/** A GeoTIFF in Web Mercator, with `at(position)`: each band's value there. */
export async function readGeoTiff(bytes) {
  const image = await (await fromArrayBuffer(new Uint8Array(bytes).buffer)).getImage();
  const bands = await image.readRasters();
  const locate = locator(image.getBoundingBox(), image.getWidth(), image.getHeight());
  return { image, bands, at: (position) => bands.map((band) => band[locate(position)]) };
}

/** The largest difference between two colours' parts, over those that `expected` has. */
export const colourGap = (actual, expected) =>
  Math.max(...expected.map((part, index) => Math.abs(part - actual[index])));
