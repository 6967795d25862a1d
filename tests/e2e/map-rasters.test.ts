import sharp from "sharp";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { accessibilityFaults, startBrowser } from "../support/browser.ts";
import { naipScene, toDegrees, utmBox } from "../support/cog-fixtures.ts";
import { AEROSOL, colorAt, SEA_TEMPERATURE, SNOW, startFakeGibs } from "../support/fake-gibs.ts";
import { during, useImagery } from "../support/imagery.ts";
import { drawnView, expectColors, openLayer, pixelOf, putMap, SMALL } from "../support/map.ts";
import { lacks } from "../support/needs.ts";
import { expectTexts, saved } from "../support/workbench.ts";

const DAY = "2020-09-09";
const viewport = { bbox: [-60, 22, -30, 48], crs: "EPSG:4326" };
const GROUND = [246, 244, 238];
/** Clear of the edges of the fake's bands. */
const [WEST, EAST] = [
  [-58, 33],
  [-34, 33],
];

describe.skipIf(lacks("chromium"))("pictures on the map", () => {
  let browser;
  let gibs;
  beforeAll(async () => {
    [browser, gibs] = await Promise.all([startBrowser(), startFakeGibs()]);
  });
  const imagery = useImagery(() => gibs.env);
  const { app } = imagery;
  afterEach(() => browser.closePages());
  afterAll(() => Promise.all([browser.close(), gibs.close()]));

  const button = (within, name) => within.getByRole("button", { name, exact: true });
  const painted = (id, place, date) => [place, colorAt(id, place[1], date)];

  function open(thread) {
    const localStorage = [{ name: "plumbline.basemap", value: "none" }];
    const storageState = { cookies: [], origins: [{ origin: app.url, localStorage }] };
    return browser.open(`${app.url}/t/${thread.id}`, { viewport: SMALL, storageState });
  }

  async function openWith(parts) {
    const thread = app.thread();
    await putMap(app, thread, { viewport, time: { instant: DAY }, ...parts });
    return { thread, page: await open(thread) };
  }

  it("lays images within 2 m of their place, and swipes between two dates", async () => {
    const [epsg, x, y] = [26911, 454_000, 3_750_000];
    const box = [x, y, x + 200, y + 200];
    const at = (east, north) => toDegrees(epsg, [x + east, y + north]);
    const [GRASS, ROOF, SOIL] = [
      [60, 120, 50, 180],
      [200, 190, 180, 100],
      [150, 90, 40, 90],
    ];
    const scene = (date, valueAt) => naipScene({ id: date, date, epsg, box, metres: 1 }, valueAt);
    imagery.stac.addNaip(scene("2016-07-11", () => GRASS));
    imagery.stac.addNaip(scene("2020-05-14", (_east, north) => (north - y < 60 ? SOIL : ROOF)));
    const thread = await imagery.threadWith(utmBox(epsg, box));
    for (const year of [2016, 2020]) await thread.call("fetch_naip_image", during(year));
    await thread.call("show_layer", { layer: "@state:area", action: "remove" });

    const page = await open(thread);
    const edge = [
      [at(170, 58), SOIL],
      [at(170, 62), ROOF],
    ];
    await expectColors(page, [[at(40, 90), GRASS], ...edge], 10);
    expect(await page.locator(".map-side-label").allTextContents()).toEqual([
      "2016-07-11",
      "2020-05-14",
    ]);
    expect(await page.locator(".map-credits").textContent()).toContain("USDA");

    const from = await page.getByRole("slider", { name: "Divider" }).boundingBox();
    await page.mouse.move(from.x + from.width / 2, from.y + from.height / 2);
    await page.mouse.down();
    await page.mouse.move((await pixelOf(page, at(185, 100))).x, from.y);
    await page.mouse.up();
    await expectColors(
      page,
      [
        [at(175, 90), GRASS],
        [at(194, 90), ROOF],
      ],
      10,
    );

    const { x: divider } = await page.locator(".map-divider-line").boundingBox();
    const { x: left } = await page.locator(".map-canvas").boundingBox();
    const picture = sharp(await saved(page, button(page, "Save the view as a PNG")));
    const spot = { left: Math.round(2 * (divider - left)) + 1, top: 600, width: 1, height: 1 };
    expect([...(await picture.extract(spot).removeAlpha().raw().toBuffer())]).toEqual([
      255, 255, 255,
    ]);

    await page.route("**/state/naip_image_1?*", (route) => route.fulfill({ status: 500 }));
    await page.reload();
    await expectTexts(page.locator(".map-side-label"), ["Nothing drawn", "2020-05-14"]);
    await page.unrouteAll();

    await page.reload();
    await button(await openLayer(page, "naip_image_2"), "Remove").click();
    await expectColors(page, [[at(194, 90), GRASS]], 10);
    expect(await page.locator(".map-divider-line").count()).toBe(0);
    await expect.poll(async () => (await thread.map()).intent["plumbline:swipe"]).toBeFalsy();
    await page.getByText("Undo", { exact: true }).click();
    await expectTexts(page.locator(".map-side-label"), ["2016-07-11", "2020-05-14"]);

    await button(await openLayer(page, "naip_image_1"), "Stop swiping").click();
    await expectColors(page, [[at(40, 90), ROOF]], 10);
  });

  it("finds a NASA layer by plain words, steps over a gap in its dates, and limits its values", async () => {
    const { page, thread } = await openWith({ time: { instant: "2020-09-11" } });
    await button(page, "Add a NASA layer").click();
    await page.getByLabel("Search NASA's layers").fill("aerosol");
    await page
      .getByRole("button", { name: /Aerosol Optical Depth 3km/ })
      .first()
      .click();
    await expectColors(page, [painted(AEROSOL, WEST, "2020-09-11")], 0);

    await button(page, "Next image").click();
    await expectColors(page, [painted(AEROSOL, WEST, "2020-09-14")], 0);
    await expect
      .poll(async () => (await thread.map()).intent.time)
      .toEqual({ instant: "2020-09-14" });

    await button(await openLayer(page, AEROSOL), "Restyle").click();
    await page.getByLabel("Hide below").fill("0.5");
    await page.keyboard.press("Escape");
    await expectColors(page, [[WEST, GROUND]], 0);

    await page.getByLabel("Date, in UTC").fill("2020-09-12");
    await page.getByRole("status").getByText("Nearest: 2020-09-11 and 2020-09-14").waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  it("recolours both sides alike, and labels only what is drawn", async () => {
    const layers = [{ id: AEROSOL }];
    const { page, thread } = await openWith({
      layers,
      "compare:layers": layers,
      "compare:time": { instant: "2020-09-11" },
    });
    const labels = page.locator(".map-side-label");
    await expectTexts(labels, [`A · ${DAY}`, "B · 2020-09-11"]);
    const row = await openLayer(page, AEROSOL);
    await button(row, "Restyle").click();
    await page.getByLabel("Hide below").fill("0.5");
    await page.keyboard.press("Escape");
    const limited = [{ "raster-styling:min": 0.5 }];
    await expect
      .poll(async () => (await thread.map()).intent)
      .toMatchObject({ layers: limited, "compare:layers": limited });
    await row.getByRole("button", { name: /^Hide/ }).click();
    await expect.poll(() => labels.first().textContent()).toBe("A · Nothing drawn");
  });

  it("compares by swipe, spy and opacity, and neither side shows through the other", async () => {
    const { page } = await openWith({
      layers: [{ id: SEA_TEMPERATURE }],
      "compare:layers": [{ id: SNOW }],
    });
    const snowy = [EAST[0], 44];
    const [a, snow] = [colorAt(SEA_TEMPERATURE, 33, DAY), colorAt(SNOW, 44, DAY)];
    await expectColors(
      page,
      [
        [WEST, a],
        [EAST, GROUND],
        [snowy, snow],
      ],
      0,
    );

    await button(page, "Spy").click();
    const { x, y } = await pixelOf(page, WEST);
    await page.mouse.move(x, y);
    await expectColors(
      page,
      [
        [WEST, GROUND],
        [EAST, a],
      ],
      0,
    );

    await button(page, "Opacity").click();
    await page.getByLabel("Share of side B").fill("25");
    await expectColors(
      page,
      [[WEST, GROUND.map((part, index) => 0.25 * part + 0.75 * a[index])]],
      2,
    );

    await button(page, "Compare").click();
    await expectColors(
      page,
      [
        [WEST, a],
        [EAST, a],
      ],
      0,
    );
  });

  it("charts a layer through window.geoui, and says what it cannot show", async () => {
    const { page } = await openWith({});
    await page.waitForFunction(() => window.geoui?.ready);
    const render = (intent) => page.evaluate((wanted) => window.geoui.render(wanted), intent);
    const layers = [{ id: SEA_TEMPERATURE }];
    const chart = { "chart:layer": SEA_TEMPERATURE, "chart:area": [-50, 32, -45, 36] };
    const time = { start: "2020-09-01", end: "2020-09-03" };
    expect(await render({ viewport, layers, ...chart, "chart:time": time })).toMatchObject({
      ok: true,
      settled: true,
    });
    await button(page, "Draw the chart").click();
    await page.locator(".map-series-plot :is(svg, canvas)").waitFor();

    const before = await drawnView(page);
    await render({ viewport: { bbox: [-4e6, -4e6, 4e6, 4e6], crs: "EPSG:3413" }, layers });
    const note = page.getByRole("status").filter({ hasText: "cannot show a polar view" });
    expect(await note.getByRole("link").getAttribute("href")).toMatch(/worldview.*p=arctic/);
    expect(await drawnView(page)).toEqual(before);
  });
});
