import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePort } from "../support/cluster.ts";
import { lacks } from "../support/needs.ts";
import { READER_PASSWORD, startPostgis } from "../support/postgis.ts";
import { runCommand, startProcess } from "../support/process.ts";
import { expectSameReplay } from "../support/replay.ts";
import { calling, useScriptedModel, watch } from "../support/scripted-app.ts";
import { isolatedSettings } from "../support/settings.ts";
import { expectWithin, select, useFolder } from "../support/sql.ts";

/** A lattice over London, 0.001° apart and clear of every round boundary. The database makes the same. */
const TREES = Array.from({ length: 120_000 }, (_, id) => ({
  id,
  x: -0.2995 + (id % 400) / 1000,
  y: 51.4005 + Math.floor(id / 400) / 1000,
  kind: ["oak", "ash", "lime"][id % 3],
  height: id % 10 === 0 ? null : (id % 37) + 0.1,
}));

const SCRIPT = `
  CREATE SCHEMA city; GRANT USAGE ON SCHEMA city TO reader;
  CREATE TABLE city.trees AS SELECT id, (ARRAY['oak', 'ash', 'lime'])[id % 3 + 1] AS kind,
    CASE WHEN id % 10 > 0 THEN id % 37 + 0.1 WHEN id % 20 = 0 THEN 'NaN' END::real AS height,
    ST_Transform(ST_Point(-0.2995 + id % 400 / 1000.0, 51.4005 + id / 400 / 1000.0, 4326), 27700)::geometry(Point, 27700) AS geom
    FROM generate_series(0, ${TREES.length - 1}) id;
  CREATE INDEX trees_by_place ON city.trees USING gist (geom);
  COMMENT ON TABLE city.trees IS 'Street trees'; COMMENT ON COLUMN city.trees.height IS 'In metres';
  CREATE TABLE few AS SELECT * FROM city.trees WHERE id % 40 = 0;
  CREATE TABLE as_degrees AS SELECT id, ST_Transform(geom, 4326)::geometry(Point, 4326) AS geom FROM few;
  CREATE TABLE as_geography AS SELECT id, geom::geography(Point) FROM as_degrees;
  CREATE TABLE as_mercator AS SELECT id, ST_Force3D(ST_Transform(geom, 3857))::geometry(PointZ, 3857) AS geom FROM as_degrees;
  CREATE VIEW as_mixed AS SELECT id, ST_Transform(geom, CASE id % 80 WHEN 0 THEN 27700 ELSE 3857 END) AS geom FROM few;
  CREATE TABLE as_bare AS SELECT id, ST_SetSRID(geom, 0) AS geom FROM few;

  CREATE TABLE "Odd Things" ("Name" text, serial bigint, code numeric(25), price numeric(8, 2), day date, at timestamp,
    seen timestamptz, open boolean, postcode char(6), tags text[], extra jsonb, geometry text, outline geometry, secret text);
  INSERT INTO "Odd Things" VALUES
    (E'Café "L''été"\\n\\\\N', 9007199254740993, 1234567890123456789012345, 12.5, '2024-03-01', '2024-03-01 00:30',
      '2024-03-01 00:30+02', true, '0123', '{a,b}', '{"a": 1}', 'round', 'SRID=4326;CURVEPOLYGON(CIRCULARSTRING(0 0, 2 0, 0 0))', 's'),
    ('', NULL, NULL, NULL, '0044-03-15 BC', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 's');
  CREATE TABLE buoys AS SELECT x, ST_Point(x, -17, 4326)::geography FROM unnest(ARRAY[170, 179.5, -179.5, -170, 0]) x;
  CREATE TABLE visits AS SELECT n FROM generate_series(1, 5) n;
  CREATE TABLE private_visits AS TABLE visits;
  ALTER TABLE private_visits ENABLE ROW LEVEL SECURITY; CREATE POLICY some_rows ON private_visits USING (n > 3);
  CREATE FUNCTION note_visit() RETURNS int LANGUAGE sql AS 'INSERT INTO public.visits VALUES (0) RETURNING n';
  CREATE VIEW writing AS SELECT note_visit() AS n;
  CREATE VIEW slow AS SELECT set_config('statement_timeout', '0', false) AS lifted, pg_sleep(600)::text AS slept;
  CREATE VIEW failing AS SELECT 1 / (900 - n) AS n FROM generate_series(1, 1000) n;
  CREATE VIEW heavy AS SELECT repeat('x', 10000) AS text FROM generate_series(1, 1000);
  GRANT SELECT ON ALL TABLES IN SCHEMA public, city TO reader;
  REVOKE SELECT ON "Odd Things", visits FROM reader;
  GRANT SELECT ("Name", serial, code, price, day, at, seen, open, postcode, tags, extra, geometry, outline) ON "Odd Things" TO reader;
  ANALYZE;`;

