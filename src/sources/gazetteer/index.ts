import { join } from "node:path";
import { VERSION } from "../../base/package.ts";
import { withScratch } from "../../base/scratch.ts";
import { createWorkerPool } from "../../base/workers.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { copyToParquet, literal } from "../../duckdb/sql.ts";
import { CachedFiles, type Write } from "../cached-files.ts";
import type { OutlineName } from "./build.ts";
import { BUILT_IN, type BuiltInName } from "./catalog.ts";
import { createKnownPlaces } from "./known-places.ts";
import { createLookup, type Lookup } from "./lookup.ts";

/** The built-in data, made from npm packages on first use. Ask each time: the cache is evicted. */
export interface Gazetteer extends Lookup {
  /** GeoParquet, with the columns listed in `BUILT_IN`. */
  file(name: BuiltInName): Promise<string>;
  /** Gzipped GeoJSON, for the offline basemap. */
  outlines(name: OutlineName): Promise<string>;
  close(): Promise<void>;
}

/** Of the columns that are not text. */
const TYPES: Record<string, string> = {
  name_keys: "VARCHAR[]",
  longitude: "DOUBLE",
  latitude: "DOUBLE",
  population: "BIGINT",
  population_max: "BIGINT",
  population_estimate: "BIGINT",
  gdp_million_usd: "DOUBLE",
};

export function createGazetteer({ config, engine }: { config: Config; engine: Engine }): Gazetteer {
  const builder = createWorkerPool<typeof import("./build.ts")>(
    new URL("./build.ts", import.meta.url),
    { maxThreads: 1, idleTimeout: 2000 },
  );
  const cache = new CachedFiles();
  const built = (name: string, write: Write) =>
    cache.ensure(join(config.cacheDir, "built-in", VERSION, name), undefined, write);

  const file = (name: BuiltInName) =>
    built(`${name}.parquet`, (to, signal) =>
      withScratch(config.cacheDir, async (scratch) => {
        const rows = await scratch("ndjson");
        await builder.run("writeRows", { name, file: rows }, { signal });
        await engine.run(copyToParquet(selectRows(name, rows), to), { signal });
      }),
    );

  return {
    ...createLookup(createKnownPlaces(engine, file)),
    file,
    outlines: (name) =>
      built(`${name}.geojson.gz`, (file, signal) =>
        builder.run("writeOutlines", { name, file }, { signal }),
      ),
    async close() {
      await cache.close();
      await builder.close();
    },
  };
}

function selectRows(name: BuiltInName, file: string): string {
  const columns = Object.keys(BUILT_IN[name].columns);
  const types = columns.map((column) => `${column}: '${TYPES[column] ?? "VARCHAR"}'`);
  const geometry = columns.includes("longitude")
    ? "('POINT (' || longitude || ' ' || latitude || ')')::GEOMETRY"
    : "ST_GeomFromWKB(from_hex(geometry))";
  return `SELECT * REPLACE (${geometry} AS geometry)
    FROM read_json(${literal(file)}, format = 'newline_delimited', columns = {${types.join(", ")}})`;
}
