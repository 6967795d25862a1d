import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, it } from "vitest";
import { useApp } from "../../../support/app.ts";
import { point, select, table, useFolder } from "../../../support/sql.ts";

const folder = useFolder();
const parquet = (columns) =>
  Buffer.from(
    parquetWriteBuffer({
      columnData: Object.entries(columns).map(([name, data]) => ({ name, data })),
    }),
  );

// Everything here works without the spatial extension, so it is withheld.
const app = useApp(async () => {
  await mkdir(join(folder, "sales/2025"), { recursive: true });
  await writeFile(join(folder, "sales/a.parquet"), parquet({ amount: [1, 2] }));
  await writeFile(join(folder, "sales/2025/b.parquet"), parquet({ amount: [4], shop: ["Quay"] }));
  await writeFile(join(folder, "budget.parquet"), parquet({ amount: [9] }));
  await writeFile(join(folder, "rents.csv"), "fips;rent\n01001;810,5\n06075;2400\n");
  await writeFile(join(folder, "torn.parquet"), "PAR1");
  await writeFile(join(folder, "loads.csv"), "lorry;tonnes\nA;5.412\nB;7.300\n");
  const sources = {
    loads: "loads.csv",
    weighed: { path: "loads.csv", reading: { decimal: "." } },
    sales: "sales",
    budget: "budget.parquet",
    Rents: { path: "rents.csv", description: "Median rents", licence: "CC0", release: "2024" },
    lost: "nowhere",
    torn: "torn.parquet",
  };
  await writeFile(join(folder, "plumbline.json"), JSON.stringify({ sources }));
  return {
    CONFIG_FILE: join(folder, "plumbline.json"),
    DUCKDB_EXTENSION_DIR: join(folder, "no-extensions"),
    MAX_QUERY_ROWS: "5000",
  };
});

