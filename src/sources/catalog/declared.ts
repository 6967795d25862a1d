import { resolve } from "node:path";
import type { Config } from "../../config/index.ts";
import type { SharedPaths } from "../../duckdb/sandbox.ts";
import { type FileServices, fileSource, isDataFile } from "./files.ts";
import { postgisSource } from "./postgis.ts";
import type { CatalogSource } from "./source.ts";

/** What the sandbox must be able to read for the config file's `sources`. */
export function declaredPaths({ file }: Config): SharedPaths {
  const paths = Object.values(file.sources).flatMap((source) =>
    "path" in source ? resolve(file.folder, source.path) : [],
  );
  return { files: paths.filter(isDataFile), folders: paths.filter((path) => !isDataFile(path)) };
}

export function declaredSources(services: FileServices): CatalogSource[] {
  const { config } = services;
  return Object.entries(config.file.sources).map(([given, declared]) => {
    const { description, licence, release } = declared;
    const described = {
      name: given.toLowerCase(),
      meaning: description ?? "Declared on this server",
      columns: {},
      source: { name: given, licence, release },
    };
    return "path" in declared
      ? fileSource(described, declared, services)
      : postgisSource(described, declared, config);
  });
}
