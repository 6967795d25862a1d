import { join } from "node:path";
import { VERSION } from "../../base/package.ts";
import { withScratch } from "../../base/scratch.ts";
import { createWorkerPool } from "../../base/workers.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { copyToParquet, literal } from "../../duckdb/sql.ts";
import type { Source } from "../../wire/values.ts";
import { CachedFiles, type Write } from "../cached-files.ts";
import { fingerprint } from "../overture/flatten.ts";
import type { OutlineName } from "./build.ts";
import { BUILT_IN, type BuiltInName, editionIn } from "./catalog.ts";
import { foldSql } from "./fold.ts";
import { createKnownPlaces } from "./known-places.ts";
import { createLookup, type Lookup } from "./lookup.ts";
import { copyTownNames } from "./town-names.ts";

/** The built-in data, made from npm packages on first use. Ask each time: the cache is evicted. */
export interface Gazetteer extends Lookup {
  /** GeoParquet, with the columns listed in `BUILT_IN`. */
  file(name: BuiltInName): Promise<string>;
  /** The table that a name stands for: itself, but for an earlier edition in a replay. */
  edition(name: BuiltInName): BuiltInName;
  /** The same data, in the editions that some earlier work names among its sources. */
  asOf(sources: Source[]): Gazetteer;
  /** Parquet: each country's `name`, and lists of its other names and codes. */
  countryKeys(): Promise<string>;
  /** Parquet of a query that reads only these files, which is run once and kept. */
  derive(select: string): Promise<string>;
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
  // The files hold folded names.
  const folder = join(config.cacheDir, "built-in", `${VERSION}-${fingerprint(foldSql("name"))}`);
  const built = (name: string, write: Write) => cache.ensure(join(folder, name), undefined, write);

  const fromRows = (
    name: BuiltInName | "country_keys",
    as: string,
    select: (file: string) => string,
  ) =>
    built(`${as}.parquet`, (to, signal) =>
      withScratch(config.cacheDir, async (scratch) => {
        const rows = await scratch("ndjson");
        await builder.run("writeRows", { name, file: rows }, { signal });
        await engine.run(copyToParquet(select(rows), to), { signal });
      }),
    );
  const file = (name: BuiltInName) =>
    fromRows(name, `${name}-${BUILT_IN[name].source.release?.replaceAll(" ", "-")}`, (rows) =>
      selectRows(name, rows),
    );
  const townNames = () =>
    built("town_names.parquet", async (to, signal) =>
      engine.run(copyTownNames(await file("towns"), to), { signal }),
    );

  function asOf(sources: Source[]): Gazetteer {
    const edition = (name: BuiltInName) => editionIn(sources, name);
    return {
      ...createLookup(createKnownPlaces(engine, { file, edition, townNames })),
      file,
      edition,
      asOf,
      countryKeys: () =>
        fromRows("country_keys", "country_keys", (rows) => `FROM read_json(${literal(rows)})`),
      derive(select) {
        return built(
          `${fingerprint(select.replaceAll(config.cacheDir, ""))}.parquet`,
          (to, signal) => engine.run(copyToParquet(select, to), { signal }),
        );
      },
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
  return asOf([]);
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
