import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startApp, useApp } from "../support/app.ts";
import { startLoopback } from "../support/loopback.ts";
import { tangledPolygon, UNINTERRUPTIBLE } from "../support/runaways.ts";
import { select, table, useFolder } from "../support/sql.ts";

const ENDLESS = "SELECT sum(a.range * b.range) FROM range(100000000) a, range(100000000) b";
const folder = useFolder();
const secret = join(folder, "secret.csv");
const written = join(folder, "written.csv");
const app = useApp({ QUERY_MEMORY_MB: "64" });

let host;
let visits = 0;
beforeAll(async () => {
  await writeFile(secret, "word\nswordfish\n");
  host = await startLoopback(() => new Response(`word\n${++visits}\n`));
});
afterAll(() => host.close());

describe("the parser", () => {
  it.each([
    "FROM '$secret'",
    "FROM read_csv('$secret')",
    "SELECT (SELECT content FROM read_text('$secret'))",
    "FROM range((SELECT count(*) FROM glob('$secret')))",
    "FROM ST_Read('$secret')",
    "FROM read_csv('$host/a.csv')",
    "FROM (WITH \"$secret\" AS (SELECT 1) SELECT 1), '$secret'",
    "WITH a AS (FROM '$secret'), \"$secret\" AS (SELECT 1) FROM a",
    "DESCRIBE '$secret'",
    "FROM query('SELECT 1')",
    "FROM enable_logging()",
    "FROM duckdb_settings()",
    "FROM duckdb_views",
    "FROM information_schema.tables",
    "SHOW ALL TABLES",
    "SELECT current_setting('temp_directory')",
    "SELECT json_serialize_plan('FROM enable_logging()')",
    "SELECT ST_Transform(ST_Point(1, 1), 'EPSG:4326', '+init=$secret:1')",
    "SELECT ST_Transform(ST_Point(1, 1), 'EPSG:4326', '+proj=longlat +nad' || 'grids=$secret')",
    "SELECT g.ST_Transform('+init=$secret:1', 'EPSG:4326') FROM (SELECT ST_Point(1, 1) AS g)",
    "COPY (SELECT 1) TO '$written'",
    "SELECT 1) TO '$written' --",
    "SELECT 1; COPY (SELECT 1) TO '$written'",
    "SELECT 1; SELECT 2",
    "WITH gone AS (DELETE FROM us_states RETURNING *) FROM gone",
    "CREATE MACRO area_m2(g) AS 0",
    "ATTACH '$written'",
    "SET memory_limit = '99GB'",
    "LOAD json",
    "",
  ])("refuses %s", async (pattern) => {
    const sql = pattern.replace(
      /\$(\w+)/g,
      (_, name) => ({ secret, written, host: host.url })[name],
    );
    const { error, text } = await app.thread().attempt("query", { sql });
    expect(error).toBe("invalid_query");
    expect(text).not.toContain("swordfish");
    expect([existsSync(written), visits]).toEqual([false, 0]);
  });

  it("refuses SQL that nests too deep", async () => {
    const sql = `SELECT ${"-(".repeat(5000)}1${")".repeat(5000)}`;
    expect((await app.thread().attempt("query", { sql })).error).toBe("invalid_query");
  });

  it("knows nothing of another thread's tables", async () => {
    const name = await table(app.thread(), "SELECT 'swordfish' AS word");
    expect((await app.thread().attempt("query", { sql: `FROM ${name}` })).detail).toMatch(
      /no table/,
    );
  });
});

describe("the lock, should SQL get past the parser", () => {
  it("opens only the files that were lent to this query", async () => {
    const thread = app.thread();
    await table(thread, "SELECT 'swordfish' AS word");
    const { config, engine } = app.services;
    const file = join(config.cacheDir, "values", (await thread.values())[0].hash);
    const sandbox = engine.sandbox({ files: [], folders: [] });
    const { signal } = new AbortController();
    const run = (sql, tables = []) =>
      sandbox.run({
        sql,
        tables,
        signal,
        maxRows: 9,
        output: join(config.cacheDir, "out.parquet"),
      });

    expect(await run("FROM lent", [{ name: "lent", file }])).toBe(1);
    await expect(run("FROM lent")).rejects.toThrow(/does not exist/);
    await expect(run(`FROM read_parquet('${file}')`)).rejects.toThrow(/Permission Error/);
    await expect(run(`FROM read_csv('${secret}')`)).rejects.toThrow(/Permission Error/);
  });
});

