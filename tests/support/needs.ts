import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { packagePath } from "../../src/base/package.ts";
import { loadConfig } from "../../src/config/index.ts";

export const sharedData = (relative = "") => packagePath(`../shared/data/${relative}`);

function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const chromiumPath =
  process.env.CHROMIUM_PATH || findProgram("chromium", "chromium-browser", "google-chrome");

export const extensionDir = loadConfig({
  DUCKDB_EXTENSION_DIR: process.env.DUCKDB_EXTENSION_DIR,
  XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
}).DUCKDB_EXTENSION_DIR;

/** Debian keeps the server's programs off PATH. */
const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const initdb = [
  ...(existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : []).map((version) =>
    join(DEBIAN_POSTGRES, version, "bin/initdb"),
  ),
  findProgram("initdb") ?? "",
].find(existsSync);

export const postgresPrograms = initdb && dirname(initdb);

const hasSpatial = () =>
  existsSync(extensionDir) &&
  readdirSync(extensionDir, { recursive: true }).some((file) =>
    file.endsWith("spatial.duckdb_extension"),
  );

/** Debian's layout, and then everyone else's. */
const hasPostgis = () =>
  postgresPrograms &&
  [
    postgresPrograms.replace("/lib/", "/share/").replace(/bin$/, ""),
    join(postgresPrograms, "../share"),
    join(postgresPrograms, "../share/postgresql"),
  ].some((folder) => existsSync(join(folder, "extension/postgis.control")));

export const mapserverPath = findProgram("mapserv");

/** On PATH, or where `.ci/run` puts it. */
export const pygeoapiPath = [
  findProgram("pygeoapi") ?? "",
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "plumbline/pygeoapi/bin/pygeoapi"),
].find(existsSync);

const NEEDS = {
  shared: [() => existsSync(sharedData()), "put the real sample files in ../shared/data"],
  chromium: [() => chromiumPath, "install Chromium, or set CHROMIUM_PATH"],
  postgres: [() => process.env.TEST_DATABASE_URL, "set TEST_DATABASE_URL to a PostgreSQL server"],
  spatial: [hasSpatial, "run `npm run setup` with a network to install DuckDB's spatial extension"],
  initdb: [() => postgresPrograms, "install PostgreSQL's server programs"],
  postgis: [hasPostgis, "install PostGIS for PostgreSQL's server (postgresql-15-postgis-3)"],
  mounts: [
    () => spawnSync("unshare", ["-rm", "true"]).status === 0,
    "run on Linux, with user namespaces allowed",
  ],
  gdal: [() => findProgram("ogrinfo"), "install GDAL's programs (gdal-bin)"],
  mapserver: [() => mapserverPath, "install MapServer (cgi-mapserver)"],
  pygeoapi: [() => pygeoapiPath, "install pygeoapi with pip, and put it on PATH"],
};

/**
 * For `describe.skipIf(lacks("chromium"))`. Says how to get what is absent.
 * With REQUIRE_ALL set, as in CI, only the real sample files may be.
 */
export function lacks(...needs) {
  const absent = needs.filter((need) => !NEEDS[need][0]());
  for (const need of absent) {
    const line = `Skipping tests that need ${need}: ${NEEDS[need][1]}.`;
    if (process.env.REQUIRE_ALL && need !== "shared") throw new Error(line);
    console.warn(line);
  }
  return absent.length > 0;
}
