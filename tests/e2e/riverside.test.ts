import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, it } from "vitest";
import { startBrowser } from "../support/browser.ts";
import { toDegrees, utmBox } from "../support/cog-fixtures.ts";
import { during, readGeoTiff, useImagery } from "../support/imagery.ts";
import { expectColors, pixelOf } from "../support/map.ts";
import { lacks, sharedData } from "../support/needs.ts";

const SIDE = 256;

/** The pixel in these columns whose surroundings are evenest in both years, among those that changed most. */
function telltalePixel(years, fromColumn, toColumn) {
  const around = [-3, 0, 3].flatMap((down) => [-3, 0, 3].map((across) => down * SIDE + across));
  const unevenness = (pixel) =>
    Math.max(
      ...years.flatMap((bands) =>
        around.map((step) => Math.abs(bands[2][pixel + step] - bands[2][pixel])),
      ),
    );
  const [before, after] = years;
  return Array.from({ length: SIDE * SIDE }, (_, pixel) => pixel)
    .filter((pixel) => pixel % SIDE >= fromColumn && pixel % SIDE < toColumn)
    .filter((pixel) => pixel > 100 * SIDE && pixel < 200 * SIDE)
    .filter((pixel) => Math.abs(after[2][pixel] - before[2][pixel]) > 60)
    .reduce((best, pixel) => (unevenness(pixel) < unevenness(best) ? pixel : best));
}

describe.skipIf(lacks("shared", "chromium"))("real aerial photographs", () => {
  let browser;
  beforeAll(async () => {
    browser = await startBrowser();
  });
  const imagery = useImagery();
  afterEach(() => browser.closePages());
  afterAll(() => browser.close());

  it("swipes from Riverside's bare ground in 2016 to its warehouses in 2020", async () => {
    const file = (path) => readFileSync(sharedData(`imagery/${path}`));
    const { epsg, projBbox, bbox } = JSON.parse(file("expected.json"))["naip/riverside_2016.tif"];
    const thread = await imagery.threadWith(utmBox(epsg, projBbox));
    const years = [];
    for (const year of [2016, 2020]) {
      const image = file(`naip/riverside_${year}.tif`);
      imagery.stac.addNaip({
        id: `riverside_${year}`,
        date: `${year}-06-01`,
        bbox,
        gsd: 0.6,
        image,
      });
      years.push((await readGeoTiff(image)).bands);
      await thread.call("fetch_naip_image", during(year));
    }

    const placeOf = (pixel) =>
      toDegrees(epsg, [
        projBbox[0] + ((pixel % SIDE) + 0.5) * 0.6,
        projBbox[3] - (Math.floor(pixel / SIDE) + 0.5) * 0.6,
      ]);
    const shows = (pixel, bands) => [placeOf(pixel), bands.slice(0, 3).map((band) => band[pixel])];
    const [west, east] = [telltalePixel(years, 40, 110), telltalePixel(years, 146, 216)];
    const [before, after] = years;
    const page = await browser.open(`${imagery.app.url}/t/${thread.id}`);
    await expectColors(page, [shows(west, before), shows(east, after)], 10);

    await page.getByRole("slider", { name: "Divider" }).hover();
    await page.mouse.down();
    const { x, y } = await pixelOf(page, placeOf(128 * SIDE + 240));
    await page.mouse.move(x, y);
    await page.mouse.up();
    await expectColors(page, [shows(east, before)], 10);
  });
});
