import sharp from "sharp";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { accessibilityFaults, ask, PHONE, startBrowser } from "../support/browser.ts";
import { startLoopback } from "../support/loopback.ts";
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

const [RED, GREEN, BLUE, GREY] = [
  [255, 0, 0],
  [0, 160, 0],
  [0, 0, 255],
  [181, 181, 181],
];
const STREETS = { positron: "#f0e0d0", dark: "#102030" };
const [LIGHT_STREETS, DARK_STREETS] = [
  [240, 224, 208],
  [16, 32, 48],
];
const HOSTILE = '<img src="https://example.com/x.png" onerror="alert(1)">';

const [NORTH, MIDDLE, EAST] = [
  [10, 50.02],
  [10.02, 50],
  [10.06, 50.01],
];
const NOWHERE = [10.04, 50.018];
const SHOPS = `name,longitude,latitude,sales
North,${NORTH},0
"${HOSTILE.replaceAll('"', '""')}",${MIDDLE},10
East,${EAST},`;

const plain = (id, color) => ({ id, style: { color: { type: "single", color } } });

describe.skipIf(lacks("chromium"))("the map", () => {
  let browser;
  let basemap;
  beforeAll(async () => {
    browser = await startBrowser();
    basemap = await startLoopback((request) => {
      const paint = { "background-color": STREETS[request.url.split("/").at(-1)] };
      const nothing = { type: "FeatureCollection", features: [] };
      const sources = {
        s: { type: "geojson", data: nothing, attribution: "<a>Street makers</a>" },
      };
      const style = { version: 8, sources, layers: [{ id: "paper", type: "background", paint }] };
      const headers = { "access-control-allow-origin": "*" };
      return Response.json(paint["background-color"] ? style : {}, { headers });
    });
  });
  const app = useApp(() => ({ BASEMAP_STYLE_URL: `${basemap.url}/styles/positron` }));
  afterEach(() => browser.closePages());
  afterAll(() => Promise.all([browser.close(), basemap.close()]));

  async function openShops(layer = plain("shops", "#ff0000"), viewport = SMALL) {
    const thread = app.thread();
    await thread.upload("shops.csv", SHOPS);
    await putMap(app, thread, { "plumbline:layers": [layer] });
    return { thread, page: await browser.open(`${app.url}/t/${thread.id}`, { viewport }) };
  }
  const storedLayers = async (thread) => (await thread.map()).intent["plumbline:layers"];
  const button = (within, name) => within.getByRole("button", { name, exact: true });

  async function drag(page, pixels) {
    const { x, y } = await pixelOf(page, NOWHERE);
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + pixels, y, { steps: 2 });
    await page.mouse.up();
  }

  it("draws classes as its legend says, with no data apart from zero, and saves them as a PNG", async () => {
    const color = {
      type: "graduated",
      field: "sales",
      method: "given",
      breaks: [0, 10, 1500],
      colors: ["#ff0000", "#0000ff"],
      noData: "#b5b5b5",
    };
    const { page } = await openShops({ id: "shops", style: { color } });
    await expectColors(page, [
      [NORTH, RED],
      [MIDDLE, BLUE],
      [EAST, GREY],
    ]);
    const row = page.locator("[data-layer=shops]");
    expect(await row.locator("figure li").allTextContents()).toEqual([
      "Under 10",
      "10 or more",
      "No data",
    ]);
    expect(await row.textContent()).toContain("3 points");
    expect(await page.locator(".map-credits").textContent()).toBe("Street makers");
    expect(await page.locator(".map-scale").textContent()).toMatch(/^\d+\sk?m$/);

    const box = await page.locator(".map-canvas").boundingBox();
    const at = await pixelOf(page, MIDDLE);
    const saving = page.waitForEvent("download");
    await button(page, "Save the view as a PNG").click();
    const picture = sharp(await (await saving).path()).removeAlpha();
    const { width, height } = await picture.metadata();
    const has = async (area, wanted) =>
      (await picture.clone().extract(area).raw().toBuffer()).includes(
        Buffer.from([...wanted, ...wanted]),
      );
    const [left, top] = [at.x - box.x, at.y - box.y].map((place) => Math.round(place * 2) - 2);
    const legend = { left: Math.ceil(box.width * 2), top: 0, width: 400, height: 400 };
    expect(await has({ left, top, width: 4, height: 4 }, BLUE)).toBe(true);
    for (const swatch of [RED, BLUE, GREY]) expect(await has(legend, swatch)).toBe(true);
    const credits = { left: 0, top: Math.ceil(box.height * 2) + 2, width, height: 40 };
    expect(credits.top + credits.height).toBeLessThan(height);
    expect(new Set(await picture.clone().extract(credits).raw().toBuffer()).size).toBeGreaterThan(
      20,
    );
  });

  it("keeps its layers through every change of basemap, on one canvas, and falls back to outlines", async () => {
    const { page } = await openShops();
    await expectColors(page, [
      [NORTH, RED],
      [NOWHERE, LIGHT_STREETS],
    ]);
    await page.emulateMedia({ colorScheme: "dark" });
    await expectColors(page, [
      [NORTH, RED],
      [NOWHERE, DARK_STREETS],
    ]);

    await button(page, "Basemap").click();
    await page.getByRole("menuitemradio", { name: "Streets in colour" }).click();
    await page.getByText(/The street map is out of reach.*Natural Earth/).waitFor();
    await expectColors(page, [[NORTH, RED]]);
    expect(await page.locator("canvas").count()).toBe(1);
  });

  it("shows a clicked row as text, and links the selection with the table both ways", async () => {
    const { page } = await openShops();
    await expectColors(page, [[MIDDLE, RED]]);
    await clickAt(page, MIDDLE);
    const popup = page.locator(".map-popup");
    await popup.getByRole("heading", { name: HOSTILE }).waitFor();
    expect(await popup.locator("img").count()).toBe(0);
    expect(await accessibilityFaults(page)).toEqual([]);

    await button(popup, "Show in table").click();
    await page.getByRole("row", { selected: true }).getByText(HOSTILE).waitFor();
    await button(popup, "Close the pop-up").click();
    await page.getByRole("row").getByText("North").click();
    const ring = async () => {
      const [west, , east] = await drawnView(page);
      const { width } = await page.locator(".map-canvas").boundingBox();
      const beside = [6, 7, 8, 9].map((pixels) => [
        NORTH[0] + (pixels * (east - west)) / width,
        NORTH[1],
      ]);
      return colorsAt(page, ...beside);
    };
    await expect.poll(ring).toContainEqual([255, 210, 31]);
  });

  it("orders, fades, hides, restyles and removes layers, and undoes the agent's changes too", async () => {
    const { page, thread } = await openShops();
    await thread.upload("rivals.csv", SHOPS);
    await putMap(app, thread, {
      "plumbline:layers": [plain("shops", "#ff0000"), plain("rivals", "#0000ff")],
    });
    await page.reload();
    await expectColors(page, [[NORTH, BLUE]]);

    const row = await openLayer(page, "shops");
    await button(row, "Move up").click();
    await expectColors(page, [[NORTH, RED]]);
    await row.getByLabel("Opacity").fill("50");
    await expectColors(page, [[NORTH, [128, 0, 128]]]);
    await button(page, "Undo").click();
    await row.getByRole("button", { name: /^Hide/ }).click();
    await expect
      .poll(() => storedLayers(thread))
      .toMatchObject([{ id: "rivals" }, { id: "shops", visible: false }]);
    await button(page, "Undo").click();

    await ask(page, '/show_layer layer=@state:shops color="#00a000"');
    await expectColors(page, [[NORTH, GREEN]]);
    await button(page, "Undo").click();
    await expectColors(page, [[NORTH, RED]]);

    await button(row, "Restyle").click();
    await page.getByLabel("Colour by").selectOption("sales");
    await row.getByText("No data").waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.keyboard.press("Escape");
    await button(row, "Remove").click();
    await expectColors(page, [[NORTH, BLUE]]);
    await expect.poll(() => storedLayers(thread)).toMatchObject([{ id: "rivals" }]);
  });

  it("saves a pan before a message is sent, and comes back to exactly that view", async () => {
    const { page, thread } = await openShops();
    await expectColors(page, [[NORTH, RED]]);
    const framed = await thread.map();
    const requests = [];
    page.on("request", (request) => request.method() !== "GET" && requests.push(request.method()));
    await page.getByLabel("Message", { exact: true }).fill("/list_sources");
    await drag(page, 120);
    await button(page, "Send").click();
    await expect.poll(() => requests).toEqual(["PUT", "POST"]);

    const { revision, intent } = await thread.map();
    expect(revision).toBe(framed.revision + 1);
    const view = intent.viewport.bbox.map((degrees) => expect.closeTo(degrees, 5));
    expect(await drawnView(page)).toEqual(view);
    await page.reload();
    await expect.poll(() => drawnView(page)).toEqual(view);
  });

  it("puts an edit on top of a map that changed meanwhile, but lets a pan give way", async () => {
    const { page, thread } = await openShops();
    await expectColors(page, [[NORTH, RED]]);
    const viewport = { bbox: [20, 40, 21, 41], crs: "EPSG:4326" };
    await putMap(app, thread, { viewport });
    await drag(page, 120);
    await page.getByRole("button", { name: /^Hide/ }).click();

    await expect.poll(() => storedLayers(thread)).toMatchObject([{ visible: false }]);
    expect((await thread.map()).intent.viewport).toEqual(viewport);
    await expect.poll(async () => (await drawnView(page))[3]).toBeLessThan(42);
  });

  it("keeps an edit that could not be saved, and says so until it is", async () => {
    const { page, thread } = await openShops();
    await expectColors(page, [[NORTH, RED]]);
    await page.context().setOffline(true);
    await page.getByRole("button", { name: /^Hide/ }).click();
    const alert = page.getByRole("alert").filter({ hasText: "not in step" });
    await alert.waitFor();
    await page.context().setOffline(false);
    await button(alert, "Try again").click();
    await expect.poll(() => storedLayers(thread)).toMatchObject([{ visible: false }]);
    await alert.waitFor({ state: "detached" });
  });

  it("makes no thread for looking about, and one for a shape drawn by mouse or by keys", async () => {
    const threads = async () => (await app.json("/threads")).total;
    const page = await browser.open(app.url, { viewport: SMALL });
    const before = await threads();
    await page.clock.install();
    await drawnView(page);
    await button(page, "Zoom in").click();
    await page.clock.runFor(1000);
    await button(page, "Draw an area").click();
    await button(page, "Finish").waitFor();
    expect(await threads()).toBe(before);

    const corners = [
      [0, 0],
      [30, 0],
      [30, 30],
      [0, 0],
    ];
    for (const corner of corners) await clickAt(page, corner);
    await page.locator("[data-layer=drawing_1]").waitFor();
    const thread = app.thread(new URL(page.url()).pathname.split("/").at(-1));
    const shapeOf = async (name) => {
      const value = await thread.value(name);
      return (value.features?.[0] ?? value).geometry;
    };
    const [ring] = (await shapeOf("drawing_1")).coordinates;
    for (const corner of corners) {
      expect(ring).toContainEqual(corner.map((degrees) => expect.closeTo(degrees, 0)));
    }

    await button(page, "Draw a line").press("Enter");
    await button(page, "Finish").waitFor();
    for (const key of ["Space", "ArrowRight", "Space", "ArrowUp", "Space", "Enter"]) {
      await page.keyboard.press(key);
    }
    await page.locator("[data-layer=drawing_2]").waitFor();
    expect((await shapeOf("drawing_2")).type).toBe("LineString");

    await ask(page, "/list_sources");
    const [question] = (await thread.read()).messages;
    expect(question.metadata.refersTo).toContain("drawing_2");
  });

  it("frames the layers when a phone turns to the map", async () => {
    const { page } = await openShops(undefined, PHONE);
    await button(page, "Map").click();
    await expectColors(page, [
      [NORTH, RED],
      [MIDDLE, RED],
    ]);
    await page.getByRole("button", { name: /^Layers/ }).click();
    await openLayer(page, "shops");
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  it.skipIf(lacks("spatial"))(
    "draws a large layer from tiles, whose features are rows",
    async () => {
      const thread = app.thread();
      const grid = Array.from(
        { length: 30_000 },
        (_, n) => `${n % 200},${(n / 1000) % 0.2},${Math.floor(n / 200) / 1000}`,
      );
      await thread.upload(
        "grid.csv",
        `name,longitude,latitude\n${grid.join("\n")}\nOutlier,0.25,0.07`,
      );
      await putMap(app, thread, { "plumbline:layers": [plain("grid", "#ff0000")] });
      const page = await browser.open(undefined, { viewport: SMALL });
      const paths = [];
      page.on("request", (request) => paths.push(request.url()));
      await page.goto(`${app.url}/t/${thread.id}`);
      await page.locator("[data-layer=grid]").getByText("30,001 points").waitFor();
      await clickAt(page, [0.25, 0.07]);
      await page.getByRole("heading", { name: "Outlier" }).waitFor();
      expect(paths).toContainEqual(expect.stringContaining("/grid/tiles/"));
    },
  );
});
