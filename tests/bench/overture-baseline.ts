import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { unzip } from "../support/files.ts";
import { extensionDir } from "../support/needs.ts";

async function httpfsFile() {
  const folder = join(tmpdir(), "plumbline-bench-httpfs");
  const file = join(folder, "httpfs.duckdb_extension");
  if (existsSync(file)) return file;
  mkdirSync(folder, { recursive: true });
  execFileSync("pip", [
    "download",
    "--no-deps",
    "--quiet",
    "--dest",
    folder,
    "duckdb-extension-httpfs==1.5.5",
  ]);
  const wheel = readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".whl")),
    ),
  );
  const [, extension] = Object.entries(await unzip(wheel)).find(([name]) =>
    name.endsWith(".duckdb_extension"),
  );
  writeFileSync(file, extension);
  return file;
}

const COLUMNS =
  "id, names.primary AS name, taxonomy.primary AS category, confidence, websites, ST_AsWKB(geometry)";

/** DuckDB over the URLs, with every cache on and never revalidated, and connections kept alive. */
export async function openBaseline(urls, threads) {
  const instance = await DuckDBInstance.create(":memory:", {
    threads: String(threads),
    extension_directory: extensionDir,
    autoinstall_known_extensions: "false",
  });
  const connection = await instance.connect();
  await connection.run(`LOAD '${await httpfsFile()}'; LOAD spatial; SET GLOBAL http_proxy = '';
    SET GLOBAL parquet_metadata_cache = true; SET GLOBAL enable_http_metadata_cache = true;
    SET GLOBAL enable_external_file_cache = true; SET GLOBAL http_keep_alive = true;
    SET GLOBAL validate_external_file_cache = 'NO_VALIDATION'`);
  const rows = async (sql) => (await connection.runAndReadAll(sql)).getRowObjectsJS();
  const files = `read_parquet([${urls.map((url) => `'${url}'`)}])`;
  const inBox = ([west, south, east, north]) =>
    `bbox.xmin <= ${east} AND bbox.xmax >= ${west} AND bbox.ymin <= ${north} AND bbox.ymax >= ${south}`;
  return {
    find: (name, box) =>
      rows(`SELECT ${COLUMNS}, jaro_winkler_similarity(lower(names.primary), lower('${name}')) AS score
        FROM ${files} WHERE ${inBox(box)} AND score > 0.8 ORDER BY score DESC LIMIT 1`),
    search: (categories, area) =>
      rows(`SELECT ${COLUMNS} FROM ${files} WHERE ${inBox(area.boxes[0])}
        AND taxonomy.primary IN (${categories.map((category) => `'${category}'`)}) AND ${intersects(area)}`),
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

export const intersects = ({ geometries: [shape] }) =>
  `ST_Intersects(geometry, ST_GeomFromGeoJSON('${JSON.stringify(shape)}'))`;
