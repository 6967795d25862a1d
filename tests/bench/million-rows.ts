// A CSV of points is uploaded, counted by county and exported by a real server, and plain DuckDB does
// each bare step right after it. Run with: npm run bench -- million-rows, or ten-million-rows
import { ok, strictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { startProcess } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";

/** Spread evenly and repeatably over the inland United States. No two `first`s give the same file. */
function* lines(rows, first) {
  yield "id,kind,day,amount,latitude,longitude\n";
  for (let start = 0; start < rows; start += 10_000) {
    yield Array.from({ length: Math.min(10_000, rows - start) }, (_, offset) => {
      const n = first + start + offset;
      const latitude = 34 + ((n * 0.5698402909980532) % 1) * 7;
      const longitude = -115 + ((n * 0.7548776662466927) % 1) * 32;
      return `${n},kind ${n % 7},2024-0${(n % 9) + 1}-15,${(n % 997) / 4},${latitude.toFixed(6)},${longitude.toFixed(6)}\n`;
    }).join("");
  }
}

async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** `{step: [ours, DuckDB's]}`, in seconds. */
async function runSteps(server, duckdb, folder, rows, round) {
  const [csv, parquet, layer, out] = ["points.csv", "a.parquet", "b.parquet", "out.csv"].map(
    (name) => join(folder, name),
  );
  await writeFile(csv, lines(rows, round));
  const thread = server.thread();
  const plain = (sql) => secondsOf(() => duckdb.run(sql));
  const upload = [
    await secondsOf(async () => strictEqual((await thread.upload(csv)).rows, rows)),
    await plain(`COPY (FROM read_csv('${csv}', sample_size = -1)) TO '${parquet}'`),
  ];
  await duckdb.run(
    `COPY (SELECT *, ST_Point(longitude, latitude) AS geometry FROM '${parquet}') TO '${layer}'`,
  );
  const counted = await countByCounty(server, thread, duckdb, folder, layer);
  const exported = [
    await secondsOf(async () => {
      const response = await server.request(`${thread.path}/state/points?format=csv`);
      strictEqual(response.status, 200);
      await response.body.pipeTo(new WritableStream());
    }),
    await plain(`COPY (FROM '${layer}') TO '${out}'`),
  ];
  return { Upload: upload, "Count by county": counted, "Export as CSV": exported };
}

/** Ours also flags the points near an edge, and stores them as its report. */
async function countByCounty(server, thread, duckdb, folder, layer) {
  const counties = join(folder, "counties.parquet");
  await thread.call("query", { sql: "FROM us_counties" });
  await writeFile(
    counties,
    (await server.request(`${thread.path}/state/rows?format=parquet`)).body,
  );
  let bare;
  const seconds = [
    await secondsOf(() =>
      thread.call("join_table", {
        table: "@state:points",
        boundaries: "us_counties",
        sum: ["amount"],
      }),
    ),
    await secondsOf(async () => {
      bare =
        await duckdb.runAndReadAll(`SELECT fips, count(*)::INT AS points, sum(amount) FROM '${layer}' AS own
        JOIN '${counties}' AS county ON ST_Intersects(own.geometry, county.geometry) GROUP BY fips`);
    }),
  ];
  await thread.call("query", { sql: "SELECT fips, row_count FROM joined_1" });
  const ours = new Map((await thread.rows("rows")).map(({ fips, row_count }) => [fips, row_count]));
  // The bare step counts a point twice if it is exactly on an edge.
  for (const [fips, points] of bare.getRowsJS()) ok(Math.abs(ours.get(fips) - points) <= 2, fips);
  return seconds;
}

/** Of the server, and of the largest of its DuckDB processes. Needs Linux. */
async function peakMegabytes(pid) {
  const read = (path) => readFile(`/proc/${path}`, "utf8").catch(() => "");
  const peak = async (id) =>
    Math.round(/VmHWM:\s*(\d+)/.exec(await read(`${id}/status`))?.[1] / 1000);
  const children = execFileSync("ps", ["-o", "pid=", "--ppid", String(pid)], {
    encoding: "utf8",
  }).match(/\d+/g);
  return [await peak(pid), Math.max(...(await Promise.all(children.map(peak))).filter(Boolean))];
}

/** The rows of the results table: the round with the median ratio, for each step. */
export async function benchmarkRows(rows, rounds) {
  const { env, remove } = await isolatedSettings();
  const server = await startProcess({ ...env, MAX_UPLOAD_MB: "2000" });
  const instance = await DuckDBInstance.create(":memory:", {
    extension_directory: env.DUCKDB_EXTENSION_DIR,
  });
  try {
    const duckdb = await instance.connect();
    await duckdb.run("LOAD spatial");
    // Neither side is timed while it starts its workers and compiles its code.
    await runSteps(server, duckdb, env.DATA_DIR, 200_000, 0);
    const runs = [];
    for (let round = 0; round < rounds; round++)
      runs.push(await runSteps(server, duckdb, env.DATA_DIR, rows, round));
    const [own, worker] = await peakMegabytes(server.pid);
    return Object.keys(runs[0]).map((step) => {
      const sorted = runs.map((run) => run[step]).sort((a, b) => a[0] / a[1] - b[0] / b[1]);
      const [ours, plain] = sorted[rounds >> 1];
      return {
        Step: step,
        Rows: rows.toLocaleString("en-US"),
        "Plumbline, s": ours.toPrecision(3),
        "DuckDB, s": plain.toPrecision(3),
        Ratio: (ours / plain).toFixed(1),
        "Peak memory of the server and a worker, MB": `${own} and ${worker}`,
      };
    });
  } finally {
    instance.closeSync();
    await server.stop();
    await remove();
  }
}
