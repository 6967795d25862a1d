import { beforeAll, describe, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { lacks } from "../support/needs.ts";
import { select, table } from "../support/sql.ts";

const share = (salt) => `hash(range, ${salt}) % 100000 / 100000`;
/** Points that straddle the date line, a few of them twice over and a few with no place. */
const scattered = (rows, salt, degrees) => `SELECT range AS id, range % 3 AS kind, CASE
  WHEN range % 50 = 7 THEN NULL WHEN range % 50 < 2 THEN ST_Point(179.95, 60.05)
  ELSE ST_Point((359.9 + ${share(salt)} * ${degrees}) % 360 - 180, 60 + ${share(salt + 1)} * ${degrees})
  END AS geometry FROM range(${rows})`;

const NEAR = "within_m(a.geometry, b.geometry, 900)";
const JOINS = [
  `SELECT a.id, b.id FROM $a a LEFT JOIN $b b ON ${NEAR}`,
  `SELECT a.id, count(b.id) / 1e0 FROM $a a LEFT JOIN $a b ON ${NEAR} AND a.id <> b.id AND b.kind = 1 GROUP BY ALL`,
  `SELECT a.id, b.n FROM $a a LEFT JOIN (SELECT id AS n, geometry FROM $b WHERE kind > 0) b ON ${NEAR}`,
  `SELECT id, 9007199254740993 FROM $a a WHERE NOT EXISTS (FROM $b b WHERE ${NEAR})`,
  `SELECT id FROM $a a WHERE NOT EXISTS (FROM $a b WHERE b.id != a.id AND ${NEAR})`,
  `SELECT id, (SELECT count(*) FROM $b b WHERE ${NEAR}) FROM $a a`,
  `SELECT id FROM $a a ANTI JOIN $b b ON ${NEAR} WHERE kind = 1 OR kind = 2`,
  `SELECT id FROM $a a SEMI JOIN $b b ON ${NEAR}`,
  `SELECT a.id, b.id FROM $a a, $a b WHERE ${NEAR} AND a.id < b.id`,
];

describe.skipIf(lacks("spatial"))("what is near", () => {
  const app = useApp();
  let thread;
  const sets = {};
  const on = ([a, b], sql) => sql.replaceAll("$a", a).replaceAll("$b", b);
  const sorted = async (sql) =>
    (await select(thread, sql)).map((row) => JSON.stringify(Object.values(row))).sort();

  beforeAll(async () => {
    thread = app.thread();
    sets.few = [
      await table(thread, scattered(150, 1, 0.2)),
      await table(thread, scattered(200, 3, 0.2)),
    ];
    const many = (salt) => `FROM (${scattered(30_000, salt, 8)}) WHERE id % 50 > 1`;
    sets.many = [await table(thread, many(1)), await table(thread, many(3))];
  });

  it.each(JOINS)("gives the rows that measuring every pair does: %s", async (sql) => {
    const measured = sql.replace(NEAR, "distance_m(a.geometry, b.geometry) <= 900");
    const expected = await sorted(on(sets.few, measured));
    expect(expected.length).toBeGreaterThan(10);
    expect(await sorted(on(sets.few, sql))).toEqual(expected);
  });

  // Trying all 800 million pairs would take many times the deadline.
  it.each(JOINS)("uses an index: %s", async (sql) => {
    const [{ n }] = await select(thread, `SELECT count(*) AS n FROM (${on(sets.many, sql)})`);
    expect(n).toBeGreaterThan(100);
  });

  it("still refuses a name that could be either table's", async () => {
    const sql = on(sets.few, "FROM $a a LEFT JOIN $b b ON within_m(geometry, b.geometry, 900)");
    expect((await thread.attempt("query", { sql })).detail).toMatch(/Ambiguous/);
  });

  const WORLD = `SELECT range AS id, ST_Point(${share(5)} * 360 - 180, ${share(6)} * 180 - 90) AS geometry FROM range(150)`;
  it.each([
    ["points close together", "FROM $a", "FROM $b", 3],
    ["points all over the world", WORLD, `FROM (${WORLD}) WHERE id % 2 = 0`, 2],
    ["points far from a cluster", WORLD, "FROM $b", 1],
    [
      "points and outlines",
      "SELECT range AS id, ST_Point(-125 + range, 25 + range % 24) AS geometry FROM range(20)",
      "SELECT fips::INT AS id, geometry FROM us_states WHERE fips <> '02'",
      2,
    ],
  ])("finds the nearest that measuring every pair does, for %s", async (_, a, b, k) => {
    const tables = on(sets.few, `WITH a AS (${a}), b AS (${b})`);
    const expected = await sorted(`${tables}
      SELECT a.id, b.id, distance_m(a.geometry, b.geometry) AS m FROM a, b WHERE m IS NOT NULL
      QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY m, b.id) <= ${k}`);
    const found = `SELECT id, nearest_id, distance_m FROM nearest(a, 'b', ${k}) WHERE distance_m IS NOT NULL`;
    expect(await sorted(`${tables} ${found}`)).toEqual(expected);
  });

  it("keeps every row and column of the first table, and records both as read", async () => {
    await thread.upload("homes.csv", "name,distance_m,lon,lat\nOslo,5,10.75,59.91\nLost,6,,");
    await thread.upload("shops.csv", "name,lon,lat\nSydney,151.21,-33.87\nBergen,5.32,60.39");
    const name = await table(thread, "FROM nearest(Homes, @state:shops, 1)");
    expect(await thread.rows(name)).toMatchObject([
      // From pyproj.
      {
        name: "Oslo",
        distance_m_1: 5,
        nearest_name: "Bergen",
        distance_m: expect.closeTo(306_233.315, 2),
      },
      { name: "Lost", distance_m_1: 6, nearest_name: null, distance_m: null },
    ]);
    expect((await thread.values()).at(-1).origin.inputs).toEqual(["homes", "shops"]);
    const none =
      "WITH shut AS (FROM shops WHERE false) SELECT distance_m FROM nearest(homes, shut)";
    expect(await select(thread, none)).toEqual([{ distance_m: null }, { distance_m: null }]);
  });

  it.each([
    ["nearest($a, $b, 0)", /whole k/],
    ["nearest($a, nowhere, 1)", /no table "nowhere"/],
    ["nearest($a, 'a.csv', 1)", /names of two tables/],
    ["nearest($a, 'duckdb_' || 'views', 1)", /names of two tables/],
    ["nearest($a, (FROM $b), 1)", /names of two tables/],
    ["nearest($a)", /names of two tables/],
  ])("refuses %s in words", async (call, advice) => {
    const sql = on(sets.few, `FROM ${call}`);
    expect((await thread.attempt("query", { sql })).detail).toMatch(advice);
  });
});
