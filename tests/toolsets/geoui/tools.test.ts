import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { useApp } from "../../support/app.ts";
import {
  AEROSOL,
  binAt,
  COASTLINES,
  FIRES,
  NIGHT_PICTURE,
  SALINITY,
  SEA_TEMPERATURE,
  startFakeGibs,
  TRUE_COLOR,
} from "../../support/fake-gibs.ts";
import { putMap } from "../../support/map.ts";
import { calling, useScriptedModel } from "../../support/scripted-app.ts";

const RENDER = "geo_ui_render_intent_tool";
const GET_STATE = "geo_ui_get_state_tool";
const SITE = "https://worldview.earthdata.nasa.gov/";
const CALIFORNIA = [-125, 32, -114, 42];
const SMOKE = {
  viewport: { bbox: CALIFORNIA },
  time: { instant: "2020-09-09" },
  layers: [{ id: TRUE_COLOR }, { id: AEROSOL, opacity: 0.7 }],
};

let gibs;
beforeAll(async () => {
  gibs = await startFakeGibs();
});
const model = useScriptedModel();
const app = useApp(() => ({ ...gibs.env, ...model.env }));
afterAll(() => gibs.close());

const intentOf = async (thread) => (await thread.map()).intent;
const idsOf = (layers) => layers.map(({ id }) => id);
const linkOf = async (thread, { stored }) =>
  Object.fromEntries(new URL(await thread.value(stored.url)).searchParams);

async function showing(intent) {
  const thread = app.thread();
  await thread.call(RENDER, { intent });
  return thread;
}

describe("rendering an intent", () => {
  it("sets the map, and stores the intent and its Worldview link", async () => {
    const thread = app.thread();
    const result = await thread.call(RENDER, { intent: SMOKE, embed_mode: true });
    expect(await intentOf(thread)).toMatchObject(SMOKE);
    expect(await thread.value(result.stored.intent)).toEqual(await intentOf(thread));
    expect(await linkOf(thread, result)).toEqual({
      v: "-125,32,-114,42",
      l: `${AEROSOL}(opacity=0.7),${TRUE_COLOR}`,
      t: "2020-09-09",
      em: "true",
    });
  });

  it("replaces everything but the thread's own layers", async () => {
    const thread = await showing({ ...SMOKE, "compare:layers": SMOKE.layers });
    await thread.upload("stores.csv", "name,lon,lat\nA,-120,37\n");
    const { text } = await thread.call(RENDER, { intent: { layers: [{ id: COASTLINES }] } });
    const intent = await intentOf(thread);
    expect(Object.keys(intent).filter((key) => /^(compare|time)/.test(key))).toEqual([]);
    expect([idsOf(intent.layers), idsOf(intent["plumbline:layers"])]).toEqual([
      [COASTLINES],
      ["stores"],
    ]);
    expect(text).toContain("own layers are not in the link");
    expect(text).toContain(`Taken off the map: ${TRUE_COLOR}, ${AEROSOL}.`);
    expect((await thread.attempt(RENDER, { intent: { layers: ["stores"] } })).detail).toMatch(
      /thread's own/,
    );

    await thread.call(RENDER, { intent: { "plumbline:layers": [] } });
    expect((await intentOf(thread))["plumbline:layers"]).toEqual([]);
  });

  it("takes a model's shorthands", async () => {
    const thread = await showing({
      viewport: { bbox: "-125,32,-114,42" },
      time: "2020-09-09",
      layers: [TRUE_COLOR, { id: AEROSOL, opacity: "0.7" }],
    });
    expect(await intentOf(thread)).toMatchObject(SMOKE);
  });

  it("says which date it chose: yesterday, or the last of a layer that has ended", async () => {
    const thread = app.thread();
    const { text } = await thread.call(RENDER, { intent: { layers: [{ id: SALINITY }] } });
    expect(text).toContain("No date was given, so it is 2015-06-01");
    await thread.call(RENDER, { intent: { layers: [{ id: AEROSOL }] } });
    const age = Date.now() - Date.parse((await intentOf(thread)).time.instant);
    expect(Math.floor(age / 86_400_000)).toBe(1);
  });

  const styled = (id, styling) => ({ ...SMOKE, layers: [{ id, ...styling }] });
  // biome-ignore format: a case to a line
  it.each([
    ["a misspelt id", { layers: [{ id: "MODIS_Aqua_Aerosol_Optical_Depth" }] }, "unknown_layer", AEROSOL],
    ["plain words for an id", { layers: [{ id: "salinity" }] }, "unknown_layer", SALINITY],
    ["a foreign prefix", { "animate:fps": 2 }, "unsupported_extension", "compare, chart, raster-styling, plumbline"],
    ["a date with nothing to show", { layers: [{ id: AEROSOL }], time: "2020-09-12" }, "no_data", "2020-09-11 and 2020-09-14"],
    ["an unknown palette", styled(AEROSOL, { "raster-styling:palettes": ["viridis"] }), "unsupported_value", "cb_safe_1"],
    ["limits that hide everything", styled(AEROSOL, { "raster-styling:min": 50 }), "unsupported_value", "scale runs from"],
    ["recolouring a picture", styled(TRUE_COLOR, { "raster-styling:max": 1 }), "unsupported_value", "no scale"],
  ])("refuses %s, and leaves the map alone", async (_fault, intent, error, advice) => {
    const thread = app.thread();
    expect(await thread.attempt(RENDER, { intent })).toMatchObject({ error, detail: expect.stringContaining(advice) });
    expect((await thread.map()).revision).toBe(0);
  });

  it("says what the map cannot show, and offers the link", async () => {
    const intent = {
      ...SMOKE,
      viewport: { crs: "EPSG:3413" },
      layers: [{ id: AEROSOL }, { id: TRUE_COLOR }],
    };
    const { text } = await app.thread().call(RENDER, { intent });
    expect(text).toMatch(/hides MODIS_Aqua.*cannot draw a polar view.*p=arctic/s);
  });

  it("writes limits into the link on the edges of the layer's bins", async () => {
    const thread = app.thread();
    const result = await thread.call(RENDER, {
      intent: styled(SEA_TEMPERATURE, { "raster-styling:min": 14.45, "raster-styling:max": 20.05 }),
    });
    expect((await linkOf(thread, result)).l).toBe(`${SEA_TEMPERATURE}(min=14.4,max=20.1)`);
  });
});

