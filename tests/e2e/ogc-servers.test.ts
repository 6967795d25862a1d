import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { linksIn, SOME_WELLS, wells } from "../support/links.ts";
import { lacks } from "../support/needs.ts";
import { startMapServer, startPygeoapi } from "../support/ogc-servers.ts";

const WELLS = wells();
const numbersOf = ({ rows }) => rows.map(({ well }) => Number(well));

function expectEveryWell({ rows, shapes, types }) {
  expect(rows).toMatchObject(WELLS.map(({ properties: { drilled, ...others } }) => others));
  expect([types.drilled, rows[24].drilled]).toEqual(["DATE", "2020-01-25"]);
  expect(shapes[24].coordinates).toEqual([expect.closeTo(4.24, 5), expect.closeTo(52.12, 5)]);
}

function serving(start) {
  const real = {};
  beforeAll(async () => void Object.assign(real, await start(WELLS)));
  afterAll(() => real.close?.());
  return { real, ...linksIn(useApp(() => ({ ALLOWED_DATA_HOSTS: real.host }))) };
}

describe.skipIf(lacks("mapserver", "spatial"))("MapServer", () => {
  const { real, load, refusal } = serving(startMapServer);
  const sent = () => real.requests.at(-1).url.searchParams;

  test.each(["wells", "gml", "grid"])(
    "gives every row of %s, though its count stops at 10",
    async (layer) => {
      const loaded = await load(real.endpoint(layer === "grid" ? "GRID" : undefined), { layer });
      expectEveryWell(loaded);
      expect(loaded.value.origin.sources).toMatchObject([
        { name: `The ${layer}`, credit: "Water Board", licence: "CC0" },
      ]);
    },
  );

  test("takes an area and a condition together", async () => {
    const link = `${real.endpoint()}&SERVICE=WFS&VERSION=1.0.0&REQUEST=GetFeature&TYPENAME=wells&MAXFEATURES=3`;
    expect(numbersOf(await load(link, SOME_WELLS.filter))).toEqual(SOME_WELLS.numbers);
    expect(sent().get("filter")).toMatch(/BBOX.*Dry &amp; old.*depth/);
  });

  test("pages within a condition, less the dates that it would find nothing for", async () => {
    const where = "drilled >= '2020-01-05' AND (code IN ('01', '02') OR name LIKE 'Put 2_ é')";
    const expected = WELLS.map(({ id }) => id).filter((id) => id >= 5 && (id % 3 !== 1 || id > 20));
    expect(numbersOf(await load(real.endpoint(), { layer: "gml", where }))).toEqual(expected);
    expect(sent().get("filter")).toContain("PropertyIsLike");
    expect(sent().get("filter")).not.toContain("drilled");
  });

  test("keeps a link's own box, in the version that it was written for", async () => {
    const link = `${real.endpoint()}&service=WFS&version=1.1.0&typeName=gml&bbox=52,3.9,53,4.125,EPSG:4326`;
    const loaded = await load(link);
    expect(numbersOf(loaded)).toEqual(WELLS.slice(0, 13).map(({ id }) => id));
    expect(loaded.shapes[0].coordinates[1]).toBeCloseTo(52, 5);
  });

  test("is not believed to apply GeoServer's filter", async () => {
    expect(
      await refusal(`${real.endpoint()}&service=WFS&typeNames=wells&cql_filter=depth>9`),
    ).toMatchObject({ error: "filter_ignored" });
  });
});

describe.skipIf(lacks("pygeoapi"))("pygeoapi", () => {
  const { real, load, refusal } = serving(startPygeoapi);

  test("gives every row, though it lowers the limit", async () => {
    const loaded = await load(`${real.url}/collections/wells/items?f=html&limit=5&offset=5`);
    expectEveryWell(loaded);
    expect(loaded.value.origin.sources).toMatchObject([
      { name: "Wells", credit: "Water Board", licence: "CC BY 4.0" },
    ]);
  });

  test("offers its collections from its landing page", async () => {
    expect(await refusal(real.url)).toMatchObject({
      error: "ambiguous_layer",
      fix_hint: expect.stringContaining("Wells again"),
    });
  });

  test("takes the area and a word, and the condition that it passes over is applied here", async () => {
    const loaded = await load(`${real.url}/collections`, { layer: "Wells", ...SOME_WELLS.filter });
    expect(numbersOf(loaded)).toEqual(SOME_WELLS.numbers);
    expect(loaded.text).toContain("Of 6 rows fetched, 4 met the filter");
  });

  test("is not believed to apply a link's own filter", async () => {
    expect(await refusal(`${real.url}/collections/wells/items?filter=depth>9`)).toMatchObject({
      error: "filter_ignored",
    });
  });
});