const variable = (name) => `\${${name}}`;
const reading = (table, more) => ({ postgres: variable("CITY_DB"), table, ...more });
const owning = (table) => ({ postgres: variable("OWNER_DB"), table });
const SAME_POINTS = ["few", "as_degrees", "as_geography", "as_mercator", "as_mixed", "as_bare"];
const SOURCES = {
  trees: reading("city.trees", { licence: "OGL" }),
  ...Object.fromEntries(SAME_POINTS.map((name) => [name, reading(name)])),
  as_bare: reading("as_bare", { srid: 27700 }),
  unplaced: reading("as_bare"),
  misplaced: reading("as_bare", { srid: 4326 }),
  things: reading("public.Odd Things"),
  buoys: reading("buoys"),
  private_visits: reading("private_visits"),
  forbidden: reading("visits"),
  absent: reading("city.shrubs"),
  failing: reading("failing"),
  heavy: reading("heavy"),
  slow: reading("slow"),
  visits: owning("visits"),
  writing: owning("writing"),
  ...Object.fromEntries(
    ["refused", "closed", "garbled", "unset"].map((name) => [
      name,
      { postgres: variable(`${name.toUpperCase()}_DB`), table: "few" },
    ]),
  ),
};

const boxes = (named) =>
  JSON.stringify({
    type: "FeatureCollection",
    features: Object.entries(named).map(([name, [w, s, e, n]]) => ({
      type: "Feature",
      properties: { name },
      geometry: {
        type: "Polygon",
        coordinates: [
          [
            [w, s],
            [e, s],
            [e, n],
            [w, n],
            [w, s],
          ],
        ],
      },
    })),
  });
const inside =
  ([w, s, e, n]) =>
  ({ x, y }) =>
    x > w && x < e && y > s && y < n;
/** The last lies across the rim of the British grid's datum. */
const WARDS = {
  West: [-0.3, 51.45, -0.21, 51.5],
  East: [0, 51.6, 0.047, 51.69],
  Sea: [2, 52, 3, 53],
};
const inWards = (tree) => Object.values(WARDS).some((box) => inside(box)(tree));
const total = (trees) => trees.reduce((sum, { height }) => sum + height, 0);