describe("changing one thing", () => {
  it("moves both sides a day later, in the view that the user left", async () => {
    const thread = await showing({
      ...SMOKE,
      "compare:layers": SMOKE.layers,
      "compare:time": "2020-08-31",
    });
    await putMap(app, thread, { viewport: { bbox: [0, 0, 5, 5] } });
    await thread.call(RENDER, { shift_days: 1 });
    expect(await intentOf(thread)).toMatchObject({
      viewport: { bbox: [0, 0, 5, 5] },
      layers: SMOKE.layers,
      time: { instant: "2020-09-10" },
      "compare:time": { instant: "2020-09-01" },
    });
  });

  it("keeps two dates of one stack drawn alike", async () => {
    const thread = await showing(SMOKE);
    await thread.call(RENDER, { merge: true, intent: { "compare:time": "2020-09-08" } });
    await thread.call(RENDER, {
      merge: true,
      intent: { layers: [{ id: AEROSOL, "raster-styling:max": 0.5 }, "VIIRS_Black_Marble"] },
    });
    const intent = await intentOf(thread);
    expect(intent.layers).toMatchObject([
      { id: TRUE_COLOR },
      { id: "VIIRS_Black_Marble" },
      { opacity: 0.7, "raster-styling:max": 0.5 },
    ]);
    expect(intent["compare:layers"]).toEqual(intent.layers);
  });

  it("leaves a side B of other layers as it is", async () => {
    const thread = await showing({ ...SMOKE, "compare:layers": [SEA_TEMPERATURE] });
    await thread.call(RENDER, { merge: true, intent: { layers: [FIRES] } });
    expect(idsOf((await intentOf(thread))["compare:layers"])).toEqual([SEA_TEMPERATURE]);
  });

  it("removes layers and extensions, and a chart along with its layer", async () => {
    const thread = await showing({
      ...SMOKE,
      "compare:layers": SMOKE.layers,
      "chart:layer": AEROSOL,
      "chart:time": { start: "2020-09-09", end: "2020-09-09" },
    });
    await thread.call(RENDER, { remove: [AEROSOL, "compare"] });
    const intent = await intentOf(thread);
    expect(Object.keys(intent).filter((key) => /^(compare|chart)/.test(key))).toEqual([]);
    expect(idsOf(intent.layers)).toEqual([TRUE_COLOR]);
    expect((await thread.attempt(RENDER, { remove: ["smoke"] })).detail).toContain(
      `It has: ${TRUE_COLOR}.`,
    );
  });

  it("loses neither of two changes made at once", async () => {
    const thread = await showing(SMOKE);
    const adding = (id) => ({
      name: RENDER,
      arguments: { merge: true, intent: { layers: [{ id }] } },
    });
    model.script({ calls: [adding(FIRES), adding(COASTLINES)] }, "Added.");
    await thread.ask("Add fires and coastlines");
    expect(idsOf((await intentOf(thread)).layers).sort()).toEqual([
      COASTLINES,
      AEROSOL,
      FIRES,
      TRUE_COLOR,
    ]);
  });
});

