import { readFileSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { createLog } from "../../../src/base/log.ts";
import { createCatalogue } from "../../../src/sources/gibs/catalogue.ts";
import { parseCapabilities, parseColormaps } from "../../../src/sources/gibs/documents.ts";
import { createGibs } from "../../../src/sources/gibs/index.ts";
import { loadListings } from "../../../src/sources/gibs/listings.ts";
import { AEROSOL, SALINITY, startFakeGibs } from "../../support/fake-gibs.ts";
import { lacks, sharedData } from "../../support/needs.ts";

const sample = (path) => readFileSync(sharedData(`geoui/${path}`), "utf8");

const MEANINGS = [
  ["smoke", /AOD|Aerosol/],
  ["wildfire smoke over California", /AOD|Aerosol/],
  ["sea temperature", /Sea_Surface_Temperature$/],
  ["how warm is the ocean", /Sea_Surface_Temperature$/],
  ["night lights", /Night|Black_Marble/],
  ["fires", /Thermal_Anomalies/],
  ["snow", /Snow_Cover/],
  ["vegitation", /NDVI/],
  ["true color", /TrueColor/],
  ["rain", /IMERG/],
  ["borders", /Reference_Features/],
  ["sea ice", /Sea_Ice/],
  ["land surface temperature at night", /Land_Surface_Temp_Night/],
];

it.each(MEANINGS)("finds %s in the built-in list", (words, id) => {
  expect(createCatalogue([]).search(words, 1)[0].id).toMatch(id);
});

it.each(["night lights", "power outage", "VIIRS fires"])(
  "ranks Suomi NPP last for %s, but for its own years",
  (words) => {
    const ids = (date) =>
      createCatalogue([])
        .search(words, 3, date)
        .map(({ id }) => id);
    expect(ids()).toEqual(Array(3).fill(expect.stringMatching(/NOAA2[01]/)));
    expect(ids("2014-06-01")[0]).toMatch(/SNPP/);
  },
);

it("ranks a layer that GIBS lists as ended after one that goes on", () => {
  const catalogue = createCatalogue([
    { id: "MODIS_Terra_NDSI_Snow_Cover", title: "", periods: ["2000-02-24/2024-01-31/P1D"] },
    { id: "MODIS_Aqua_NDSI_Snow_Cover", title: "", periods: ["2002-07-04/2025-06-30/P1D"] },
  ]);
  expect(catalogue.search("snow", 1)[0].id).toMatch(/Aqua/);
  expect(catalogue.search("snow", 1, "2010-01-01")[0].id).toMatch(/Terra/);
});

describe("the catalogue", () => {
  let fake;
  let folder;
  const open = (name) =>
    createGibs({
      config: { GIBS_URL: fake.url, cacheDir: join(folder, name) },
      log: createLog("silent"),
    });
  const refuse = (pattern) => (url) =>
    pattern.test(url.pathname) ? new Response("", { status: 403 }) : undefined;

  beforeAll(async () => {
    fake = await startFakeGibs();
    folder = await mkdtemp(join(tmpdir(), "gibs-"));
    const gibs = open("kept");
    await Promise.all([gibs.catalogue(), gibs.catalogue()]);
  });
  beforeEach(() => {
    fake.intercept = () => undefined;
  });
  afterAll(async () => {
    await fake.close();
    await rm(folder, { recursive: true });
  });

  it("is read once, for all callers and across restarts", async () => {
    expect((await open("kept").catalogue()).get(SALINITY)).toBeDefined();
    expect(fake.requests.map(({ url }) => url.pathname.split("/")[2]).sort()).toEqual([
      "epsg3857",
      "epsg4326",
    ]);
  });

  it("is read from documents of NASA's size, six megabytes", async () => {
    const layer = (_, index) =>
      `<Layer><Title>${"a &amp; b ".repeat(500)}</Title><Identifier>L${index}</Identifier></Layer>`;
    const xml = `<Capabilities><Contents>${Array.from({ length: 1200 }, layer).join("")}</Contents></Capabilities>`;
    fake.intercept = (url) =>
      new Response(xml, { status: url.pathname.includes("3857") ? 200 : 404 });
    const { listings } = await loadListings(
      fake.url,
      join(folder, "large.json"),
      new AbortController().signal,
    );
    expect(listings).toHaveLength(1200);
    expect(listings[0].title).toMatch(/^a & b/);
  });

  it("still draws a layer whose colormap is withheld, and does not call it a picture", async () => {
    fake.intercept = refuse(/colormaps/);
    const gibs = open("kept");
    expect(await gibs.describe(AEROSOL)).toMatchObject({
      tiles: expect.stringContaining("{z}/{y}/{x}"),
    });
    const query = { layer: AEROSOL, area: [0, 0, 1, 1], start: "2020-01-01", end: "2020-01-01" };
    await expect(gibs.series(query)).rejects.toThrow(/did not send its legend/);
    fake.intercept = () => undefined;
    expect((await gibs.describe(AEROSOL)).colormaps).toHaveLength(1);
  });

  it("asks for the older dates of a layer that lists only its latest hundred periods", async () => {
    const file = join(folder, "kept/gibs/layers.json");
    const saved = JSON.parse(await readFile(file, "utf8"));
    saved.listings.find(({ id }) => id === AEROSOL).periods = Array(100).fill(
      "2020-01-01/2020-01-02/P1D",
    );
    await writeFile(file, JSON.stringify(saved));
    const domains =
      "<Domains><DimensionDomain><Domain>2002-07-04/2003-01-01/P1D,2020-01-01/2020-01-02/P1D</Domain></DimensionDomain></Domains>";
    fake.intercept = (url) =>
      url.pathname.endsWith("_Level6/all/all.xml") ? new Response(domains) : undefined;
    expect((await open("kept").describe(AEROSOL)).time.start).toBe("2002-07-04");
  });

  it("falls back on an old copy when GIBS is out of reach, and then on the built-in list", async () => {
    const file = join(folder, "kept/gibs/layers.json");
    await writeFile(
      file,
      JSON.stringify({ ...JSON.parse(await readFile(file, "utf8")), readAt: 0 }),
    );
    fake.intercept = refuse(/./);
    expect((await open("kept").catalogue()).get(SALINITY)).toBeDefined();

    const gibs = open("empty");
    expect(await gibs.catalogue()).toMatchObject({ complete: false });
    const asked = fake.requests.length;
    expect((await gibs.describe(AEROSOL)).tiles).toMatch(/wms.cgi.*TIME={time}/);
    await expect(gibs.describe(SALINITY)).rejects.toThrow(/no layer/);
    expect(fake.requests.slice(asked).filter(({ url }) => url.pathname.includes("3857"))).toEqual(
      [],
    );
  });
});

describe.skipIf(lacks("shared"))("NASA's own documents", () => {
  it("gives today's capabilities a dated tile template", () => {
    const [layer] = parseCapabilities(sample("capabilities/epsg3857-best-2026-one-layer.xml"));
    expect(layer).toMatchObject({
      title: "2-meter Air Temperature, (Monthly, MERRA2)",
      colormapPath: "/colormaps/v1.3/MERRA2_2m_Air_Temperature_Monthly.xml",
      tiles: {
        maxZoom: 6,
        path: "/wmts/epsg3857/best/MERRA2_2m_Air_Temperature_Monthly/default/{time}/GoogleMapsCompatible_Level6/{z}/{y}/{x}.png",
      },
    });
    expect(layer.periods.at(-1)).toBe("2025-07-01/2026-07-01/P1M");
  });

  it("loses no layer of the older capabilities", () => {
    const mercator = parseCapabilities(sample("capabilities/epsg3857-best-2016-09.xml"));
    expect(mercator.filter(({ tiles }) => tiles)).toHaveLength(185);
    expect(parseCapabilities(sample("capabilities/epsg4326-best-2017-07.xml"))).toHaveLength(522);
  });

  it("finds the same meanings among all of Worldview's ids", () => {
    const listings = Object.keys(JSON.parse(sample("worldview-layers.json"))).map((id) => ({
      id,
      title: id,
    }));
    const catalogue = createCatalogue(listings);
    for (const [words, id] of [
      ...MEANINGS,
      ["salinity", /Salinity/],
      ["wind speed", /Wind_Speed/],
    ]) {
      expect(catalogue.search(words, 1)[0].id, words).toMatch(id);
    }
  });

  it("reads uneven bins, open ends and single values", () => {
    const read = (id) => parseColormaps(sample(`colormaps/${id}.xml`));
    const ranges = ([{ bins }], ...places) =>
      places.map((place) => [bins.at(place).low, bins.at(place).high]);
    expect(ranges(read(AEROSOL), 1, -2, -1)).toEqual([
      [0, 0.005],
      [4.57, 5],
      [5, 5],
    ]);
    const sea = read("GHRSST_L4_MUR_Sea_Surface_Temperature");
    expect(ranges(sea, 0, -1)).toEqual([
      [null, 0],
      [32, null],
    ]);
    expect(sea).toMatchObject([{ units: "°C", minLabel: "< 0.00", kind: "continuous" }]);
    expect(read("MODIS_Terra_NDSI_Snow_Cover").map(({ bins }) => bins.length)).toEqual([100]);
  });
});
