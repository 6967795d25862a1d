import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import sqlite from "node-sqlite3-wasm";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { descendants, elementsIn } from "../../src/base/xml.ts";
import { useApp } from "../support/app.ts";
import { RELEASE, startFakeOverture } from "../support/fake-overture.ts";
import { exported, readWithGdal, unzip } from "../support/files.ts";
import { startLoopback } from "../support/loopback.ts";
import { lacks } from "../support/needs.ts";
import { overtureFile } from "../support/overture-files.ts";
import { runCommand } from "../support/process.ts";
import { CAFES, findCafes, NEWER_CAFES } from "../support/replay-fixture.ts";
import { calling, useScriptedModel } from "../support/scripted-app.ts";
import { isolatedSettings } from "../support/settings.ts";

const MARKUP = `<img src=x onerror="alert(1)"> & O'Neil\\`;
const SITES = `name,kind,visits,lon,lat\n"${MARKUP.replaceAll('"', '""')}",a,10,-122.401,37.781\nQuay,b,30,-122.402,37.779\nYard,b,50,-122.398,37.779\n`;
/** Too large to be written into a recipe. */
const LEDGER = ["entry,amount", ...Array.from({ length: 9000 }, (_, n) => `entry ${n},${n}`)].join(
  "\n",
);

const folder = await mkdtemp(join(tmpdir(), "plumbline-bundle-test-"));
const overture = await startFakeOverture({ place: [await overtureFile("place", CAFES)] });
const model = useScriptedModel();
const site = await startLoopback(() => new Response("day,rain\nMon,3\n"));
const app = useApp(() => ({
  ...model.env,
  ...overture.env,
  ALLOWED_DATA_HOSTS: new URL(site.url).host,
}));
afterAll(() => Promise.all([overture.close(), site.close(), rm(folder, { recursive: true })]));

let thread;
let files;
const text = (path) => Buffer.from(files[path]).toString();

async function saved(name, content) {
  const path = join(folder, name);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content);
  return path;
}

/** In an empty data folder, with no model, and no network unless `env` gives one. */
async function replay(args, env = {}) {
  const isolated = await isolatedSettings();
  return runCommand(["replay", ...args], { ...isolated.env, ...env }).finally(isolated.remove);
}

async function stylesIn(content) {
  const database = new sqlite.Database(await saved("styles.gpkg", content));
  const rows = database.all(
    "SELECT f_table_name AS name, styleQML AS qml FROM layer_styles WHERE useAsDefault",
  );
  database.close();
  return Object.fromEntries(rows.map(({ name, qml }) => [name, elementsIn(qml, "qgis")[0]]));
}

beforeAll(async () => {
  thread = app.thread();
  await findCafes(thread, model);
  await thread.upload("sites.csv", SITES);
  await thread.upload("ledger.csv", LEDGER);
  await thread.call("load_url", { url: `${site.url}/weather.csv` });
  await thread.call("show_layer", {
    layer: "@state:sites",
    color_by: "name",
    size_by: "visits",
    title: MARKUP,
  });
  await thread.call("show_layer", {
    layer: "@state:places_1",
    color_by: "distance_m",
    breaks: [200, 400],
  });
  const sql = "SELECT category, count(*) AS n FROM overture_places GROUP BY ALL ORDER BY n DESC";
  const answer = `There are 77 bakeries. ${MARKUP} ![a](https://example.org/a.png) [b](javascript:alert)`;
  model.script(
    calling("chart", { sql, area: "@state:search_area_1", title: "Places by kind" }),
    answer,
    answer,
  );
  await thread.ask(`Chart them </h3>${MARKUP}`);

  const response = await app.request(`${thread.path}/bundle`);
  expect(response.headers.get("content-disposition")).toMatch(/which-cafes-are-within.*\.zip/);
  const archive = new Uint8Array(await response.arrayBuffer());
  await saved("work.zip", archive);
  files = await unzip(archive);
}, 120_000);