describe("a Worldview link", () => {
  const link = `${SITE}?v=-10,30,10,50&l=HLS_Customizable_Landsat,${AEROSOL}(disabled=1),${TRUE_COLOR}&t=2020-09-12-T10%3A00%3A00Z`;

  it("opens when it is pasted, with no model, saying what cannot be shown", async () => {
    const thread = app.thread();
    const { calls } = await thread.ask(link);
    expect(await intentOf(thread)).toMatchObject({
      viewport: { bbox: [-10, 30, 10, 50] },
      layers: [{ id: TRUE_COLOR }, { id: AEROSOL }, { id: "HLS_Customizable_Landsat" }],
    });
    expect(calls[0].text).toMatch(
      /no image for 2020-09-12.*HLS_Customizable_Landsat is not in.*"disabled"/s,
    );
    expect(model.requests).toEqual([]);
  });

  it("is read without changing the map, and its layers can then be written back", async () => {
    const thread = app.thread();
    const intent = await thread.value((await thread.call(GET_STATE, { url: link })).stored.intent);
    expect((await thread.map()).revision).toBe(0);
    expect((await linkOf(thread, await thread.call(RENDER, { intent }))).l).toContain(
      "HLS_Customizable_Landsat",
    );
    expect((await app.thread().attempt(RENDER, { intent })).error).toBe("unknown_layer");
  });
});

it("reads the thread's map, and lists its extensions", async () => {
  const thread = await showing(SMOKE);
  expect(await thread.value((await thread.call(GET_STATE)).stored.intent)).toMatchObject(SMOKE);
  const listed = await thread.call("geo_ui_list_intent_extensions_tool");
  expect(listed.text).toContain("compare:layers (required)");
  expect((await thread.value(listed.stored.extensions)).map(({ name }) => name)).toEqual([
    "compare",
    "chart",
    "raster-styling",
    "plumbline",
  ]);
});

