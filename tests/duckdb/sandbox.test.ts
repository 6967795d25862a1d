import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { createSandbox } from "../../src/duckdb/sandbox.ts";
import { startApp, useApp } from "../support/app.ts";
import { readFrames } from "../support/events.ts";
import { startLoopback } from "../support/loopback.ts";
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
    const { config } = app.services;
    const file = join(config.cacheDir, "values", (await thread.values())[0].hash);
    const sandbox = createSandbox(config, { files: [], folders: [] });
    onTestFinished(() => sandbox.close());
    const { signal } = new AbortController();
    const run = (sql, tables = []) =>
      sandbox.run({
        sql,
        tables,
        signal,
        mostRows: 9,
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

  it("stops a query at its deadline", async () => {
    const hurried = await startApp({ QUERY_TIMEOUT_SECONDS: "1" });
    onTestFinished(() => hurried.close());
    const result = await hurried.thread().attempt("query", { sql: ENDLESS });
    expect(result).toMatchObject({ error: "timeout", detail: "The query was stopped after 1 s." });
  });

  it("serves rows during four endless queries, and really stops them on Stop", async () => {
    const bystander = app.thread();
    const name = await table(bystander, "SELECT 1 AS n");
    const threads = Array.from({ length: 4 }, () => app.thread());
    const streams = await Promise.all(
      threads.map((thread) =>
        thread.start(`/query sql="${ENDLESS}"`, { runId: `run-${thread.id}` }),
      ),
    );
    const idle = process.cpuUsage();
    await expect
      .poll(() => process.cpuUsage(idle).user, { timeout: 30_000 })
      .toBeGreaterThan(1.5e6);
    expect(await bystander.rows(name)).toEqual([{ n: 1 }]);

    for (const { path, id } of threads)
      await app.request(`${path}/runs/run-${id}/cancel`, { method: "POST" });
    await Promise.all(streams.map((stream) => readFrames(stream)));
    // Only two run at once, so this would wait for ever behind any that were still going.
    expect(await select(bystander, "SELECT 2 AS n")).toEqual([{ n: 2 }]);
  });
});