describe.skipIf(lacks("postgis", "spatial"))("a declared PostGIS source", () => {
  const folder = useFolder();
  const model = useScriptedModel();
  let database;
  let settings;
  let env;
  let server;
  let thread;
  beforeAll(async () => {
    [database, settings] = await Promise.all([startPostgis(SCRIPT), isolatedSettings()]);
    writeFileSync(join(folder, "plumbline.json"), JSON.stringify({ sources: SOURCES }));
    const { readerUrl, ownerUrl } = database;
    env = {
      ...settings.env,
      ...model.env,
      CONFIG_FILE: join(folder, "plumbline.json"),
      CITY_DB: readerUrl,
      OWNER_DB: ownerUrl,
      REFUSED_DB: readerUrl.replace("@", "x@"),
      CLOSED_DB: readerUrl.replace(/:\d+\//, `:${await freePort()}/`),
      GARBLED_DB: readerUrl.replace("@", "/#@"),
      MAX_SOURCE_ROWS: "5000",
      MAX_QUERY_ROWS: "50000",
      MAX_UPLOAD_MB: "5",
      LOG_LEVEL: "debug",
      TZ: "Pacific/Auckland",
    };
    server = await startProcess(env);
    thread = server.thread();
    await thread.upload("wards.geojson", boxes(WARDS));
    await thread.upload("west.geojson", boxes({ West: WARDS.West }));
    await thread.upload("world.geojson", boxes({ World: [-180, -90, 180, 90] }));
  });
  afterAll(async () => {
    await server?.stop();
    await Promise.all([database?.remove(), settings?.remove()]);
  });

  const fetched = async (given) =>
    thread.rows((await thread.call("fetch_rows", given)).stored.rows);
  const newest = async () => (await thread.values()).at(-1);
  const sleepers = () =>
    database.sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'");

  test("is listed with its size and an example, even beside one that is slow or out of reach", async () => {
    const { text } = await server.thread().call("list_sources");
    expect(text).toMatch(
      /- trees \(Street trees; OGL; an estimated 120,000 rows; needs fetch_rows\): id=1, kind='ash', height=1.1, geometry/,
    );
    expect(text).toMatch(/- few \(Declared on this server; 3,000 rows\): id=/);
    expect(text).toMatch(/- slow .*too slow to count.*: lifted, slept/);
    expect(text).toMatch(/- unset .*set UNSET_DB/);
  });

  test("is described from a sample that is said to be one, or whole", async () => {
    const large = (await thread.call("list_sources", { table: "trees" })).text;
    expect(large).toMatch(/read by fetch_rows\.\nRanges, values and NULLs are those of a sample/);
    expect(large).toMatch(/height DOUBLE: In metres; NULL in .*; 0.1 to 36.1/);
    expect(Number(/id INTEGER: \d+ to (\d+)/.exec(large)[1])).toBeGreaterThan(60_000);
    const small = (await thread.call("list_sources", { table: "few" })).text;
    expect(small).toMatch(/3,000 rows; read by query or fetch_rows\.\n- id INTEGER: 0 to 119960/);
  });

  test("query reads a small one whole, and refuses a large one", async () => {
    const sql = "SELECT count(*) AS n, round(min(ST_X(geometry)), 6) AS west FROM few";
    expect(await select(thread, sql)).toEqual([{ n: 3000, west: -0.2995 }]);
    expect(await thread.attempt("query", { sql: "SELECT count(*) FROM trees" })).toMatchObject({
      error: "too_large",
      detail: expect.stringContaining("more than 5,000 rows"),
      text: expect.stringContaining("fetch_rows"),
    });
  });

  test("cells arrive as they are stored, whatever this server's time zone", async () => {
    const sql = `SELECT * EXCLUDE (geometry) REPLACE (day::VARCHAR AS day, "at"::VARCHAR AS "at", seen::VARCHAR AS seen),
      round(area_m2(geometry) / 1e10, 1) AS size FROM things`;
    const [full, empty] = await select(thread, sql);
    expect(full).toEqual({
      Name: `Café "L'été"\n\\N`,
      serial: "9007199254740993",
      code: "1234567890123456789012345",
      price: 12.5,
      day: "2024-03-01",
      at: "2024-03-01 00:30:00",
      seen: "2024-02-29 22:30:00+00",
      open: true,
      postcode: "0123",
      tags: "{a,b}",
      extra: '{"a": 1}',
      geometry_stored: "round",
      // A circle of one degree, at the equator.
      size: 3.9,
    });
    expect(empty).toMatchObject({ Name: "", serial: null, day: "0044-03-15 (BC)", size: null });
  });

  test("fetch_rows filters and aggregates in an area, by the index", async () => {
    const scans = async () =>
      (
        await database.sql(
          "SELECT idx_scan::int AS n FROM pg_stat_user_indexes WHERE indexrelname = 'trees_by_place'",
        )
      )[0].n;
    const before = await scans();
    const rows = await fetched({
      source: "Trees",
      area: "@state:wards",
      where: "kind <> 'ash' -- not these",
      group_by: "kind",
      aggregates: "count(*), sum(height), count(*) FILTER (WHERE height = 1.1) AS saplings",
    });
    expect(rows).toEqual(
      ["lime", "oak"].map((kind) => {
        const trees = TREES.filter((tree) => tree.kind === kind && inWards(tree));
        const saplings = trees.filter(({ height }) => height === 1.1).length;
        return { kind, count: trees.length, sum_height: expect.closeTo(total(trees), 6), saplings };
      }),
    );
    expect(await newest()).toMatchObject({
      title: "trees in wards.geojson where kind <> 'ash' -- not these by kind",
      origin: {
        inputs: ["wards"],
        sources: [{ name: "wards.geojson" }, { name: "trees", licence: "OGL" }],
      },
    });
    await expect.poll(scans).toBeGreaterThan(before);
  });

  test.each(SAME_POINTS)(
    "an area finds the same rows in %s, and so does the whole world",
    async (source) => {
      const wanted = TREES.filter((tree) => tree.id % 40 === 0 && inWards(tree));
      const { stored } = await thread.call("fetch_rows", {
        source,
        area: "@state:wards",
        order_by: "id",
      });
      const { features } = await thread.value(stored.rows);
      expect(
        features.map(({ properties, geometry }) => [properties.id, ...geometry.coordinates]),
      ).toEqual(wanted.map(({ id, x, y }) => [id, expect.closeTo(x, 6), expect.closeTo(y, 6)]));
      expect(await fetched({ source, area: "@state:west", aggregates: "count(*)" })).toEqual([
        { count: wanted.filter(inside(WARDS.West)).length },
      ]);
      expect(await fetched({ source, area: "@state:world", per_area: true })).toEqual([
        { name: "World", count: 3000 },
      ]);
    },
  );

  test("per_area maps an answer for each row of the area, empty ones included", async () => {
    const given = {
      source: "trees",
      area: "@state:wards",
      per_area: true,
      aggregates: ["count(*) AS trees", "min(kind) AS name"],
    };
    expect(await fetched(given)).toEqual(
      Object.entries(WARDS).map(([ward, box]) => ({
        area_name: ward,
        trees: TREES.filter(inside(box)).length,
        name: ward === "Sea" ? null : "ash",
      })),
    );
    expect(await newest()).toMatchObject({ kind: "layer", table: { geometryTypes: ["Polygon"] } });
  });

  test("an area's parts may overlap", async () => {
    const parts = [
      [-0.29, 51.41, -0.27, 51.43],
      [-0.28, 51.42, -0.26, 51.44],
    ];
    const envelopes = parts.map((box) => `ST_MakeEnvelope(${box})`);
    const { stored } = await thread.call("query", {
      sql: `SELECT ST_Collect([${envelopes}]) AS geometry`,
    });
    const given = { source: "trees", area: `@state:${stored.rows}`, aggregates: "count(*)" };
    expect(await fetched(given)).toEqual([{ count: 20 * 20 + 20 * 20 - 10 * 10 }]);
  });

  test("an area may cross the date line", async () => {
    await thread.upload("fiji.geojson", boxes({ Fiji: [177, -20, 182, -15] }));
    const given = { source: "buoys", area: "@state:fiji", columns: "x", order_by: "x" };
    expect(await fetched(given)).toEqual([{ x: -179.5 }, { x: 179.5 }]);
  });

  test("top keeps ties, and never ranks a missing value first", async () => {
    const given = {
      source: "trees",
      columns: ["ID", "height"],
      where: "id < 100",
      order_by: "height DESC",
      top: 1,
    };
    const rows = await fetched(given);
    expect(rows.toSorted((a, b) => a.id - b.id)).toEqual(
      [36, 73].map((id) => ({ id, height: 36.1 })),
    );
  });

  test("an answer of many batches is whole, and one of no rows keeps its columns", async () => {
    await thread.call("fetch_rows", { source: "trees", where: "kind = 'oak'" });
    const oaks = TREES.filter(({ kind }) => kind === "oak");
    const sql = `SELECT count(DISTINCT id) AS n, sum(height) AS height FROM ${(await newest()).name}`;
    expect(await select(thread, sql)).toEqual([
      { n: oaks.length, height: expect.closeTo(total(oaks), 4) },
    ]);
    await thread.call("fetch_rows", { source: "trees", where: "kind = 'Oak'" });
    const { rows, columns } = (await newest()).table;
    expect([rows, ...columns.map(({ type }) => type)]).toEqual([
      0,
      "INTEGER",
      "VARCHAR",
      "DOUBLE",
      "GEOMETRY",
    ]);
  });

  test("measures in metres agree with query's", async () => {
    const [there] = await fetched({
      source: "things",
      aggregates: "sum(ST_Area(geometry::geography)) AS m2",
    });
    const [here] = await select(thread, "SELECT sum(area_m2(geometry)) AS m2 FROM things");
    expectWithin(there.m2, here.m2, 1e-4);
  });

  test("rows that the database hides are a doubt", async () => {
    expect(await fetched({ source: "private_visits", aggregates: "count(*)" })).toEqual([
      { count: 2 },
    ]);
    expect((await newest()).origin.doubts).toEqual([expect.stringContaining("row-level security")]);
  });

  test.each([
    [{}, "too_large", /more than 50,000 rows/],
    [{ where: "id % 2 = 0", columns: "id" }, "too_large", /more than 50,000 rows/],
    [{ source: "heavy" }, "too_large", /more than 5 MB/],
    [{ source: "failing" }, "query_failed", /division by zero/],
    [{ where: "kind = 1" }, "query_failed", /operator does not exist: text = integer/],
    [{ where: "hieght > 1" }, "unknown_column", /It has: height, id, kind, geometry/],
    [{ source: "things", columns: "secret" }, "unknown_column", /no column ..secret/],
    [{ columns: "id", group_by: "kind" }, "invalid_query", /no place for the column id/],
    [{ aggregates: ["count(*)", "count(*)"] }, "invalid_query", /Two columns/],
    [{ top: 3 }, "invalid_query", /needs order_by/],
    [{ per_area: true }, "invalid_arguments", /needs an area/],
    [{ source: "visits", area: "@state:wards" }, "no_geometry", /no shapes/],
    [{ source: "unplaced" }, "query_failed", /give the source an \\"srid\\"/],
    [{ source: "misplaced" }, "invalid_query", /SRID of misplaced may be wrong/],
    [{ source: "us_states" }, "unknown_source", /They are: trees, few/],
    [{ source: "absent" }, "unavailable", /no table or view city.shrubs/],
    [{ source: "forbidden" }, "unavailable", /may not read visits/],
    [{ source: "refused" }, "unreachable", /refused the login/],
    [{ source: "closed" }, "unreachable", /ECONNREFUSED/],
    [{ source: "garbled" }, "unreachable", /malformed/],
  ])("%j is refused, and nothing is stored", async (given, error, words) => {
    const before = await newest();
    const result = await thread.attempt("fetch_rows", { source: "trees", ...given });
    expect(result).toMatchObject({ error, text: expect.stringMatching(words) });
    expect(await newest()).toEqual(before);
  });

  test("even a superuser's source writes nothing", async () => {
    for (const where of [
      "true; COMMIT; DELETE FROM visits",
      "note_visit() = 0",
      "lo_create(0) > 0",
    ])
      expect(await thread.attempt("fetch_rows", { source: "visits", where })).toMatchObject({
        error: "invalid_query",
      });
    expect((await thread.attempt("query", { sql: "FROM writing" })).detail).toMatch(
      /read-only transaction/,
    );
    expect(await database.sql("SELECT count(*)::int AS n FROM visits")).toEqual([{ n: 5 }]);
  });

  test("Stop ends the statement in the database", async () => {
    const own = server.thread();
    const run = watch(await own.start("/fetch_rows source=slow"));
    const { runId } = await run.until("RUN_STARTED");
    await expect.poll(sleepers).toHaveLength(1);
    await server.json(`${own.path}/runs/${runId}/cancel`, { json: {} });
    await run.rest();
    await expect.poll(sleepers).toEqual([]);
    expect(await own.values()).toEqual([]);
  });

  test("so does our own deadline, for a view that lifts the database's", async () => {
    const own = await isolatedSettings();
    const hurried = { ...env, ...own.env, QUERY_TIMEOUT_SECONDS: "2" };
    const { stdout, stderr } = await runCommand(
      ["call", "fetch_rows", "source=slow"],
      hurried,
    ).finally(own.remove);
    expect(stdout + stderr).toContain("The database of slow was stopped after 2 s.");
    await expect.poll(sleepers).toEqual([]);
  });

  describe("in a conversation", () => {
    const oaks = TREES.filter((tree) => tree.kind === "oak" && inWards(tree)).length;
    let asked;
    let turn;
    let sentToModel;
    beforeAll(async () => {
      asked = server.thread();
      await asked.upload("wards.geojson", boxes(WARDS));
      model.script(
        calling("fetch_rows", { source: "refused" }),
        calling("fetch_rows", {
          source: "trees",
          area: "@state:wards",
          where: "kind = 'oak'",
          aggregates: ["count(*) AS oaks"],
        }),
        `The wards have {{${oaks} | oaks FROM rows_1}} oaks.`,
      );
      turn = await asked.ask("How many oaks do the wards have?");
      sentToModel = JSON.stringify(model.requests);
    });

    test("a figure is traced to the question that the database was asked", () => {
      const [{ claims }] = turn.activities("answer.grounding");
      expect(claims).toMatchObject([
        {
          source: {
            how: expect.stringContaining("trees in wards.geojson where kind = 'oak'"),
            value: oaks,
          },
        },
      ]);
      expect(claims[0].reason).toBeUndefined();
    });

    test("a download replays with no database, and Run again reads today's rows", async () => {
      await asked.call("query", { sql: "SELECT max(id) AS id FROM few" });
      // Two reads of one source are told apart by their seconds.
      await sleep(1000);
      await asked.call("query", { sql: "FROM few SEMI JOIN rows_2 USING (id)" });
      await expectSameReplay(server, asked);
      const zip = join(folder, "work.zip");
      writeFileSync(
        zip,
        Buffer.from(await (await server.request(`${asked.path}/bundle`)).arrayBuffer()),
      );
      const { CONFIG_FILE: _, ...elsewhere } = env;
      expect(await runCommand(["replay", zip], elsewhere)).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/restored +fetch_rows/),
      });

      const felled = TREES.filter((tree) => tree.kind === "oak" && inWards(tree)).slice(0, 25);
      await database.sql("DELETE FROM city.trees WHERE id = ANY($1)", [felled.map(({ id }) => id)]);
      const { figures } = await server.json(`${asked.path}/replays`, { json: {} });
      expect(figures).toMatchObject([{ status: "moved", now: oaks - 25 }]);
    });

    test("the password and the address reach no model, log, thread or recipe", async () => {
      const paths = [asked, thread].flatMap(({ path }) =>
        ["turns", "values", "recipe", "method"].map((part) => `${path}/${part}`),
      );
      const served = await Promise.all(
        [...paths, "/health"].map(async (path) => (await server.request(path)).text()),
      );
      const said = [sentToModel, server.output.stdout, server.output.stderr, ...served].join("\n");
      expect(said).toContain("refused the login");
      expect(said).not.toContain(READER_PASSWORD);
      expect(said).not.toContain(new URL(database.readerUrl).host);
    });
  });
});
