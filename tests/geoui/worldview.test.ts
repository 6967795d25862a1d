import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { acceptIntent, differences, STANDARD_EXTENSIONS } from "../../src/geoui/index.ts";
import {
  createWorldviewAdapter,
  findWorldviewLink,
  readWorldviewLink,
  writeWorldviewLink,
} from "../../src/geoui/worldview/index.ts";
import { isBaseLayer, KNOWN_LAYERS } from "../../src/geoui/worldview/layers.ts";
import { lacks, sharedData } from "../support/needs.ts";

const TERRA = "MODIS_Terra_CorrectedReflectance_TrueColor";
const MARBLE = "BlueMarble_NextGeneration";
const AOD = "MODIS_Terra_Aerosol";
const COAST = "Coastlines_15m";
const NOW = Date.UTC(2024, 2, 20);
const SITE = "https://worldview.earthdata.nasa.gov/";

const read = (link) => readWorldviewLink(link, NOW).intent;
const idsOf = (layers) => layers.map(({ id }) => id);
const write = (intent, options) =>
  Object.fromEntries(new URL(writeWorldviewLink(intent, options).url).searchParams);
const accept = (intent) => acceptIntent(intent, { extensions: STANDARD_EXTENSIONS });

describe("reading a link", () => {
  it("puts base layers lowest, and the first listed on top of its group", () => {
    const expected = [MARBLE, TERRA, AOD, COAST];
    expect(idsOf(read(`l=${COAST},${AOD},${TERRA},${MARBLE}`).layers)).toEqual(expected);
    expect(idsOf(read(`l=${TERRA},${MARBLE},${COAST},${AOD},${COAST}`).layers)).toEqual(expected);
  });

  it.each([
    ["hidden,opacity=0.6", { visible: false, opacity: 0.6 }],
    ["opacity", { opacity: 0 }],
    ["palette=green_2;blue_6,disabled=;", { "raster-styling:palettes": ["green_2", "blue_6"] }],
    ["palette=;blue_6", { "raster-styling:palettes": ["", "blue_6"] }],
    ["min=14.4,14.55,squash", { "raster-styling:min": 14.4, "raster-styling:squash": true }],
    [
      "min=0;1,max=2;,squash=true;",
      { "raster-styling:min": 0, "raster-styling:max": 2, "raster-styling:squash": true },
    ],
    ["style=red_dots", { "raster-styling:style": "red_dots" }],
  ])("understands (%s)", (modifiers, fields) => {
    expect(read(`l=${AOD}(${modifiers})`).layers).toMatchObject([{ id: AOD, ...fields }]);
  });

  it.each([
    ["2024-03-05", "2024-03-05"],
    ["2024-03-05-T14%3A20%3A00Z", "2024-03-05T14:20:00Z"],
    ["2024-03-05-T00:0:00Z", "2024-03-05T00:00:00Z"],
    ["2024-03-05-T14:20:00ZZ", "2024-03-05T14:20:00Z"],
    ["2024-03-05T14:20:00", "2024-03-05T14:20:00Z"],
    ["2024-03-05T01:00:00+02:00", "2024-03-04T23:00:00Z"],
    ["soon", undefined],
  ])("gives the time %s as ISO 8601", (t, instant) => {
    expect(read(`t=${t}`).time?.instant).toBe(instant);
  });

  it("keeps a window wider than the globe, and polar metres", () => {
    expect(read("v=-223,-91,162,98").viewport.bbox).toEqual([-223, -91, 162, 98]);
    expect(read("p=arctic&v=-2e6,-8e4,2e6,3e6").viewport).toEqual({
      crs: "EPSG:3413",
      bbox: [-2e6, -8e4, 2e6, 3e6],
    });
    expect(read("p=mercator&v=a,b,c,d").viewport).toEqual({ crs: "EPSG:4326" });
  });

  it("fills in what Worldview does", () => {
    expect(idsOf(read(SITE).layers)).toEqual([TERRA, COAST]);
    expect(read(`l=${AOD}&t=2020-01-01&ca=false&cv=33.6`)).toMatchObject({
      "compare:layers": [{ id: AOD }],
      "compare:time": { instant: "2024-03-13" },
      "compare:active_side": "B",
      "compare:value": 34,
    });
    expect(read(`l=${AOD}&t1=2020-01-01&l1=${AOD}`)).not.toHaveProperty("compare:layers");
    expect(read(`cha=true&chl=${AOD}&cht=2020-01-01`)["chart:time"]).toEqual({
      start: "2020-01-01",
      end: "2020-01-01",
    });
  });

  it("reads the old formats, and follows retired ids", () => {
    const products = `baselayers,!${TERRA}~overlays,MODIS_Fires_All,sedac_bound,NOAA_20_Orbit_Dsc,${AOD}`;
    const link = `http://earthdata.nasa.gov/labs/worldview/?map=1,2,3,4&switch=antarctic&time=2012-08-23T12:00:00&products=${products}&palettes=${AOD},red_1`;
    expect(read(link)).toMatchObject({
      viewport: { bbox: [1, 2, 3, 4], crs: "EPSG:3031" },
      time: { instant: "2012-08-23T12:00:00Z" },
      layers: [
        { id: TERRA, visible: false },
        { id: AOD, "raster-styling:palettes": ["red_1"] },
        { id: "OrbitTracks_NOAA-20_Descending" },
        { id: COAST },
        { id: "MODIS_Combined_Thermal_Anomalies_All" },
      ],
    });
  });

  it("says what an intent cannot carry", () => {
    const { notes } = readWorldviewLink(`l=${AOD}(disabled=0-4,min=1;2)&r=-18&ab=on&z=3`);
    expect(notes).toEqual(
      ["disabled", "one min", "rotation", "animation"].map((word) => expect.stringContaining(word)),
    );
    expect(readWorldviewLink(`l=${AOD}&ab=off&r=0&lg=true`).notes).toEqual([]);
  });

  it("refuses another site's link", () => {
    expect(() => read("https://example.org/?l=A")).toThrow(/not a Worldview link/);
  });

  it("gives a valid intent that can be written back, however garbled the link", () => {
    const names = "l l1 v t t1 ca cm cv p cha chl chc cht cht2 products palettes".split(" ");
    const pieces = [
      AOD,
      TERRA,
      "true",
      "(",
      ")",
      ",",
      ";",
      "=",
      "%",
      "~",
      " ",
      "-0",
      "1",
      "200",
      "1,2,3,4",
      "hidden",
      "min=",
      "opacity=",
      "palette=",
      "style=",
      "2020-01-01",
      "2019-01-01-T10:00:00Z",
    ];
    const value = fc
      .array(fc.constantFrom(...pieces), { maxLength: 8 })
      .map((parts) => parts.join(""));
    const link = fc.dictionary(fc.constantFrom(...names), value).map(
      (query) =>
        `?${Object.entries(query)
          .map((pair) => pair.join("="))
          .join("&")}`,
    );
    const survives = (text) => {
      const intent = read(text);
      expect(differences(intent, read(writeWorldviewLink(intent).url))).toEqual([]);
    };
    fc.assert(fc.property(link, survives), { seed: 5, numRuns: 2000 });
  });

  it.each([
    [`See ${SITE}?l=A(hidden).`, `${SITE}?l=A(hidden)`],
    [`[here](${SITE}?l=A(hidden)), please`, `${SITE}?l=A(hidden)`],
    [`https://example.org/?next=${SITE}?l=A`, undefined],
    ["https://worldview.earthdata.nasa.gov.example.org/?l=A", undefined],
  ])("finds it in %s", (text, link) => {
    expect(findWorldviewLink(text)).toBe(link);
  });
});