describe("limits", () => {
  it("stops a query that needs too much memory, and runs the next", async () => {
    const thread = app.thread();
    const sql = "SELECT len(list(range)) FROM range(1000000000)";
    expect((await thread.attempt("query", { sql })).detail).toMatch(/more than 64 MB/);
    expect(await select(thread, "SELECT 1 AS n")).toEqual([{ n: 1 }]);
  });

  it("stops a query, and the repair of a shape, at the deadline", async () => {
    const hurried = await startApp({ QUERY_TIMEOUT_SECONDS: "1" });
    onTestFinished(() => hurried.close());
    const sql = hurried.services.engine.spatial ? UNINTERRUPTIBLE : ENDLESS;
    const result = await hurried.thread().attempt("query", { sql });
    expect(result).toMatchObject({ error: "timeout", detail: "The query was stopped after 1 s." });
    if (hurried.services.engine.spatial) {
      const upload = hurried.thread().upload("tangle.geojson", tangledPolygon());
      const json = { geojson: JSON.parse(tangledPolygon()) };
      const drawing = hurried.json(`${hurried.thread().path}/drawings`, { json });
      const refusal = /422.*could not be repaired in 1 s/;
      await Promise.all([upload, drawing].map((it) => expect(it).rejects.toThrow(refusal)));
    }
    await expect.poll(() => hurried.services.engine.load().busy).toBe(0);
  });

  it("gives a few rows with no file, under a deadline of their own", async () => {
    const sandbox = app.services.engine.sandbox({ files: [], folders: [] });
    const query = { tables: [], maxRows: 2 };
    expect(
      await sandbox.rows({ ...query, sql: "SELECT range AS n FROM range(5) -- five" }),
    ).toEqual({
      columns: [{ name: "n", type: "BIGINT" }],
      rows: [{ n: 0 }, { n: 1 }],
    });
    await expect(sandbox.rows({ ...query, sql: ENDLESS, seconds: 0.1 })).rejects.toMatchObject({
      kind: "timeout",
      message: "The query was stopped after 0.1 s.",
    });
  });
});

describe("the engine", () => {
  it("frees a worker while its rows are unread, and stops one whose reader leaves", async () => {
    const { engine } = app.services;
    const unread = engine.batches("SELECT range AS n FROM range(10000)");
    const rows = (await unread.next()).value;
    await expect.poll(() => engine.load().busy).toBe(0);
    for await (const batch of unread) rows.push(...batch);
    expect(rows.map(({ n }) => n)).toEqual(Array.from({ length: 10_000 }, (_, n) => n));

    for await (const _ of engine.batches("FROM range(1e12::BIGINT)")) break;
    expect(engine.load().busy).toBe(0);
  });

  it("fails a stream that breaks part way, rather than ending it early", async () => {
    const sql = "SELECT if(range < 300000, range, error('Broken')) AS n FROM range(400000)";
    const read = async () => {
      for await (const _ of app.services.engine.batches(sql));
    };
    await expect(read()).rejects.toThrow(/part way/);
  });

  it("keeps temporary tables to their session", async () => {
    const { engine } = app.services;
    const rows = await engine.connected(async (session) => {
      await session.run("CREATE TEMP TABLE kept AS FROM given", {
        name: "given",
        columns: { n: "INTEGER", word: "VARCHAR" },
        rows: [
          [1, "one"],
          [2, undefined],
        ],
      });
      return session.rows("FROM kept");
    });
    expect(rows).toEqual([
      { n: 1, word: "one" },
      { n: 2, word: null },
    ]);
    await expect(engine.rows("FROM kept")).rejects.toThrow(/does not exist/);
  });
});
