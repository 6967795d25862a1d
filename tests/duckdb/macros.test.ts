import { describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { lacks } from "../support/needs.ts";
import { expectWithin, select } from "../support/sql.ts";

const shape = (wkt) => `'${wkt}'::GEOMETRY`;
const HOLED = shape(
  "POLYGON((10 59,11 59,11 60,10 60,10 59),(10.2 59.2,10.2 59.4,10.4 59.4,10.4 59.2,10.2 59.2))",
);

describe.skipIf(lacks("spatial"))("measures in metres", () => {
  const app = useApp();
  const value = async (expression) =>
    (await select(app.thread(), `SELECT ${expression} AS v`))[0].v;

  // From pyproj's Geod on WGS 84. A circle is 3,600 points at the radius; the nearest point of a
  // line is the least of 2,000,001 along it.
  it.each([
    ["ST_Distance_Sphere(ST_Point(10.75, 59.91), ST_Point(5.32, 60.39))", 306_233.315, 0.005],
    ["distance_m(ST_Point(10.75, 59.91), ST_Point(5.32, 60.39))", 306_233.315, 1e-8],
    ["distance_m(ST_Point(179.9, -16.8), ST_Point(-179.9, -16.7))", 24_025.7128, 1e-8],
    ["distance_m(ST_Point(151.21, -33.87), ST_Point(-0.13, 51.51))", 16_989_428.6, 1e-8],
    [
      `distance_m(ST_Point(10.1, 70), (SELECT ${shape("LINESTRING(10 69.9, 10.2 70.2)")}))`,
      1240.9144,
      1e-5,
    ],
    [`area_m2(${HOLED})`, 6_055_730_349, 1e-8],
    [`length_m(${HOLED})`, 403_431.602, 1e-8],
    [`length_m(${shape("LINESTRING(-122.4 37.7, -122.3 37.8, -122.3 37.9)")})`, 25_271.8808, 1e-8],
    ["area_m2(buffer_m(ST_Point(10, 60), 1000))", 3_141_591, 0.0005],
    ["area_m2(buffer_m(ST_Point(179.98, -16.8), 25000))", 1_963_491_884, 0.0005],
    ["area_m2(buffer_m(ST_Point(10, 45), 1000000))", 3_135_160_702_011, 0.0005],
    [
      "ST_X(ST_Transform(ST_Point(10, 60), 'EPSG:4326', 'EPSG:3857', always_xy := true))",
      1_113_194.908,
      1e-8,
    ],
  ])("%s is %d", async (expression, expected, share) => {
    expectWithin(await value(expression), expected, share);
  });

  it("keeps every corner of a buffer within 0.1% of its radius, at any latitude and size", async () => {
    const sql = `SELECT max(abs(distance_m(centre, corner.geom) / r - 1)) AS worst, count(*) AS corners FROM (
      SELECT ST_Point(179.99, lat) AS centre, r, unnest(ST_Dump(ST_Points(buffer_m(centre, r)))) AS corner
      FROM range(-80, 81, 10) a(lat), unnest([5, 300, 1000, 3000, 9000, 30000, 400000]) b(r))
      WHERE abs(ST_X(corner.geom)) < 180`;
    const [{ worst, corners }] = await select(app.thread(), sql);
    expect(corners).toBeGreaterThan(15_000);
    expect(worst).toBeLessThan(0.001);
  });

  it.each([
    ["POINT(0 0)", 1],
    ["POINT(10 75)", 400],
    ["LINESTRING(0 60, 10 60, 12 63)", 2],
    ["MULTIPOLYGON(((0 44, 9 44, 9 51, 0 44)), ((-54 2, -52 2, -52 5, -54 2)))", 100],
  ])("agrees with get_search_area round %s at %d km", async (wkt, km) => {
    const thread = app.thread();
    await thread.call("query", { sql: `SELECT ${shape(wkt)} AS geometry` });
    await thread.call("get_search_area", { place: "@state:rows_1", buffer_km: km });
    const [{ differing }] = await select(
      thread,
      `SELECT area_m2(ST_SymDifference(buffer_m(p.geometry, ${km * 1000}), s.geometry))
         / (length_m(s.geometry) * ${km * 1000}) AS differing FROM rows_1 p, search_area_1 s`,
    );
    // The mean gap between the two outlines, as a share of the distance.
    expect(differing).toBeLessThan(0.0005);
  });

  it("shrinks a polygon by a negative buffer", async () => {
    const inner = `ST_Boundary(buffer_m(${HOLED}, -5000))`;
    expectWithin(await value(`distance_m(ST_Point(10.7, 59), ${inner})`), 5000, 0.0005);
  });

  it("splits a buffer at the date line, and refuses one that reaches a pole", async () => {
    const facts = `[ST_XMin(b), ST_XMax(b), ST_NumGeometries(b), ST_Contains(b, ST_Point(179.98, -16.8))::INT]`;
    const sql = `SELECT ${facts} AS v FROM (SELECT buffer_m(ST_Point(179.98, -16.8), 25000) AS b)`;
    expect(await select(app.thread(), sql)).toEqual([{ v: [-180, 180, 2, 1] }]);
    const polar = await app
      .thread()
      .attempt("query", { sql: "SELECT buffer_m(ST_Point(166.7, -77.8), 1600000)" });
    expect(polar.detail).toMatch(/cannot reach a pole/);
  });

  it("gives NULL for a row with no shape, and 0 inside a polygon", async () => {
    const sql = `SELECT distance_m(g, ${HOLED}) AS d, area_m2(buffer_m(g, 10)) > 0 AS b, within_m(g, ${HOLED}, 1) AS w
      FROM (VALUES (NULL::GEOMETRY), (ST_Point(10.9, 59.9))) t(g)`;
    expect(await select(app.thread(), sql)).toEqual([
      { d: null, b: null, w: null },
      { d: 0, b: true, w: true },
    ]);
  });

  it("joins with within_m on exactly the pairs that distance_m allows, across the date line too", async () => {
    const sql = `WITH p AS (SELECT ST_Point((359.5 + x / 20) % 360 - 180, 75 + y / 50) AS g FROM range(20) a(x), range(20) b(y))
      SELECT (SELECT count(*) FROM p a JOIN p b ON within_m(a.g, b.g, 5000)) AS joined,
        (SELECT count(*) FROM p a, p b WHERE distance_m(a.g, b.g) <= 5000) AS measured`;
    const [{ joined, measured }] = await select(app.thread(), sql);
    expect(measured).toBeGreaterThan(4000);
    expect(joined).toBe(measured);
  });

  it.each([
    ["square_grid", 25e6],
    ["hex_grid", 25e6 * (Math.sqrt(3) / 2)],
  ])("covers an area with %s cells of true size, with no gap or overlap", async (grid, size) => {
    const sql = `WITH city AS (SELECT ${HOLED} AS geometry)
      SELECT min(area_m2(g.geometry)) AS least, max(area_m2(g.geometry)) AS most,
        count(DISTINCT cell_id) AS cells, area_m2(ST_Union_Agg(g.geometry)) AS merged,
        ST_Covers(ST_Union_Agg(g.geometry), any_value(city.geometry)) AS covered
      FROM city, ${grid}(city.geometry, 5000) g`;
    const [{ least, most, cells, merged, covered }] = await select(app.thread(), sql);
    for (const area of [least, most, merged / cells]) expectWithin(area, size, 1e-5);
    expect(covered).toBe(true);
  });

  it.each([
    [`square_grid(${HOLED}, 1)`, /500,000 cells/],
    [`hex_grid(${HOLED}, 0)`, /above 0/],
    ["square_grid(ST_Point(1, 1), 100)", /not a point/],
  ])("refuses %s in words", async (grid, advice) => {
    expect((await app.thread().attempt("query", { sql: `FROM ${grid}` })).detail).toMatch(advice);
  });

  it.each([
    ["ST_Area(geometry)", "area_m2"],
    ["geometry.st_length()", "length_m"],
    ["ST_Perimeter(geometry)", "length_m"],
    ["(SELECT ST_Distance(geometry, geometry))", "distance_m"],
    ["[ST_Buffer(g, 500) FOR g IN [geometry]]", "buffer_m"],
    ["ST_DWithin(geometry, geometry, 500)", "within_m"],
  ])("refuses %s, and names %s", async (expression, macro) => {
    const sql = `SELECT ${expression} FROM us_states`;
    const { error, detail } = await app.thread().attempt("query", { sql });
    expect([error, detail]).toEqual(["invalid_query", expect.stringContaining(`Use ${macro}(`)]);
  });

  it("measures on a projection that the statement names, with a doubt if it is Mercator's", async () => {
    const thread = app.thread();
    for (const code of [32632, 3857]) {
      const sql = `SELECT ST_Area(ST_Transform(${HOLED}, 'EPSG:4326', 'EPSG:${code}')) AS v`;
      await thread.call("query", { sql });
    }
    expectWithin((await thread.rows("rows_1"))[0].v, 6_055_730_349, 0.001);
    expect((await thread.values()).map(({ origin }) => origin.doubts ?? [])).toEqual([
      [],
      [expect.stringMatching(/Mercator/)],
    ]);
  });

  it("shows a model every digit of a figure, and none of a double's noise", async () => {
    const sql =
      "SELECT 1234567900.23::DOUBLE AS a, 0.1::DOUBLE + 0.2 AS b, 4000000000000000.5::DOUBLE AS c";
    const { text } = await app.thread().call("query", { sql });
    expect(text).toContain("[1234567900.23,0.3,4000000000000000.5]");
  });
});
