import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type DuckDBConnection, DuckDBInstance, type DuckDBValue } from "@duckdb/node-api";
import pLimit from "p-limit";
import { newId } from "../base/ids.ts";
import type { Config } from "../config/index.ts";
import { batchesOf, type Row } from "./rows.ts";

export interface QueryOptions {
  /** For `$name` in the SQL. */
  parameters?: Record<string, DuckDBValue>;
  signal?: AbortSignal;
}

/** Runs the SQL that we wrote. A model's or a user's SQL never comes here. */
export interface Engine {
  /** Whether the spatial extension is loaded. */
  spatial: boolean;
  run(sql: string, options?: QueryOptions): Promise<void>;
  rows<Shape = Row>(sql: string, options?: QueryOptions): Promise<Shape[]>;
  /** For results too large to hold. A slow reader keeps no other query waiting. */
  batches(sql: string, options?: QueryOptions): AsyncGenerator<Row[]>;
  /** For several statements that share temporary tables. Do not call the engine from inside. */
  connected<Result>(
    work: (connection: DuckDBConnection) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result>;
  close(): void;
}

/** A query occupies one of Node's four pool threads, and file reads need one left over. */
const slots = pLimit(3);

/** Runs `work` in a free slot, and stops whatever the connection is doing when `signal` aborts. */
export async function interruptible<Result>(
  connection: DuckDBConnection,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  let repeat: NodeJS.Timeout | undefined;
  // An interrupt that arrives before the query has started is lost.
  const stop = () => {
    repeat = setInterval(() => connection.interrupt(), 10);
  };
  signal?.addEventListener("abort", stop);
  try {
    return await slots(() => {
      signal?.throwIfAborted();
      return work();
    });
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener("abort", stop);
    clearInterval(repeat);
  }
}

/** An instance that never fetches an extension, works in UTC, and has longitude first. */
export async function createInstance(
  config: Config,
  options: Record<string, string> = {},
): Promise<{ instance: DuckDBInstance; spatial: boolean }> {
  await mkdir(config.DATA_DIR, { recursive: true });
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    extension_directory: config.DUCKDB_EXTENSION_DIR,
    temp_directory: join(config.DATA_DIR, `spill-${newId()}`),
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

export async function openEngine(config: Config): Promise<Engine> {
  const { instance, spatial } = await createInstance(config);

  const connected: Engine["connected"] = async (work, signal) => {
    const connection = await instance.connect();
    try {
      return await interruptible(connection, signal, () => work(connection));
    } finally {
      connection.closeSync();
    }
  };

  return {
    spatial,
    connected,
    run: (sql, { parameters, signal } = {}) =>
      connected(async (connection) => void (await connection.run(sql, parameters)), signal),
    rows: <Shape>(sql: string, { parameters, signal }: QueryOptions = {}) =>
      connected(async (connection) => {
        const batches: Row[][] = [];
        for await (const batch of batchesOf(await connection.run(sql, parameters))) {
          batches.push(batch);
        }
        return batches.flat() as Shape[];
      }, signal),
    async *batches(sql, { parameters, signal } = {}) {
      const connection = await instance.connect();
      const step = <Result>(work: () => Promise<Result>) => interruptible(connection, signal, work);
      try {
        const batches = batchesOf(await step(() => connection.stream(sql, parameters)));
        for (;;) {
          const next = await step(() => batches.next());
          if (next.done) return;
          yield next.value;
        }
      } finally {
        connection.closeSync();
      }
    },
    close: () => instance.closeSync(),
  };
}
