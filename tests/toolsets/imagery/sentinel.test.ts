import { describe, expect, it } from "vitest";
import { sentinelScene, toDegrees, toUtm, utmBox } from "../../support/cog-fixtures.ts";
import { during, pictureOf, useImagery } from "../../support/imagery.ts";

const imagery = useImagery();
const { threadWith } = imagery;

const ZONE = 32633;
const [X, Y] = [520_000, 5_100_000];
const box = (west, south, east, north) => [X + west, Y + south, X + east, Y + north];
const at = (east, north) => toDegrees(ZONE, [X + east, Y + north]);
const area = (...edges) => utmBox(ZONE, box(...edges));

const FOREST = { red: 500, green: 800, blue: 400, nir: 3500, scl: 4 };
const CLOUD = { red: 8000, green: 8000, blue: 8000, nir: 8000, scl: 9 };

function scene(id, date, valueAt, { edges = [0, 0, 1000, 1000], ...properties } = {}) {
  const grid = { id, date, properties, epsg: ZONE, box: box(...edges) };
  return sentinelScene(grid, (x, y) => valueAt(x - X, y - Y));
}
const addScene = (...described) => imagery.stac.addSentinel(scene(...described));

async function fetched(view, feature = area(100, 100, 900, 900)) {
  const thread = await threadWith(feature);
  const { text } = await thread.call("fetch_sentinel_image", during(2023, { view }));
  const [figures] = view === "ndvi" ? await thread.rows("ndvi_1") : [];
  return { text, figures, picture: await pictureOf(thread, "sentinel_image_1") };
}

describe("choosing a scene", () => {
  it("goes by the cloud over the area itself, not over its box or the whole tile", async () => {
    addScene("clear_tile", "2023-08-18", (x, y) => (x + y < 700 ? CLOUD : FOREST), {
      "eo:cloud_cover": 1,
    });
    addScene("clear_here", "2023-08-20", (x, y) => (x + y > 1050 ? CLOUD : FOREST), {
      "eo:cloud_cover": 60,
    });
    addScene("half_empty", "2023-08-22", (x) =>
      x < 400 ? { red: 0, green: 0, blue: 0, nir: 0, scl: 0 } : FOREST,
    );
    const triangle = area(100, 100, 900, 900);
    triangle.geometry.coordinates[0].splice(2, 1);
    const { text, picture } = await fetched("true_color", triangle);
    expect(picture).toMatchObject({ item_id: "clear_here", cloud_cover: 0, resolution_m: 10 });
    expect(text).toContain("clearest over the area of 3 days checked");
    expect(imagery.stac.asked("clear_tile/red")).toEqual([]);
  });

  it("looks past the first few days, and includes the last day asked for", async () => {
    const cloudy = scene("", "", () => CLOUD);
    for (let day = 10; day < 17; day++) {
      imagery.stac.addSentinel({ ...cloudy, id: `cloudy_${day}`, date: `2023-03-${day}` });
    }
    addScene("last", "2023-12-31", () => FOREST, { "eo:cloud_cover": 80 });
    expect((await fetched("true_color")).picture.item_id).toBe("last");
  });

  it("takes the next clearest day when a file of the best is bad, and says so", async () => {
    const best = scene("best", "2023-08-18", () => FOREST);
    imagery.stac.addSentinel({ ...best, bands: { ...best.bands, red: undefined } });
    addScene("next", "2023-08-20", (x) => (x < 200 ? CLOUD : FOREST));
    const { text, picture } = await fetched("true_color");
    expect(picture.item_id).toBe("next");
    expect(text).toContain("Could not be read: best (HTTP 404)");
  });

  it("joins one day's tiles across the date line", async () => {
    const [x, y] = toUtm(32760, [180, -16.8]).map(Math.round);
    const [eastX, eastY] = toUtm(32701, [180, -16.8]).map(Math.round);
    for (const [id, epsg, edges, bbox] of [
      ["west", 32760, [x - 1000, y - 600, x + 100, y + 600], [179.9, -16.9, 180, -16.7]],
      [
        "east",
        32701,
        [eastX - 100, eastY - 600, eastX + 1000, eastY + 600],
        [-180, -16.9, -179.9, -16.7],
      ],
    ]) {
      const made = sentinelScene({ id, date: "2023-08-18", epsg, box: edges }, () => FOREST);
      imagery.stac.addSentinel({ ...made, bbox });
    }
    const side = (from, to) => [
      [
        [from, -16.803],
        [to, -16.803],
        [to, -16.797],
        [from, -16.797],
        [from, -16.803],
      ],
    ];
    const geometry = {
      type: "MultiPolygon",
      coordinates: [side(179.995, 180), side(-180, -179.995)],
    };
    const { picture, figures } = await fetched("ndvi", {
      type: "Feature",
      properties: {},
      geometry,
    });
    expect(picture).toMatchObject({ item_count: 2, coverage: 1 });
    expect(figures.pixels).toBe(picture.width * picture.height);
  });

  it("says when there is none", async () => {
    const thread = await threadWith(area(100, 100, 900, 900));
    const result = await thread.attempt("fetch_sentinel_image", during(2023));
    expect(result).toMatchObject({
      error: "not_found",
      detail: expect.stringContaining("Widen the dates"),
    });
  });
});

describe("reflectance", () => {
  const raised = { red: 1500, green: 1800, blue: 1400, nir: 4500, scl: 4 };
  const facts = (baseline, applied) => ({
    "s2:processing_baseline": baseline,
    "earthsearch:boa_offset_applied": applied,
  });

  it.each([
    ["an old baseline", FOREST, facts("03.01", false), 0.75],
    ["an old baseline over bright ground", raised, facts("03.01", false), 0.5],
    ["an offset already removed, whatever raster:bands says", raised, facts("05.09", true), 0.5],
    ["an offset still in the values", raised, facts("05.09", false), 0.75],
    ["an offset that is claimed but absent", FOREST, facts("04.00", false), 0.75],
  ])("gives the right NDVI for %s", async (_, values, properties, ndvi) => {
    addScene("scene", "2023-08-18", () => values, properties);
    expect((await fetched("ndvi")).figures.ndvi_mean).toBe(ndvi);
  });

  it("gives the same ground the same colour, with or without an offset or bright neighbours", async () => {
    addScene("plain", "2023-08-18", () => FOREST);
    const plain = (await fetched("true_color")).picture.at(at(200, 500));
    imagery.stac.reset();
    addScene("raised", "2023-08-18", (x) => (x < 600 ? raised : CLOUD), facts("05.09", false));
    expect((await fetched("true_color")).picture.at(at(200, 500))).toEqual(plain);
    expect(plain[1]).toBeGreaterThan(Math.max(plain[0], plain[2]));
  });

  it("leaves cloud and its shadow out of NDVI, and says how much there was", async () => {
    const shadow = { ...FOREST, nir: 600, scl: 3 };
    addScene("scene", "2023-08-18", (x) => (x < 300 ? CLOUD : x < 500 ? shadow : FOREST));
    const { text, figures, picture } = await fetched("ndvi");
    expect(figures).toMatchObject({ ndvi_mean: 0.75, ndvi_min: 0.75 });
    expect(figures.valid_share).toBeCloseTo(0.5, 1);
    expect([picture.at(at(200, 500))[3], picture.at(at(700, 500))[3]]).toEqual([0, 255]);
    expect(text).toMatch(/cloud or shadow over (49|50)/);
  });
});
