import { color as parseColor } from "d3-color";
import { describe, expect, test } from "vitest";
import { accessibilityFaults } from "../support/browser.ts";
import { clickAt, drawnView, expectColors, openLayer, putMap, SMALL } from "../support/map.ts";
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
    const { features = [], geometry = features[0].geometry } = await thread.value("drawing_2");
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