describe("query", () => {
  it("keeps numbers, dates and repeated names as they were", async () => {
    const sql = `SELECT count(*) AS n, 12.50 AS n, DATE '2025-03-01' AS day, sum(9007199254740993) AS big,
      sum(2) AS small, 'inf'::DOUBLE AS endless, TIMESTAMP '2025-03-01 00:00' - TIMESTAMP '2025-03-03 00:00' AS gap`;
    expect(await select(app.thread(), sql)).toEqual([
      {
        n: 1,
        n_2: 12.5,
        day: "2025-03-01",
        big: "9007199254740993",
        small: 2,
        endless: null,
        gap: "-2 days",
      },
    ]);
  });

  it.each([
    "SELECT 'Drop Inn; Copy Shop' AS a, replace('a-b','-',' ') AS b -- note",
    "/* delete */ SELECT 'Drop Inn; Copy Shop' AS a, 'a b' AS b; -- @state:nothing",
    "WITH RECURSIVE t(a, b) AS (SELECT 'Drop Inn; Copy Shop', 'a b' UNION FROM t) FROM t;",
    "VALUES ('Drop Inn; Copy Shop', 'a b')",
  ])("runs ordinary SQL whatever words it holds: %s", async (sql) => {
    const rows = await select(app.thread(), sql);
    expect(rows.map(Object.values)).toEqual([["Drop Inn; Copy Shop", "a b"]]);
  });

  it("stores every row in order, and shows the model only a few", async () => {
    const thread = app.thread();
    const sql = "SELECT range AS n FROM range(4000) ORDER BY n DESC";
    const { text, stored } = await thread.call("query", { sql, limit: 2 });
    expect(text).toMatch(/^4,000 rows\..*\[3999\]\n\[3998\]\n\(the first 2/s);
    const rows = await thread.rows(stored.rows);
    expect([rows.length, rows.at(-1)]).toEqual([4000, { n: 0 }]);
  });

  it("shows the model each cell under its own column, when columns are years", async () => {
    const sql = `SELECT 'Arvik' AS town, 12 AS "2024", 9 AS "2023"`;
    const { text } = await app.thread().call("query", { sql });
    expect(text).toContain('["town","2024","2023"]\n["Arvik",12,9]');
  });

  it("refuses a result with more rows than the cap, and stores no part of it", async () => {
    const thread = app.thread();
    expect(await thread.attempt("query", { sql: "FROM range(100000000000)" })).toMatchObject({
      error: "too_large",
      detail: "The result has more than 5,000 rows, so none were kept.",
    });
    expect(await thread.values()).toEqual([]);
    expect((await thread.call("query", { sql: "FROM range(5000)" })).text).toMatch(/^5,000 rows/);
  });

  it("reads stored tables by name or handle, and records them and their sources", async () => {
    const thread = app.thread();
    const { text } = await thread.call("query", {
      sql: "SELECT postal FROM us_states WHERE fips = '06'",
    });
    expect(text).toMatch(/Source: US Census states, 2017\. .*1:10 million/);
    const sql = `SELECT a.postal, 'see @state:x' AS said FROM ROWS_1 a, @state:rows_1 b,
      '@state:duckdb-analyst/query/rows' c`;
    expect(await select(thread, sql)).toEqual([{ postal: "CA", said: "see @state:x" }]);
    const { origin } = (await thread.values()).at(-1);
    expect(origin).toMatchObject({ inputs: ["rows_1"], sources: [{ name: "US Census states" }] });
  });

  it("lets a WITH table hide a stored one, and a stored one hide a source", async () => {
    const thread = app.thread();
    await thread.upload("towns.csv", "name\nMine\n");
    expect(await select(thread, "towns")).toEqual([{ name: "Mine" }]);
    const sql = "WITH towns AS (SELECT name || '!' AS name FROM towns) FROM towns";
    expect(await select(thread, sql)).toEqual([{ name: "Mine!" }]);
  });

  it("puts a result with a geometry on the map", async () => {
    const thread = app.thread();
    const name = await table(thread, `SELECT ${point(4, 52)} AS geom`);
    expect((await thread.value(name)).features[0].geometry.coordinates).toEqual([4, 52]);
    expect((await thread.map()).intent["plumbline:layers"]).toMatchObject([{ id: name }]);
  });

  it.each([
    ["SELEC 1", "invalid_query", /syntax error.*at: SELEC 1/],
    ["FROM us_state", "invalid_query", /Did you mean us_states\?/],
    ["SELECT nam FROM us_states", "query_failed", /nam.*us_states\(fips, name, postal, geometry\)/],
    ["SELECT 'x'::INT", "query_failed", /TRY_CAST/],
    ["SELECT max(`name`) FROM us_states", "query_failed", /Remove the backticks/],
    ["SELECT name FROM `us_states`", "invalid_query", /Remove the backticks/],
    ["PIVOT us_states ON postal", "invalid_query", /must list its values/],
    [`SELECT ${point(35.7, 139.8)}`, "invalid_query", /longitude first/],
    ["FROM overture_buildings", "area_required", /area/],
    ["FROM lost", "unavailable", /Check its path/],
    ["SELECT ST_X(geometry) FROM us_states", "needs_spatial", /npm run setup/],
    ["SELECT area_m2(geometry) FROM us_states", "needs_spatial", /npm run setup/],
    ["FROM square_grid(NULL, 1)", "needs_spatial", /npm run setup/],
  ])("helps to mend %s", async (sql, error, advice) => {
    const result = await app.thread().attempt("query", { sql });
    expect(result).toMatchObject({ error, text: expect.stringMatching(advice) });
  });

  it("drops a NUL from a command, and refuses one that would cut a citation short", async () => {
    const thread = app.thread();
    expect(await select(thread, "SELECT 'a\0b' AS text")).toEqual([{ text: "ab" }]);
    const json = { sql: "count(*) FROM us_states\0 WHERE false" };
    const response = await app.request(`${thread.path}/citations/rows`, { json });
    expect(await response.json()).toMatchObject({ detail: expect.stringContaining("NUL") });
  });
});

describe("sources in the config file", () => {
  it("reads a Parquet file, and a folder whose files differ in columns", async () => {
    const sql =
      "SELECT sum(amount) AS total, max(shop) AS shop, (FROM budget) AS budget FROM sales";
    expect(await select(app.thread(), sql)).toEqual([{ total: 7, shop: "Quay", budget: 9 }]);
  });

  it("passes on the doubts of a CSV file's reading, until its declaration settles them", async () => {
    const thread = app.thread();
    const doubt = /loads.csv: .*not settled, and affects "tonnes"/;
    expect((await thread.call("query", { sql: "FROM loads" })).text).toMatch(doubt);
    const { text } = await thread.call("list_sources", { table: "loads" });
    expect(text).toMatch(/"reading" in the config file settles it: .*{"decimal":"\."}/);
    await thread.call("query", { sql: "FROM loads" });
    expect(await select(thread, "SELECT max(tonnes) AS t FROM weighed")).toEqual([{ t: 7.3 }]);
    const doubted = [expect.stringMatching(doubt)];
    const doubts = (await thread.values()).map(({ origin }) => origin.doubts);
    expect(doubts).toEqual([doubted, doubted, []]);
  });

  it("reads a CSV file as an upload is read, and again when it changes", async () => {
    const thread = app.thread();
    expect(await select(thread, "FROM rents LIMIT 1")).toEqual([{ fips: "01001", rent: 810.5 }]);
    await writeFile(join(folder, "rents.csv"), "fips,rent\n01001,900\n");
    expect(await select(thread, "FROM rents")).toEqual([{ fips: "01001", rent: 900 }]);
    expect((await thread.values())[0].origin.sources).toEqual([
      { name: "Rents", licence: "CC0", release: "2024" },
    ]);
  });
});

describe("list_sources", () => {
  it("names every table with its columns, licence and examples", async () => {
    const thread = app.thread();
    await thread.upload("shops.csv", "Shop name,staff\nQuay,4\n");
    const { text } = await thread.call("list_sources");
    expect(text).toContain(`"Shop name"='Quay', staff=4`);
    expect(text).toMatch(
      /natural_earth_countries \(.*Public domain\): name='.*income_group=.*geometry/,
    );
    expect(text).toMatch(/overture_places \(.*needs query's area\): id, name.*category/);
    expect(text).toContain("rents (Median rents; CC0): fips='01001'");
    expect(text).toMatch(/- torn .*cannot be read/);
    expect(text).toMatch(/added as a file\.$/);
  });

  it("gives examples that are really in the built-in tables", async () => {
    const thread = app.thread();
    const { text } = await thread.call("list_sources");
    const counts = [...text.matchAll(/^- (natural_earth_\w+|towns|us_\w+) .*\): (.*)$/gm)].map(
      ([, name, columns]) =>
        `SELECT count(*) AS n FROM ${name} WHERE ${columns.match(/\w+='[^']*'/g).join(" AND ")}`,
    );
    expect(await select(thread, counts.join(" UNION ALL "))).toEqual(Array(6).fill({ n: 1 }));
  }, 180_000);

  it("gives one table's types, gaps, ranges and common values", async () => {
    const thread = app.thread();
    const name = await table(
      thread,
      "FROM (VALUES ('gym', 3), ('gym', 9), ('spa', NULL)) t(kind, n)",
    );
    const { text } = await thread.call("list_sources", { table: `@state:${name}` });
    expect(text).toContain(
      "3 rows.\n0 rows are exact copies of another.\n- kind VARCHAR: 'gym', 'spa'\n- n INTEGER: NULL in 1 row; 3 to 9",
    );
    const counties = await thread.call("list_sources", { table: "US_counties" });
    expect(counties.text).toMatch(/Licence: Public domain.*3,233 rows.*five-digit FIPS code/s);
    const remote = await thread.call("list_sources", { table: "overture_buildings" });
    expect(remote.text).toMatch(/Licence: ODbL.*fetched for an area/s);
  });
});
