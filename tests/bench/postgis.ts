// One district of a large PostGIS table: fetch_rows over HTTP, against psql running SQL written by hand.
import { deepStrictEqual } from "node:assert";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { postgresPrograms } from "../support/needs.ts";
import { startPostgis } from "../support/postgis.ts";
import { startProcess } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";
import { median, rounded } from "./turns/measure.ts";

const ROUNDS = 9;

/** Points over 50 km of the British grid, stored in strips, so that the database's part is short. */
const trees = (rows) => `
  CREATE UNLOGGED TABLE trees AS SELECT id, (ARRAY['oak', 'ash', 'lime', 'plane', 'birch'])[id % 5 + 1] AS kind,
    (id % 3571) / 100.0::float8 AS height, DATE '1950-01-01' + id % 27000 AS planted,
    ST_Point(505000 + (id / 1000 % 10 + random()) * 5000, 155000 + id * ${50_000 / rows}, 27700)::geometry(Point, 27700) AS geom
    FROM generate_series(1, ${rows}) id;
  CREATE INDEX ON trees USING gist (geom);
  GRANT SELECT ON trees TO reader;`;

/** A ragged outline of 500 corners. */
function outline(kilometres) {
  const ring = Array.from({ length: 501 }, (_, corner) => {
    const angle = ((corner % 500) / 500) * 2 * Math.PI;
    const reach = (kilometres / 111) * (1 + Math.sin(angle * 7) / 5 + Math.sin(angle * 53) / 20);
    return [-0.13 + (reach * Math.cos(angle)) / 0.62, 51.5 + reach * Math.sin(angle)];
  });
  return JSON.stringify({ type: "Polygon", coordinates: [ring] });
}

/** In kilometres, for ten million rows. They grow for fewer, so that the answers keep their size. */
const RADII = { district: 2.8, ward: 0.9 };
const ALL = "id, kind, height, planted, ST_Transform(geom, 4326)";
const QUESTIONS = [
  ["Count the district", "district", { aggregates: ["count(*)"] }, "count(*)"],
  [
    "Count and mean height by kind, filtered",
    "district",
    {
      where: "planted >= '1990-01-01'",
      group_by: ["kind"],
      aggregates: ["count(*)", "avg(height)"],
    },
    "kind, count(*), avg(height)",
    "AND planted >= '1990-01-01' GROUP BY 1 ORDER BY 1",
  ],
  ["Every row of a ward", "ward", {}, ALL],
  ["Every row of the district", "district", {}, ALL],
];

async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { ms: performance.now() - started, result };
}

export async function benchmarkPostgis(rows) {
  const database = await startPostgis(trees(rows));
  const settings = await isolatedSettings();
  let server;
  try {
    await database.sql("VACUUM ANALYZE trees");
    await database.sql("ALTER ROLE reader SET search_path = public, gis");
    const sources = { trees: { postgres: database.readerUrl, table: "trees" } };
    writeFileSync(join(settings.env.DATA_DIR, "plumbline.json"), JSON.stringify({ sources }));
    server = await startProcess(settings.env);

    // With its compiler off, as ours is: it would only slow these down.
    const psql = (sql) =>
      promisify(execFile)(join(postgresPrograms, "psql"), [database.readerUrl, "-XAtc", sql], {
        env: { PGOPTIONS: "-c jit=off" },
        maxBuffer: 1e9,
      });
    const results = [];
    for (const [Question, area, given, select, rest = ""] of QUESTIONS) {
      const thread = server.thread();
      const shape = outline(RADII[area] * Math.sqrt(1e7 / rows));
      await thread.upload("area.geojson", shape);
      const sql = `SELECT ${select} FROM trees
        WHERE ST_Intersects(geom, ST_Transform(ST_GeomFromGeoJSON('${shape}'), 27700)) ${rest}`;
      const rounds = [];
      // The first round warms both, and is not counted.
      for (let round = 0; round <= ROUNDS; round++) {
        const theirs = await timed(() => psql(sql));
        const ours = await timed(() =>
          thread.call("fetch_rows", { source: "trees", area: "@state:area", ...given }),
        );
        rounds.push({ theirs, ours });
      }
      const [{ theirs, ours }, ...counted] = rounds;
      const lines = theirs.result.stdout
        .trim()
        .split("\n")
        .map((line) => line.split("|"));
      const found = await thread.rows(ours.result.stored.rows);
      const leading = (cells) => cells.slice(0, 2).join();
      deepStrictEqual(found.map(Object.values).map(leading).sort(), lines.map(leading).sort());

      const [psqlMs, ourMs] = ["theirs", "ours"].map((side) =>
        median(counted.map((each) => each[side].ms)),
      );
      results.push({
        Question,
        "Rows in the answer": found.length.toLocaleString("en-US"),
        "`psql`, ms": rounded(psqlMs),
        "`fetch_rows`, ms": rounded(ourMs),
        "Twice `psql` and 200 ms": rounded(2 * psqlMs + 200),
      });
    }
    return results;
  } finally {
    await server?.stop();
    await Promise.all([database.remove(), settings.remove()]);
  }
}