describe("the download", () => {
  it("holds every table as CSV, the chart, and the uploads as they came", async () => {
    expect(text("tables/places_1.csv").trim().split("\n")).toHaveLength(5);
    expect(text("tables/rows_1.csv")).toBe("category,n\ncafe,4\nmusic_venue,1\n");
    expect(await sharp(files["charts/spec_1.png"]).metadata()).toMatchObject({ format: "png" });
    expect(
      text(
        Object.keys(files).find((path) => path.endsWith("/ledger.csv") && path.startsWith("data/")),
      ),
    ).toBe(LEDGER);
  });

  it.skipIf(lacks("gdal"))("holds a GeoPackage of every layer and table", async () => {
    const { summary, warnings } = await readWithGdal("a.gpkg", files["layers.gpkg"]);
    expect(warnings).toBe("");
    const names = [...summary.matchAll(/Layer name: (.*)/g)].map(([, name]) => name);
    expect(names.toSorted()).toEqual([
      "layer_styles",
      "ledger",
      "place_1",
      "places_1",
      "rows_1",
      "search_area_1",
      "sites",
      "weather",
    ]);
  });

  it("styles each layer as the map does, with a value on a break in the class above", async () => {
    const { places_1, sites, search_area_1 } = await stylesIn(files["layers.gpkg"]);
    const all = (style, name) => descendants(style, name).map(({ attributes }) => attributes);
    expect(all(places_1, "rule").map(({ label, filter }) => [label, filter])).toEqual([
      ["Under 200", '"distance_m" < 200'],
      ["200 to < 400", '"distance_m" >= 200 AND "distance_m" < 400'],
      ["400 or more", '"distance_m" >= 400'],
    ]);
    expect(all(sites, "rule")).toContainEqual(
      expect.objectContaining({
        label: MARKUP,
        filter: String.raw`to_string("name") = '<img src=x onerror="alert(1)"> & O''Neil\\'`,
      }),
    );
    expect(all(search_area_1, "renderer-v2")).toMatchObject([{ type: "singleSymbol" }]);
    expect(all(search_area_1, "symbol")).toMatchObject([{ type: "fill" }]);
    expect(await stylesIn(await exported(app, thread, "places_1", "gpkg"))).toEqual({ places_1 });
  });

  it("has a report that marks traced figures, loads nothing, and keeps text as text", () => {
    const report = text("report.html");
    const copied = report.replace(/<style>.*?<\/style>|<[^>]*>/gs, "");
    expect(copied).toContain("There are 4 [1] cafes");
    expect(copied).toMatch(/\[1\] 4: the number of rows in Cafes within 500 m/);
    expect(copied.match(/There are 77 \(not checked\)/g)).toHaveLength(1);
    expect(report).not.toMatch(/\bcorrect/i);
    expect(report).toContain("&lt;img src=x");
    expect(report).not.toMatch(/<img src=x|<script|<[^>]*(src|href)="(?!data:|#)/);
    const maps = report
      .match(/<svg viewBox.*?<\/svg>/gs)
      .map((map) => map.match(/<circle/g).length);
    expect([maps[0], maps.at(-1)]).toEqual([1 + 4, 1 + 4 + 3]);
    for (const [, id] of report.matchAll(/href="#([^"]+)"/g))
      expect(report).toContain(`id="${id}"`);
  });
});

describe("plumbline replay", { timeout: 120_000 }, () => {
  it("runs a download from its saved rows, after the release is gone, and with another file", async () => {
    const ledger = await saved(
      "new ledger.csv",
      `${LEDGER.replace("entry 7,7", "entry 7,70")}\nlate entry,1`,
    );
    const out = join(folder, "again.zip");
    const { code, stdout } = await replay([
      join(folder, "work.zip"),
      "--input",
      `ledger=${ledger}`,
      "--out",
      out,
    ]);
    expect(stdout).toContain("ledger: 9,000 rows, now 9,001: 1 added, 1 altered");
    expect(stdout).toContain("~ entry 7: amount 7 → 70");
    expect(stdout).toContain(
      "The results differ. 9 steps: 7 the same, 1 changed, 1 taken from saved results.",
    );
    expect(code).toBe(1);
    expect(
      Buffer.from((await unzip(await readFile(out)))["tables/ledger.csv"]).toString(),
    ).toContain("late entry,1");
  });

  it("runs an unpacked download, and exits 0 when all is the same", async () => {
    for (const [path, content] of Object.entries(files))
      await saved(join("unpacked", path), content);
    const { code, stdout } = await replay([join(folder, "unpacked"), "--json"]);
    const { same, steps } = JSON.parse(stdout);
    expect(steps.filter(({ status }) => status !== "same")).toMatchObject([
      { tool: "load_url", status: "restored" },
    ]);
    expect([same, code]).toEqual([true, 0]);
  });

  it("runs a bare recipe on a newer release, and reads no file outside its folder", async () => {
    const next = await startFakeOverture({ place: [await overtureFile("place", NEWER_CAFES)] });
    next.releases = ["2026-12-16.0"];
    const recipe = await app.json(`${thread.path}/recipe`);
    const upload = recipe.steps.find(({ arguments: given }) => given.file === "ledger.csv");
    recipe.steps.push({
      ...upload,
      arguments: { file: "../outside.csv" },
      outputs: [{ ...upload.outputs[0], name: "other" }],
    });
    const path = await saved("bare/recipe.json", JSON.stringify(recipe));
    await symlink(await saved("outside.csv", LEDGER), join(folder, "bare/ledger.csv"));

    const { code, stdout } = await replay([path, "--json"], next.env).finally(() => next.close());
    const { steps, releases } = JSON.parse(stdout);
    expect(steps[2].changes[0].counts).toEqual({ added: 2, removed: 1, altered: 1 });
    expect(releases).toEqual([{ name: "Overture places", was: RELEASE, now: "2026-12-16.0" }]);
    expect(steps.filter(({ tool }) => tool === "upload")).toMatchObject([
      { status: "same" },
      { status: "failed", reason: expect.stringContaining("--input ledger=FILE") },
      { status: "failed", reason: expect.stringContaining("is not in the recipe") },
    ]);
    expect(code).toBe(1);
  });

  it("requests an address only if allowed, with its secrets from the environment", async () => {
    const keyed = app.thread();
    await keyed.call("load_url", { url: `${site.url}/weather.csv?appid=sesame` });
    const path = await saved("keyed.json", JSON.stringify(await app.json(`${keyed.path}/recipe`)));
    const run = (env) =>
      replay([path, "--allow", "load_url"], { ALLOWED_DATA_HOSTS: new URL(site.url).host, ...env });
    site.requests.length = 0;
    const name = "SECRET_APPID_FOR_127_0_0_1";
    expect(await run()).toMatchObject({ code: 1, stdout: expect.stringContaining(name) });
    expect((await run({ [name]: "sesame" })).code).toBe(0);
    expect(site.requests.map(({ url }) => url.search)).toEqual(["?appid=sesame"]);
  });

  it("refuses a recipe of a later version", async () => {
    const path = await saved(
      "later.json",
      JSON.stringify({ format: "plumbline-recipe", version: 3 }),
    );
    expect(await replay([path])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Upgrade Plumbline"),
    });
  });
});
