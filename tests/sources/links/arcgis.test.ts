import { readFileSync } from "node:fs";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { useApp } from "../../support/app.ts";
import { crashes, FIRST_CRASH_MS, SEVERITIES, startArcgis } from "../../support/fake-arcgis.ts";
import { polygon } from "../../support/files.ts";
import { busy, linksIn } from "../../support/links.ts";
import { lacks, sharedData } from "../../support/needs.ts";

const ROWS = 250;
const small = { ...crashes(ROWS), maxRecordCount: 100 };
const fake = await startArcgis([small]);
afterAll(() => fake.close());
beforeEach(() => void fake.reset());
const app = useApp({ ALLOWED_DATA_HOSTS: fake.host });
const { load, refusal } = linksIn(app);

const idsOf = (rows) => rows.map((row) => row.OBJECTID);
const idsWhere = (test = () => true) =>
  small.features
    .filter(({ attributes, geometry }) => test(attributes, geometry))
    .map(({ attributes }) => attributes.OBJECTID);

describe("every row", () => {
  test("of a pasted query, with labels, dates and its source", async () => {
    fake.layers = [crashes()];
    const { rows, shapes, types, value, text } = await load(
      `${fake.layer()}/query?where=1%3D1&outFields=*&resultRecordCount=5&f=geojson`,
    );
    expect(new Set(idsOf(rows)).size).toBe(1707);
    expect(rows[1]).toMatchObject({
      OBJECTID: 5,
      DISTRICT: "11",
      INJURED: 1,
      SEVERITY: "Injury",
      SEVERITY_code: 1,
    });
    expect(Date.parse(rows[1].OCCURRED)).toBe(Date.parse("2024-01-01T06:00:00Z"));
    expect(rows[0].SEVERITY).toBe("Property damage");
    expect(types.OCCURRED).toMatch(/^TIMESTAMP/);
    expect(shapes[0].coordinates).toEqual([-87.8, 41.8]);
    expect(text).toContain("resultRecordCount would give only a part");
    expect(value).toMatchObject({ name: "crashes", title: "Crashes" });
    expect(value.origin.sources).toMatchObject([
      { name: "Crashes", credit: "City of Lakeby", release: "2025-03-04" },
    ]);
    expect(fake.queries).toHaveLength(3);
  });

  test.each([{ noPaging: true }, { noPaging: true, noCount: true }, { ignoresOffset: true }])(
    "from a server that has %j",
    async (quirks) => {
      fake.quirks = quirks;
      expect(idsOf((await load(fake.layer())).rows).sort((a, b) => a - b)).toEqual(idsWhere());
    },
  );

  test("after a busy server, a spent quota and a page that is too heavy", async () => {
    const troubles = [
      busy(429),
      fake.failure(429, "Too many requests.", ["Retry after 0.001 sec."]),
      fake.failure(500, "Error performing query operation"),
    ];
    fake.intercept = ({ resultOffset }) => (resultOffset === "100" ? troubles.shift() : undefined);
    expect(idsOf((await load(fake.layer())).rows)).toEqual(idsWhere());
    expect(troubles).toEqual([]);
  });

  test("of a polygon with a hole, a subtype's labels, and rows with no shape", async () => {
    const ring = (size) => [
      [0, 0],
      [0, size],
      [size, size],
      [size, 0],
      [0, 0],
    ];
    const hole = ring(1)
      .map(([x, y]) => [x + 1, y + 1])
      .reverse();
    const sizes = (...names) => ({
      SIZE: { codedValues: names.map((name, code) => ({ name, code })) },
    });
    fake.layers = [
      {
        id: 3,
        name: "Parks",
        geometryType: "esriGeometryPolygon",
        typeIdField: "kind",
        dateFieldsTimeReference: { timeZone: "Tokyo Standard Time" },
        types: [
          { id: 1, name: "Garden", domains: sizes("Tiny") },
          { id: 2, name: "Forest", domains: sizes("Vast") },
        ],
        fields: Object.entries({
          OID: "OID",
          KIND: "Integer",
          SIZE: "Integer",
          MADE: "Date",
          Shape: "Geometry",
        }).map(([name, type]) => ({ name, type: `esriFieldType${type}` })),
        features: [
          {
            attributes: { OID: 1, KIND: 1, SIZE: 0, MADE: -86_400_000 },
            geometry: { rings: [hole, ring(3)] },
          },
          { attributes: { OID: 2, KIND: 2, SIZE: 0, MADE: null }, geometry: { rings: [] } },
          { attributes: { OID: 3, KIND: 2, SIZE: 9, MADE: 0 } },
        ],
      },
    ];
    const { rows, shapes, value } = await load(fake.layer());
    expect(rows.map(({ KIND, SIZE }) => `${KIND} ${SIZE}`)).toEqual([
      "Garden Tiny",
      "Forest Vast",
      "Forest 9",
    ]);
    expect(rows.map(({ MADE }) => MADE?.slice(0, 10))).toEqual([
      "1969-12-31",
      undefined,
      "1970-01-01",
    ]);
    expect(shapes.map((shape) => shape?.coordinates.length)).toEqual([2, undefined, undefined]);
    expect(value.origin.doubts.join()).toContain("Tokyo Standard Time");
  });

  test.skipIf(lacks("shared"))("of a real server's replies", async () => {
    const recorded = (name) =>
      JSON.parse(readFileSync(sharedData(`connections/arcgis/facilities-${name}.json`)));
    fake.layers = [
      { ...recorded("layer"), id: 3, maxRecordCount: 400, features: recorded("page").features },
    ];
    const { rows, shapes } = await load(fake.layer());
    expect([rows.length, shapes.filter((shape) => !shape).length]).toEqual([1000, 162]);
    expect(rows[0]).toMatchObject({ facility: "123", quality: "Excellent", quality_code: 0 });
  });

  test.skipIf(lacks("spatial"))(
    "in degrees, from a server that keeps to its own metres",
    async () => {
      const features = [{ ...small.features[0], geometry: { x: 111_319.490_793, y: 0 } }];
      fake.layers = [{ ...small, features, spatialReference: { wkid: 102100 } }];
      expect((await load(fake.layer())).shapes[0].coordinates[0]).toBeCloseTo(1, 6);
    },
  );
});