describe("conversations", () => {
  const lastRequest = () => JSON.stringify(model.requests.at(-1).messages);

  it("shows smoke, sets it against the day before, says a missing day, and links to it", async () => {
    const thread = app.thread();
    model.script(
      calling("find_nasa_layers", { words: "smoke", date: "2020-09-14" }),
      calling(RENDER, { intent: { ...SMOKE, time: { instant: "2020-09-14" } } }),
      "Here is the smoke.",
    );
    const shown = await thread.ask("Smoke over California on 14 September 2020");
    expect(shown.calls[0].text).toMatch(new RegExp(`^${AEROSOL}: .*values`));
    const offered = model.requests[0].tools
      .map((tool) => tool.function)
      .filter(({ name }) => /geo_ui|nasa/.test(name));
    expect(offered.map(({ name }) => name)).toEqual([
      RENDER,
      "find_nasa_layers",
      "show_nasa_layer",
    ]);
    expect(JSON.stringify(offered).length).toBeLessThan(2300);

    model.script(
      calling(RENDER, { merge: true, intent: { "compare:time": { instant: "2020-09-13" } } }),
      "That day is missing.",
    );
    const compared = await thread.ask("Against the day before");
    expect(compared.calls[0].text).toContain(
      `${AEROSOL} has no image for 2020-09-13 (nearest: 2020-09-11 and 2020-09-14)`,
    );

    await putMap(app, thread, { "compare:time": { instant: "2020-09-11" }, "compare:mode": "spy" });
    model.script(calling(RENDER, { merge: true }), "Here is the link.");
    const linked = await thread.ask("Open it in Worldview");
    expect(JSON.stringify(model.requests.at(-2).messages)).toContain("Compared (spy");
    expect(await linkOf(thread, linked.calls[0])).toMatchObject({
      t: "2020-09-14",
      t1: "2020-09-11",
      cm: "spy",
    });
  });

  it("gives a chart's values as a table that can be queried, with their source", async () => {
    const thread = await showing(SMOKE);
    const chart = {
      "chart:layer": AEROSOL,
      "chart:area": [-123, 36, -120, 39],
      "chart:time": { start: "2020-09-10", end: "2020-09-14" },
    };
    const { stored, text } = await thread.call(RENDER, { merge: true, intent: chart });
    const days = ["2020-09-10", "2020-09-11", "2020-09-14"];
    expect(await thread.rows(stored.series)).toMatchObject(
      days.map((time) => ({
        time,
        min: binAt(AEROSOL, 37, time).low,
        max: binAt(AEROSOL, 37, time).high,
      })),
    );
    expect(text).toMatch(/±0.0025.*no images between 2020-09-11 and 2020-09-14/s);
    expect(
      (await thread.values()).find(({ name }) => name === stored.series).origin.sources,
    ).toMatchObject([{ name: `NASA GIBS: ${AEROSOL}` }]);
    expect((await thread.call(RENDER, { shift_days: 1 })).stored.series).toBeUndefined();
  });

  it("lets a layer's dates be cited, and only then makes finding it a step", async () => {
    const thread = app.thread();
    const steps = async () =>
      (await app.json(`${thread.path}/recipe`)).steps.map(({ tool }) => tool);
    model.script(calling("find_nasa_layers", { words: "smoke", date: "2020-09-13" }), "Found.");
    await thread.ask("Is there a smoke layer?");
    expect(await steps()).toEqual([]);

    const from = `FROM nasa_layers_1 WHERE id = '${AEROSOL}'`;
    model.script(
      `It starts on {{2002-07-04 | first_date ${from}}}, and goes on from {{2020-09-14 | nearest_after ${from}}}.`,
    );
    const turn = await thread.ask("Since when?");
    expect(turn.activities("answer.grounding").at(-1).claims).toMatchObject([
      { status: "supported" },
      { status: "supported" },
    ]);
    expect(await steps()).toEqual(["find_nasa_layers"]);
  });

  it("takes a citation of the tenth look-up for none of the first", async () => {
    const thread = app.thread();
    await thread.ask(Array(10).fill("/find_nasa_layers words=smoke").join("\n"));
    model.script(`{{2002-07-04 | first_date FROM nasa_layers_10 WHERE id = '${AEROSOL}'}}`);
    await thread.ask("Since when?");
    const { steps } = await app.json(`${thread.path}/recipe`);
    expect(steps).toMatchObject([{ outputs: [{ name: "nasa_layers_10" }] }]);
  });

  it("compares night lights by eye, and declines to measure from the picture", async () => {
    const thread = app.thread();
    const intent = {
      viewport: { bbox: [-67.5, 17.8, -65.5, 18.6] },
      layers: [{ id: NIGHT_PICTURE }],
      time: { instant: "2017-09-10" },
      "compare:layers": [{ id: NIGHT_PICTURE }],
      "compare:time": { instant: "2017-09-25" },
    };
    model.script(
      calling("find_nasa_layers", { words: "night-time picture Suomi NPP" }),
      calling(RENDER, { intent }),
      "Drag the divider.",
    );
    const shown = await thread.ask("Night lights in Puerto Rico before and after Maria");
    expect(shown.calls[0].text).toMatch(
      new RegExp(`^${NIGHT_PICTURE}: .*a picture, not measurable`, "m"),
    );

    model.script(
      calling(RENDER, { merge: true, intent: { "chart:layer": NIGHT_PICTURE } }),
      "A picture cannot tell.",
    );
    const asked = await thread.ask("How much darker?");
    expect(asked.calls[0].error).toBe("not_measurable");
    expect(lastRequest()).toContain("no figure can be taken from it");
    expect(await intentOf(thread)).not.toHaveProperty("chart:layer");
  });
});
