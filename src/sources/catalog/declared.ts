import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { Problem } from "../../base/problem.ts";
import { withScratch } from "../../base/scratch.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import type { SharedPaths } from "../../duckdb/sandbox.ts";
import { copyToParquet, readParquet } from "../../duckdb/sql.ts";
import { readToParquet } from "../../formats/reading/read.ts";
import type { CachedFiles } from "../cached-files.ts";
import type { CatalogSource } from "./source.ts";

const PARQUET = /\.(geo)?parquet$/i;
const CSV = /\.(csv|tsv)$/i;

interface Services {
  config: Config;
  engine: Engine;
  cache: CachedFiles;
}

/** What the sandbox must be able to read for the config file's `sources`. */
export function declaredPaths({ file }: Config): SharedPaths {
  const paths = Object.values(file.sources).map(({ path }) => resolve(file.folder, path));
  const isFile = (path: string) => PARQUET.test(path) || CSV.test(path);
  return { files: paths.filter(isFile), folders: paths.filter((path) => !isFile(path)) };
}

/** Parquet is read where it lies. CSV is read as an upload would be: once, and again when it changes. */
export function declaredSources(services: Services): CatalogSource[] {
  const { sources, folder } = services.config.file;
  return Object.entries(sources).map(([given, { path, description, licence, release }]) => {
    const name = given.toLowerCase();
    const source = { name: given, licence, release };
    return {
      name,
      meaning: description ?? "Declared on this server",
      columns: {},
      source,
      async open({ signal }) {
        const found = await filesAt(resolve(folder, path));
        const sharedFiles = found.filter((file) => PARQUET.test(file));
        if (sharedFiles.length > 0) return { table: { name, sharedFiles }, source };
        const texts = found.filter((file) => CSV.test(file));
        if (texts.length > 0) {
          return { table: { name, file: await converted(texts, services, signal) }, source };
        }
        throw new Problem(
          "unavailable",
          `The source ${name} has no Parquet or CSV file. Check its path under "sources" in the config file.`,
        );
      },
    };
  });
}

async function filesAt(path: string): Promise<string[]> {
  const facts = await stat(path).catch(() => undefined);
  if (!facts?.isDirectory()) return facts ? [path] : [];
  return (await glob("**/*", { cwd: path, absolute: true })).sort();
}

async function converted(
  texts: string[],
  { config, engine, cache }: Services,
  signal?: AbortSignal,
): Promise<string> {
  const versions = await Promise.all(
    texts.map(async (path) => stat(path).then(({ size, mtimeMs }) => [path, size, mtimeMs])),
  );
  const key = createHash("sha256").update(JSON.stringify(versions)).digest("hex");
  return cache.ensure(join(config.cacheDir, "declared", `${key}.parquet`), signal, (file, stop) =>
    withScratch(config.cacheDir, async (scratch) => {
      const job = { config, engine, scratch, signal: stop, reading: {} };
      const selects: string[] = [];
      for (const path of texts) {
        const [table] = await readToParquet({ path, name: basename(path) }, job);
        if (table) selects.push(`FROM ${readParquet(table.file)}`);
      }
      await engine.run(copyToParquet(selects.join(" UNION ALL BY NAME "), file), { signal: stop });
    }),
  );
}
