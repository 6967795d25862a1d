import { DuckDBInstance } from "@duckdb/node-api";
import type { Config } from "../config/index.ts";

/** An instance that never fetches an extension, works in UTC, and has longitude first. */
export async function createInstance(
  config: Pick<Config, "DUCKDB_EXTENSION_DIR">,
  options: Record<string, string> = {},
): Promise<{ instance: DuckDBInstance; spatial: boolean }> {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    extension_directory: config.DUCKDB_EXTENSION_DIR,
    ...options,
  });
  const connection = await instance.connect();
  await connection.run("SET GLOBAL TimeZone = 'UTC'");
  const spatial = await connection.run("LOAD spatial; SET GLOBAL geometry_always_xy = true").then(
    () => true,
    () => false,
  );
  connection.closeSync();
  return { instance, spatial };
}