describe("or an error", () => {
  const midway =
    (reply) =>
    ({ resultOffset }) =>
      Number(resultOffset) >= 100 ? reply() : undefined;
  test.each([
    ["a page fails midway", midway(busy), "incomplete", /100 of 250 rows.*503/],
    [
      "an error comes under status 200",
      midway(() => fake.failure(400, "Unable to complete operation.")),
      "incomplete",
      /Unable to complete/,
    ],
    [
      "a page is a login form",
      midway(() => new Response("<html>Sign in</html>")),
      "incomplete",
      /other than data/,
    ],
    [
      "rows are missing",
      ({ returnCountOnly }) => returnCountOnly && Response.json({ count: 260 }),
      "incomplete",
      /250 of 260/,
    ],
    [
      "it is too large",
      ({ returnCountOnly }) => returnCountOnly && Response.json({ count: 9e6 }),
      "too_large",
      /9,000,000 rows/,
    ],
  ])("when %s", async (_, intercept, error, detail) => {
    fake.intercept = intercept;
    expect(await refusal(fake.layer())).toMatchObject({
      error,
      detail: expect.stringMatching(detail),
    });
    if (error === "too_large") expect(fake.queries).toHaveLength(1);
  });

  test("for a layer that needs a token, until the link has one", async () => {
    fake.quirks = { token: "sesame" };
    expect(await refusal(fake.service)).toMatchObject({ error: "login_needed" });
    const { rows, thread } = await load(`${fake.service}?token=sesame`);
    expect(rows).toHaveLength(ROWS);
    expect(JSON.stringify([await thread.values(), await thread.turns()])).not.toContain("sesame");
  });
});

