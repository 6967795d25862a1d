// join_table on points and US counties, against plain DuckDB doing the bare step, taken in turns.
// Run with: npx tsx tests/bench/count-by-county.ts [rows]
import { deepStrictEqual } from "node:assert";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DuckDBInstance } from "@duckdb/node-api";
import { median } from "simple-statistics";
import { startProcess } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";

const ROUNDS = 3;
const LIMITS = { MAX_UPLOAD_MB: "2000" };

/** Spread evenly and repeatably over the inland United States. */
const points = (
  rows,
) => `SELECT n AS id, 'kind ' || n % 7 AS kind, DATE '2024-01-15' + (n % 270)::INT AS day,
    (n % 997) / 4 AS amount, round(34 + (n * 0.5698402909980532::DOUBLE) % 1 * 7, 6) AS latitude,
    round(-115 + (n * 0.7548776662466927::DOUBLE) % 1 * 32, 6) AS longitude
  FROM range(${rows}) AS numbers(n)`;

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - start) / 1000 };
}

export async function countByCounty(rows = 1_000_000) {
  const { env, remove } = await isolatedSettings();
  const server = await startProcess({ ...env, ...LIMITS });
  const duck = await DuckDBInstance.create(":memory:", {
    extension_directory: env.DUCKDB_EXTENSION_DIR,
  });
  try {
    const plain = await duck.connect();
    const [csv, stored, counties] = ["points.csv", "points.parquet", "counties.parquet"].map(
      (name) => join(env.DATA_DIR, name),
    );
    await plain.run(`LOAD spatial; COPY (${points(rows)}) TO '${csv}';
      COPY (SELECT *, ST_Point(longitude, latitude) AS geometry FROM '${csv}') TO '${stored}' (COMPRESSION zstd)`);
    const thread = server.thread();
    await thread.upload(csv);
    await thread.call("query", { sql: "FROM us_counties" });
    const outlines = await server.request(`${thread.path}/state/rows_1?format=parquet`);
    await writeFile(counties, outlines.body);

    const [ours, theirs] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const bare = await timed(() =>
        plain.runAndReadAll(`SELECT fips, count(*)::INT AS row_count, sum(amount) AS amount
          FROM '${stored}' AS points JOIN '${counties}' AS counties ON ST_Intersects(points.geometry, counties.geometry)
          GROUP BY fips ORDER BY fips`),
      );
      const whole = await timed(() =>
        thread.call("join_table", {
          table: "@state:points",
          boundaries: "us_counties",
          sum: ["amount"],
        }),
      );
      theirs.push(bare.seconds);
      ours.push(whole.seconds);
      const sql = `SELECT fips, row_count, amount FROM ${whole.result.stored.joined} WHERE row_count > 0 ORDER BY fips`;
      await thread.call("query", { sql });
      // A point exactly on an edge counts twice in the bare step.
      const expected = new Map(
        bare.result.getRowObjectsJS().map((row) => [row.fips, row.row_count]),
      );
      const wrong = (await thread.rows("rows")).filter(
        ({ fips, row_count }) => Math.abs(row_count - expected.get(fips)) > rows / 1e6,
      );
      deepStrictEqual(wrong, []);
    }
    const rounded = (figure) => Number(figure.toPrecision(3));
    return [
      {
        Rows: rows.toLocaleString("en-US"),
        "join_table, s": rounded(median(ours)),
        "Plain DuckDB, s": rounded(median(theirs)),
        Ratio: rounded(median(ours.map((seconds, round) => seconds / theirs[round]))),
      },
    ];
  } finally {
    duck.closeSync();
    await server.stop();
    await remove();
  }
}

if (import.meta.url === pathToFileURL(process.argv[1]).href)
  console.table(await countByCounty(Number(process.argv[2] ?? 1_000_000)));
