import { color as parseColor } from "d3-color";
import { describe, expect, test } from "vitest";
import { accessibilityFaults } from "../support/browser.ts";
import {
  clickAt,
  colorsAt,
  drawnView,
  expectColors,
  openLayer,
  pixelOf,
  putMap,
  SMALL,
} from "../support/map.ts";
import { lacks } from "../support/needs.ts";
import { button, expectTexts, gate, useWorkbench } from "../support/workbench.ts";

const LAND = [246, 244, 238];
const mercator = (latitude) => Math.log(Math.tan(Math.PI / 4 + (latitude * Math.PI) / 360));

describe.skipIf(lacks("chromium", "spatial"))("the map as evidence", () => {
  const { app, open } = useWorkbench();

  function openMap(thread) {
    const localStorage = [{ name: "plumbline.basemap", value: "none" }];
    const storageState = { cookies: [], origins: [{ origin: app.url, localStorage }] };
    return open(thread, { withMap: true, viewport: SMALL, storageState });
  }

  test("Enter opens what is nearest to the middle, and then the next nearest", async () => {
    const thread = app.thread();
    // The middle will be at 0, 0. Each is drawn over those before it.
    const sql = `SELECT name, wkt::GEOMETRY AS geometry FROM (VALUES
      ('second', 'LINESTRING(-0.9 0.04, 0.9 0.04)'), ('first', 'POINT(0.02 0)'),
      ('fourth', 'POINT(-0.08 -0.06)'), ('third', 'POINT(0 -0.07)')) AS shapes(name, wkt)`;
    await thread.call("query", { sql });
    await putMap(app, thread, { viewport: { bbox: [-1, -1, 1, 1], crs: "EPSG:4326" } });
    const page = await openMap(thread);
    await drawnView(page);
    expect(await page.locator("[data-layer]").first().textContent()).toContain("4 shapes");
    const canvas = page.locator(".map-canvas canvas");
    const [from, box] = [await pixelOf(page, [0, 0]), await canvas.boundingBox()];
    await page.mouse.move(from.x, from.y + 100);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2 + 100, { steps: 4 });
    // A map that is let go while it moves glides on.
    await page.waitForTimeout(300);
    await page.mouse.up();
    await drawnView(page);
    await canvas.press("Enter");
    const opened = [];
    for (const place of [1, 2, 3, 4]) {
      const next = page.getByRole("button", { name: `${place} of 4 here` });
      await next.waitFor();
      const heading = page.locator(".map-popup h3", { hasNotText: /^Row/ });
      opened.push(await heading.textContent());
      await next.click();
    }
    expect(opened).toEqual(["first", "second", "third", "fourth"]);
  });

  test("a legend decodes the map, takes one's own breaks, and restyling is undone in order", async () => {
    const thread = app.thread();
    await thread.call("query", {
      sql: `SELECT unnest([-8, 1.2344, 1.2349, 40]::DOUBLE[]) AS change, unnest([0, 1, 2, 3]) AS x,
        ST_MakeEnvelope(x, 0, x + 1, 1) AS geometry`,
    });
    await thread.call("query", { sql: "SELECT ST_Point(2, 1.2) AS geometry" });
    await thread.call("show_layer", {
      layer: "@state:rows_1",
      color_by: "change",
      method: "quantile",
    });
    await putMap(app, thread, { viewport: { bbox: [0, 0, 4, 1], crs: "EPSG:4326" } });
    const page = await openMap(thread);
    const row = await openLayer(page, "rows_1");
    expect(await page.locator("[data-layer][data-hidden]").count()).toBe(0);
    const labels = row.locator(".map-legend li");
    await expectTexts(labels, [
      "-8 to < -2.46",
      "-2.46 to < 1.2345",
      "1.2345 to < 16.7",
      "16.7 to 40",
    ]);

    async function expectSwatchesOnMap() {
      const swatches = await row
        .locator(".map-legend rect")
        .evaluateAll((all) =>
          all.map((one) =>
            ["fill", "fill-opacity", "opacity"].map((name) => one.getAttribute(name)),
          ),
        );
      const wanted = swatches.map(([fill, own, layer], at) => {
        const { r, g, b } = parseColor(fill);
        const seen = [r, g, b].map((part, c) => LAND[c] + (part - LAND[c]) * own * layer);
        return [[at + 0.5, 0.5], seen.map(Math.round)];
      });
      await expectColors(page, wanted);
    }
    await row.getByRole("slider").fill("50");
    await expectSwatchesOnMap();

    await button(row, "Restyle").click();
    await page.getByLabel("Break 3").fill("30");
    await page.keyboard.press("Enter");
    const own = ["Under -2.46", "-2.46 to < 1.2345", "1.2345 to < 30", "30 or more"];
    await expectTexts(labels, own);
    expect(await accessibilityFaults(page)).toEqual([]);

    const slow = gate();
    await page.route("**/style", (route) => slow.opened.then(() => route.continue()));
    await page.getByLabel("Palette").selectOption("greens");
    await page.getByLabel("Classes of").selectOption("equal");
    await page.keyboard.press("Escape");
    await button(page, "Undo").click();
    slow.open();
    await expect
      .poll(
        async () =>
          (await thread.map()).intent["plumbline:layers"].find(({ id }) => id === "rows_1").style
            .color,
      )
      .toMatchObject({ palette: "greens", method: "given" });
    await expectTexts(labels, own);

    await button(row, "Restyle").click();
    await page.getByLabel("Palette").selectOption("blue_red");
    await page.getByLabel("Classes of").selectOption("quantile");
    await expectTexts(labels.first(), ["-8 to < 0"]);
  });

  test("a point's area follows its value from zero, above areas, of which only the top is tinted", async () => {
    const thread = app.thread();
    await thread.call("query", {
      sql: "SELECT unnest([100, 400]) AS n, ST_Point(unnest([1, 3]), 0.5) AS geometry",
    });
    await thread.call("show_layer", {
      layer: "@state:rows_1",
      size_by: "n",
      color_by: "n",
      palette: "reds",
    });
    await thread.call("query", {
      sql: "SELECT ST_MakeEnvelope(unnest([0, 2]), 0, unnest([2, 4]), 1) AS geometry",
    });
    await thread.call("query", { sql: "FROM rows_2 LIMIT 1" });
    await putMap(app, thread, { viewport: { bbox: [0, 0, 4, 1], crs: "EPSG:4326" } });
    const page = await openMap(thread);
    const sizes = page.locator(".map-legend[data-type=sizes]");
    await expectTexts(sizes.locator("li"), ["100", "400"]);
    const radii = await sizes
      .locator("circle")
      .evaluateAll((all) => all.map(({ r }) => r.baseVal.value));
    expect(radii).toEqual([11, 22]);
    const { colors } = (await thread.map()).intent["plumbline:layers"][0].style.color;
    const [small, large] = colors.map((hex) => Object.values(parseColor(hex)).slice(0, 3));
    const [west, , east] = await drawnView(page);
    const pixel = (east - west) / (await page.locator(".map-canvas").boundingBox()).width;
    await expectColors(page, [
      [[1 + 9 * pixel, 0.5], small],
      [[3 + 20 * pixel, 0.5], large],
      [[3 + 25 * pixel, 0.5], LAND],
    ]);
  });

  test("a rare class shows in a thinned crowd, and the legend says how it is thinned", async () => {
    const thread = app.thread();
    await thread.call("query", {
      sql: `SELECT if(range = 20100, 'rare', 'usual') AS kind,
        ST_Point(range % 200 / 20, range // 200 / 20) AS geometry FROM range(40000)`,
    });
    await thread.call("show_layer", { layer: "@state:rows_1", color_by: "kind" });
    await putMap(app, thread, { viewport: { bbox: [-30, -20, 40, 30], crs: "EPSG:4326" } });
    const page = await openMap(thread);
    await page.getByText("Extremes and rare classes are ringed").waitFor();
    await expectColors(
      page,
      [
        [
          [5, 5],
          [230, 159, 0],
        ],
      ],
      10,
    );

    // All of the weight is on that one row, which a sample would miss.
    await thread.call("query", {
      sql: "SELECT (kind = 'rare')::INT AS cases, geometry FROM rows_1",
    });
    await thread.call("show_layer", { layer: "@state:rows_1", action: "remove" });
    await thread.call("show_layer", { layer: "@state:rows_2", method: "heat", color_by: "cases" });
    await putMap(app, thread, { viewport: { bbox: [-30, -20, 40, 30], crs: "EPSG:4326" } });
    await page.reload();
    await expectColors(page, [[[0.2, 0.2], LAND]]);
    await expect.poll(async () => (await colorsAt(page, [5, 5]))[0][2]).toBeLessThan(200);
  });

  test("a drawing holds what is inside it on screen, on any copy of the world, until it is undone", async () => {
    const thread = app.thread();
    await putMap(app, thread, { viewport: { bbox: [-25, 33, 35, 62], crs: "EPSG:4326" } });
    const page = await openMap(thread);
    const draw = async (corners) => {
      await button(page, "Draw an area").click();
      await button(page, "Finish").waitFor();
      for (const corner of [...corners, corners[0]]) await clickAt(page, corner);
    };
    await draw([
      [-9, 40],
      [28, 60],
      [28, 40],
    ]);
    const chip = page
      .getByRole("list", { name: "The next question refers to" })
      .getByRole("listitem");
    await chip.waitFor();
    // Halfway along the long edge, as a web map draws it.
    const halfway = (Math.atan(Math.sinh((mercator(40) + mercator(60)) / 2)) * 180) / Math.PI;
    const { stored } = await thread.call("query", {
      sql: `SELECT ST_Contains(geometry, ST_Point(9.5, ${halfway - 0.3})) AS below,
        ST_Contains(geometry, ST_Point(9.5, ${halfway + 0.3})) AS above FROM drawing_1`,
    });
    expect(await thread.rows(stored.rows)).toEqual([{ below: true, above: false }]);
    await button(page, "Undo").click();
    await chip.waitFor({ state: "detached" });

    await putMap(app, thread, { viewport: { bbox: [-9.4, 38.5, -8.2, 38.9], crs: "EPSG:4326" } });
    await page.reload();
    await button(page, "Draw a line").click();
    await button(page, "Finish").waitFor();
    for (const longitude of [-9.2, -8.4]) await clickAt(page, [longitude, 38.72]);
    await button(page, "Finish").click();
    await chip.waitFor();
    await thread.call("get_search_area", { place: "@state:drawing_2", buffer_km: 2 });
    await thread.call("places_within_area", { area: "@state:search_area", category: "town" });
    // It is 29 km from the middle of the line.
    const lisbon = (await thread.rows("places_1")).find(({ name }) => name === "Lisbon");
    expect(lisbon.distance_m).toBeLessThan(1000);

    await putMap(app, thread, { viewport: { bbox: [140, -10, -140, 20], crs: "EPSG:4326" } });
    await page.reload();
    const [west] = await drawnView(page);
    const line = west < 0 ? -180 : 180;
    await draw([
      [line - 10, 0],
      [line + 20, 10],
      [line + 20, 0],
    ]);
    await chip.waitFor();
    const { features = [], geometry = features[0].geometry } = await thread.value("drawing_3");
    const spans = geometry.coordinates.map(([ring]) => {
      const longitudes = ring.map(([longitude]) => Math.round(longitude));
      return [Math.min(...longitudes), Math.max(...longitudes)];
    });
    expect(spans.sort()).toEqual([
      [-180, -160],
      [170, 180],
    ]);
  });
});