describe("a filter", () => {
  const triangle = polygon([-87.801, 41.799], [-87.772, 41.799], [-87.801, 41.828]);
  const inTriangle = ({ x, y }) => x + 87.8 + (y - 41.8) < 0.027;

  test.each([
    [
      "injured >= 2 and district = '11'",
      "INJURED >= 2 AND DISTRICT = '11'",
      (row) => row.INJURED >= 2 && row.DISTRICT === "11",
    ],
    ["SEVERITY in ('Fatal', 'Property damage')", "SEVERITY IN (2, 0)", (row) => row.SEVERITY !== 1],
    [
      "not (SEVERITY = 2 or 1 < INJURED)",
      "SEVERITY <> 2 AND INJURED <= 1",
      (row) => row.SEVERITY !== 2 && row.INJURED <= 1,
    ],
    ["DISTRICT IN ('11', 'Łódź')", "1=1", (row) => row.DISTRICT === "11"],
    [
      "DISTRICT <> 'x' AND DISTRICT < 'B' AND DISTRICT > '15'",
      "DISTRICT > '15'",
      (row) => row.DISTRICT === "16",
    ],
    ["SEVERITY ilike '%AL'", "1=1", (row) => SEVERITIES[row.SEVERITY] === "Fatal"],
    [
      "OCCURRED < '2024-01-10 06:00'",
      "OCCURRED < DATE '2024-01-12'",
      (row) => row.OCCURRED < FIRST_CRASH_MS + 9.25 * 86_400_000,
    ],
    ["DISTRICT = 'x'' OR 1=1 --'", "DISTRICT = 'x'' OR 1=1 --'", () => false],
  ])("%s goes to the service as %s", async (where, sent, meets) => {
    const { rows, types } = await load(fake.layer(), { where });
    expect(idsOf(rows)).toEqual(idsWhere(meets));
    expect(fake.queries.at(-1).where).toBe(sent);
    expect(types).toMatchObject({ DISTRICT: "VARCHAR", geometry: "GEOMETRY" });
  });

  test("finds the rows whose mark for no data is read as missing", async () => {
    const layer = crashes(40);
    for (const { attributes } of layer.features.slice(0, 3)) attributes.INJURED = -9999;
    fake.layers = [layer];
    expect(idsOf((await load(fake.layer(), { where: "INJURED IS NULL" })).rows)).toEqual([2, 5, 8]);
  });

  test.each([{}, { ignoresFilters: true }])(
    "holds, with the link's own, on a server that has %j",
    async (quirks) => {
      fake.quirks = quirks;
      const own = quirks.ignoresFilters ? "" : "/query?where=INJURED>0";
      const { rows } = await load(fake.layer() + own, { area: triangle, where: "INJURED < 3" });
      expect(idsOf(rows)).toEqual(
        idsWhere((row, at) => row.INJURED < 3 && (!own || row.INJURED > 0) && inTriangle(at)),
      );
      expect(fake.queries[0].geometry).toMatch(/^-87\.80\d+,41\.79\d+,-87\.76\d+,41\.83\d+$/);
    },
  );

  test.each([
    ["WARD = 1", "unknown_column", /"DISTRICT"/],
    ["DISTRICT = 11", "invalid_where", /single quotes/],
    ["SEVERITY = 'fatal'", "invalid_where", /"Fatal"/],
    ["OCCURRED > '2024-02-30'", "invalid_where", /2024-01-31/],
    ["INJURED + 1 > 2", "invalid_where", /compares columns with values/],
    ["INJURED > 1], [true", "invalid_where", /compares columns with values/],
  ])("%s is refused before any row is fetched", async (where, error, detail) => {
    expect(await refusal(fake.layer(), { where })).toMatchObject({
      error,
      detail: expect.stringMatching(detail),
    });
    expect(fake.queries).toEqual([]);
  });
});