describe("writing a link", () => {
  it("lists layers from the top down, and adds none", () => {
    expect(write({ layers: [{ id: MARBLE }, { id: AOD }] })).toEqual({ l: `${AOD},${MARBLE}` });
    expect(write({ layers: [{ id: AOD }] }, { embed: true })).toEqual({ l: AOD, em: "true" });
  });

  it("spells styling as Worldview's parser does, with limits on bin edges", () => {
    const layer = {
      id: AOD,
      "raster-styling:palettes": ["red_1", "blue_2"],
      "raster-styling:min": 0.12,
      "raster-styling:max": 0.58,
      "raster-styling:squash": true,
    };
    const binEdges = () => ({ min: [0, 0.1, 0.5], max: [0.1, 0.5, 0.6] });
    expect(write({ layers: [layer] }, { binEdges }).l).toBe(
      `${AOD}(palette=red_1;blue_2,min=0.1,max=0.6,squash=true)`,
    );
  });

  it("crosses the dateline by adding 360", () => {
    const bbox = [170, -20, -170, 0];
    expect(write({ viewport: { bbox }, "chart:layer": AOD, "chart:area": bbox })).toMatchObject({
      v: "170,-20,190,0",
      chc: "170,-20,190,0",
    });
  });

  it("always dates side B", () => {
    const intent = { time: { instant: "2024-03-05T14:20:00Z" }, "compare:layers": [{ id: AOD }] };
    expect(write(intent)).toMatchObject({
      ca: "true",
      t: "2024-03-05-T14:20:00Z",
      t1: "2024-03-05-T14:20:00Z",
    });
  });

  it("says what a link cannot carry", () => {
    const layers = [
      { id: AOD },
      { id: "a,b" },
      { id: AOD, "raster-styling:min": 1 },
      { id: TERRA },
    ];
    const { notes } = writeWorldviewLink({
      layers,
      time: { start: "2024-01-01", end: "2024-01-09" },
    });
    expect(notes).toEqual(
      ["no ranges", "beneath every overlay", "edge", "a,b", "once"].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });

  it("refuses an invented id, with near matches, until a link has shown it", () => {
    const adapter = createWorldviewAdapter();
    const intent = { layers: [{ id: "MODIS_Terra_Aerosols" }] };
    expect(() => adapter.write(intent)).toThrow(`Try: ${AOD},`);
    adapter.read("l=MODIS_Terra_Aerosols");
    expect(adapter.write(intent).url).toBe(`${SITE}?l=MODIS_Terra_Aerosols`);
  });

  it("round-trips generated intents", () => {
    const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys });
    const number = (min, max) => fc.double({ min, max, noNaN: true }).map((value) => value + 0);
    const bbox = fc.tuple(number(-180, 180), number(-90, 0), number(-180, 180), number(0, 90));
    const instant = fc
      .tuple(fc.integer({ min: 1e9, max: 1.8e9 }), fc.constantFrom(10, 24))
      .map(([seconds, length]) => new Date(seconds * 1000).toISOString().slice(0, length));
    const traits = some({
      visible: fc.boolean(),
      opacity: number(0, 1),
      "raster-styling:palettes": fc.array(fc.constantFrom("red_1", "blue_2", "")),
      "raster-styling:style": fc.constantFrom("dots", "a&b=c #d+"),
      "raster-styling:min": number(-1e9, 1e9),
      "raster-styling:max": number(-1e9, 1e9),
      "raster-styling:squash": fc.boolean(),
    });
    const stack = fc
      .tuple(
        fc.shuffledSubarray([TERRA, MARBLE]),
        fc.shuffledSubarray([AOD, COAST, "New_1.5"], { minLength: 1 }),
      )
      .chain((groups) =>
        fc.tuple(...groups.flat().map((id) => traits.map((fields) => ({ id, ...fields })))),
      );
    const compare = some(
      {
        "compare:layers": stack,
        "compare:time": fc.record({ instant }),
        "compare:mode": fc.constantFrom("swipe", "spy", "opacity"),
        "compare:value": fc.nat(100),
        "compare:active_side": fc.constantFrom("A", "B"),
      },
      ["compare:layers"],
    );
    const range = fc
      .tuple(instant, instant)
      .map((ends) => ({ start: ends.sort()[0], end: ends[1] }))
      .filter(({ start, end }) => !end.startsWith(start));
    const chart = some(
      {
        "chart:layer": fc.constant(AOD),
        "chart:area": bbox,
        "chart:time": range,
        "chart:autoload": fc.boolean(),
      },
      ["chart:layer"],
    );
    const core = some({ viewport: some({ bbox }), time: fc.record({ instant }), layers: stack }, [
      "time",
    ]);
    const survives = (...parts) => {
      const intent = accept(Object.assign({}, ...parts));
      expect(differences(intent, read(writeWorldviewLink(intent).url))).toEqual([]);
    };
    fc.assert(fc.property(core, fc.option(compare), fc.option(chart), survives), {
      seed: 5,
      numRuns: 500,
    });
  });
});

describe.skipIf(lacks("shared"))("real links and layers", () => {
  const sample = (name) => JSON.parse(readFileSync(sharedData(`geoui/${name}.json`), "utf8"));

  it("reads every link, and reading what is written gives the same intent", () => {
    const links = sample("permalinks");
    expect(links.length).toBeGreaterThan(130);
    for (const { source, link } of links) {
      const adapter = createWorldviewAdapter();
      const { intent, notes } = adapter.read(link);
      expect(notes.join(), source).not.toMatch(/is not (a date|an extent)/);
      expect(intent.layers.length, source).toBeGreaterThan(0);
      expect(accept(intent), source).toStrictEqual(intent);
      expect(adapter.read(adapter.write(intent).url).intent, source).toStrictEqual(intent);
    }
  });

  it("knows every base layer, and no id that Worldview lacks", () => {
    const layers = sample("worldview-layers");
    const bases = Object.keys(layers).filter((id) => layers[id].group === "baselayers");
    const known = idsOf(KNOWN_LAYERS);
    expect(known.filter(isBaseLayer).sort()).toEqual(bases.sort());
    expect(known.filter((id) => !layers[id])).toEqual([]);
    expect(new Set(known).size - bases.length).toBeGreaterThanOrEqual(60);
  });
});
