import sharp from "sharp";
import { afterAll, describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { startFakeOverture } from "../support/fake-overture.ts";
import {
  collection,
  convertWithGdal,
  exported,
  feature,
  readWithGdal,
  workbook,
  zip,
} from "../support/files.ts";
import { FLOOD_ZONES, floodPlainFiles } from "../support/flood-plain.ts";
import { lacks } from "../support/needs.ts";
import { expectSameReplay } from "../support/replay.ts";
import { calling, useScriptedModel } from "../support/scripted-app.ts";

let overture;
const model = useScriptedModel();
const app = useApp(async () => {
  overture = await startFakeOverture(await floodPlainFiles());
  return { ...model.env, ...overture.env };
});
afterAll(() => overture.close());

/** One turn, in which the model makes one call, which may not fail. */
async function turn(thread, question, tool, parameters) {
  model.script(calling(tool, parameters), "Here it is.");
  const { calls, answer } = await thread.ask(question);
  expect([calls.filter(({ error }) => error), answer]).toEqual([[], "Here it is."]);
  return calls[0];
}

async function evictionsOnCounties() {
  const thread = app.thread();
  const code = (value) => ({ value, format: "00000" });
  const rows = [
    ["Evictions filed, 2024"],
    [],
    ["County code", "Evictions", "Renters"],
    [code(1001), 120, 6000],
    [code(6037), 45_000, 1_800_000],
    [code(36_061), 0, 570_000],
    [code(99_999), 7, 100],
    ["Total", 45_127, 2_376_100],
  ];
  await thread.upload("evictions.xlsx", await workbook({ 2024: rows }));
  const join = await turn(thread, "Put these on counties", "join_table", {
    table: "@state:evictions",
    boundaries: "us_counties",
  });
  return { thread, ...join };
}

it("evictions by county code, mapped, then per 1,000 renters", async () => {
  const { thread, stored, text } = await evictionsOnCounties();
  expect(model.requests[0].tools.map((tool) => tool.function.name)).toContain("join_table");
  expect((await thread.rows("evictions"))[0]["County code"]).toBe("01001");
  expect(text).toMatch(/Of 4 rows: 3 matched, 1 unmatched.*99999/s);
  expect(await thread.rows(stored.join_report)).toMatchObject([
    { status: "unmatched", value: "99999", Evictions: 7 },
  ]);

  await turn(thread, "Map it", "show_layer", {
    layer: `@state:${stored.joined}`,
    color_by: "Evictions",
  });
  const { style } = (await thread.map()).intent["plumbline:layers"].at(-1);
  expect(style.color).toMatchObject({ field: "Evictions", noData: expect.any(String) });

  const sql = `SELECT name, 1000 * Evictions / Renters AS rate, geometry FROM ${stored.joined}`;
  const rates = await thread.rows(
    (await turn(thread, "Per 1,000 renters", "query", { sql })).stored.rows,
  );
  expect(rates).toHaveLength(3233);
  const known = rates.filter(({ rate }) => rate !== null).map(({ name, rate }) => [name, rate]);
  expect(Object.fromEntries(known)).toEqual({ Autauga: 20, "Los Angeles": 25, "New York": 0 });
  await expectSameReplay(app, thread);
});

describe.skipIf(lacks("spatial", "gdal"))("with GDAL", () => {
  it("a flood zone in feet, the buildings inside it, then by neighbourhood", async () => {
    const { "in.json": _, ...shapefile } = await convertWithGdal(
      { "in.json": collection(FLOOD_ZONES.map((shape) => feature(shape, { zone: "AE" }))) },
      ["zones.shp", "in.json", "-t_srs", "EPSG:2263"],
    );
    const thread = app.thread();
    const { notes } = await thread.upload("flood.zip", await zip(shapefile));
    expect(notes.join(" ")).toMatch(/Reprojected from EPSG:2263.*Repaired 1 invalid shape/);

    const inside = await turn(thread, "Which buildings are inside?", "fetch_features", {
      type: "buildings",
      area: "@state:flood",
    });
    expect(await thread.rows(inside.stored.features)).toHaveLength(5);

    const { stored } = await turn(thread, "By neighbourhood", "join_table", {
      table: `@state:${inside.stored.features}`,
      boundaries: "neighborhood",
    });
    const counts = (await thread.rows(stored.joined)).map(({ name, row_count }) => [
      name,
      row_count,
    ]);
    expect(Object.fromEntries(counts)).toEqual({ West: 3, Middle: 0, East: 2 });
    expect(await thread.rows(stored.join_report)).toEqual([]);
    await expectSameReplay(app, thread);
  });
});

describe.skipIf(lacks("gdal"))("taking the work away", () => {
  it("a layer goes to QGIS, and a chart to the desk", async () => {
    const { thread, stored } = await evictionsOnCounties();
    const file = await exported(app, thread, stored.joined, "gpkg");
    const { summary, features } = await readWithGdal("a.gpkg", file);
    expect(features).toHaveLength(3233);
    expect(
      features.find(({ properties }) => properties.fips === "01001").properties.Evictions,
    ).toBe(120);
    expect(summary).toMatch(/evictions\.xlsx.*US Census Bureau.*ID\["EPSG",4326\]/s);

    const sql = `SELECT name, Evictions FROM ${stored.joined} WHERE row_count > 0`;
    const chart = await turn(thread, "And a PNG for the desk", "chart", {
      sql,
      title: "Evictions",
    });
    const picture = await exported(app, thread, chart.stored.spec, "png");
    expect(await sharp(picture).metadata()).toMatchObject({ format: "png" });
    await expectSameReplay(app, thread);
  });
});
