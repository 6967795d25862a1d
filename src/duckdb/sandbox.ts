import { copyFile, link, mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { type DuckDBConnection, type DuckDBInstance, DuckDBTypeId } from "@duckdb/node-api";
import pLimit from "p-limit";
import { newId } from "../base/ids.ts";
import { codeOf, messageOf, Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import { createInstance, interruptible } from "./engine.ts";
import { explainFailure } from "./failures.ts";
import { METRE_MACROS } from "./macros.ts";
import { copyToParquet, identifier, literal, readParquet } from "./sql.ts";

/** One Parquet file that is lent to a single query, or files among the sandbox's shared paths. */
export type SandboxTable = { name: string } & ({ file: string } | { sharedFiles: string[] });

export interface SandboxQuery {
  /** One SELECT that has passed `checkReads`. */
  sql: string;
  tables: SandboxTable[];
  /** Where the result is written, as Parquet. */
  output: string;
  mostRows: number;
  signal: AbortSignal;
}

/** Runs the SQL that a model or a user wrote. */
export interface Sandbox {
  /** Gives the number of rows written. */
  run(query: SandboxQuery): Promise<number>;
  close(): void;
}

/** Files and folders that every query may read. */
export interface SharedPaths {
  files: string[];
  folders: string[];
}

/** A locked instance. It serves one query at a time, and its folder holds only that query's tables. */
interface Box {
  instance: DuckDBInstance;
  spatial: boolean;
  folder: string;
}

/** One fewer than the engine's slots, so that tiles and uploads never wait for users' queries. */
const turns = pLimit(2);

/** Boxes are kept between queries: loading the spatial extension takes far longer than most do. */
export function createSandbox(config: Config, shared: SharedPaths): Sandbox {
  const idle: Box[] = [];
  let closed = false;

  async function run(query: SandboxQuery): Promise<number> {
    query.signal.throwIfAborted();
    const box = idle.pop() ?? (await openBox(config, shared));
    const deadline = new AbortController();
    const timer = setTimeout(
      () => deadline.abort(tooSlow(config)),
      config.QUERY_TIMEOUT_SECONDS * 1000,
    );
    const signal = AbortSignal.any([query.signal, deadline.signal]);
    let sound = true;
    try {
      return await runIn(box, { ...query, signal });
    } catch (error) {
      if (signal.aborted || codeOf(error)) throw error;
      const message = messageOf(error).replaceAll(box.folder, "");
      sound = !/(FATAL|INTERNAL) Error/.test(message);
      throw explainFailure(message, { spatial: box.spatial, memoryMb: config.QUERY_MEMORY_MB });
    } finally {
      clearTimeout(timer);
      await rm(box.folder, { recursive: true, force: true });
      if (sound && !closed) idle.push(box);
      else box.instance.closeSync();
    }
  }

  return {
    run: (query) => turns(run, query),
    close() {
      closed = true;
      for (const { instance } of idle.splice(0)) instance.closeSync();
    },
  };
}

function tooSlow({ QUERY_TIMEOUT_SECONDS: seconds }: Config): Problem {
  return new Problem("timeout", `The query was stopped after ${seconds} s.`, {
    fixHint:
      "Filter before joining, and join with = , ST_Intersects or within_m rather than on a distance. QUERY_TIMEOUT_SECONDS sets the limit.",
  });
}

async function openBox(config: Config, shared: SharedPaths): Promise<Box> {
  const folder = join(config.cacheDir, "scratch", newId());
  const { instance, spatial } = await createInstance(config, {
    memory_limit: `${config.QUERY_MEMORY_MB}MiB`,
    max_temp_directory_size: `${config.QUERY_MEMORY_MB * 4}MiB`,
    enable_external_file_cache: "false",
  });
  const list = (paths: string[]) => `[${paths.map(literal).join(", ")}]`;
  const connection = await instance.connect();
  await connection.run(`${spatial ? METRE_MACROS : ""}
    SET allowed_directories = ${list([folder, ...shared.folders])};
    SET allowed_paths = ${list(shared.files)};
    SET enable_external_access = false;
    SET lock_configuration = true`);
  connection.closeSync();
  return { instance, spatial, folder };
}

async function runIn({ instance, folder }: Box, query: SandboxQuery): Promise<number> {
  await mkdir(folder, { recursive: true });
  const views: string[] = [];
  for (const table of query.tables) {
    views.push(`CREATE TEMP VIEW ${identifier(table.name)} AS FROM ${await admit(table, folder)}`);
  }
  const result = join(folder, "result.parquet");
  // Temporary views end with the connection.
  const connection = await instance.connect();
  try {
    const rows = await interruptible(connection, query.signal, async () => {
      for (const view of views) await connection.run(view);
      const columns = await storableColumns(connection, query.sql);
      // As text inside query(), a closing comment or semicolon cannot reach the SQL around it.
      const select = `SELECT ${columns} FROM query(${literal(query.sql)}) LIMIT ${query.mostRows}`;
      return (await connection.run(copyToParquet(select, result))).rowsChanged;
    });
    await rename(result, query.output);
    return rows;
  } finally {
    connection.closeSync();
  }
}

export function readTable(table: SandboxTable): string {
  if ("file" in table) return readParquet(table.file);
  return `read_parquet([${table.sharedFiles.map(literal).join(", ")}], union_by_name = true)`;
}

async function admit(table: SandboxTable, folder: string): Promise<string> {
  if (!("file" in table)) return readTable(table);
  const lent = join(folder, `${newId()}.parquet`);
  await link(table.file, lent).catch(() => copyFile(table.file, lent));
  return readParquet(lent);
}

/** The statement's columns under unique names, in types that Parquet keeps exactly. */
async function storableColumns(connection: DuckDBConnection, sql: string): Promise<string> {
  const statement = await connection.prepare(sql);
  const taken = new Set<string>();
  const columns = Array.from({ length: statement.columnCount }, (_, index) => {
    const wanted = statement.columnName(index);
    let name = wanted;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${wanted}_${copy}`;
    taken.add(name.toLowerCase());
    const { typeId, alias = "" } = statement.columnType(index);
    const cast = /_[234]D$/.test(alias) ? "::GEOMETRY" : (CASTS.get(typeId) ?? "");
    return `#${index + 1}${cast} AS ${identifier(name)}`;
  });
  statement.destroySync();
  return columns.join(", ");
}

const CASTS = new Map([
  [DuckDBTypeId.HUGEINT, "::DECIMAL(38, 0)"],
  [DuckDBTypeId.INTERVAL, "::VARCHAR"],
]);
