import { randomUUID } from "node:crypto";
import { copyFileSync, linkSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type DuckDBConnection, type DuckDBInstance, DuckDBTypeId } from "@duckdb/node-api";
import type { Column } from "../../wire/values.ts";
import { createInstance } from "../instance.ts";
import { METRE_MACROS } from "../macros.ts";
import { identifier, literal, readParquet, readTable } from "../sql.ts";
import { addNearest } from "./nearest.ts";
import type { BoxedQuery, SandboxTable, SharedPaths, WorkerSettings } from "./protocol.ts";
import { rewritten } from "./rewrite.ts";
import { addStatistics } from "./statistics.ts";

/** A locked instance, which can open only the shared paths and the worker's box folder. */
export async function openBox(
  { extensionDir, memoryMb, folders }: WorkerSettings,
  shared: SharedPaths,
  spatialIsLoaded: boolean,
): Promise<DuckDBInstance> {
  const { instance, spatial } = await createInstance(
    { DUCKDB_EXTENSION_DIR: extensionDir },
    {
      memory_limit: `${memoryMb.box}MiB`,
      temp_directory: folders.boxSpill,
      max_temp_directory_size: `${memoryMb.box * 4}MiB`,
      enable_external_file_cache: "false",
      // This process has checked the library's signature and holds it open. Checking takes 0.3 s.
      allow_unsigned_extensions: String(spatialIsLoaded),
    },
  );
  const list = (paths: string[]) => `[${paths.map(literal).join(", ")}]`;
  const connection = await instance.connect();
  await addStatistics(connection);
  if (spatial) {
    await connection.run(METRE_MACROS);
    await addNearest(connection);
  }
  await connection.run(`
    SET allow_unsigned_extensions = false;
    SET allowed_directories = ${list([folders.box, ...shared.folders])};
    SET allowed_paths = ${list(shared.files)};
    SET enable_external_access = false;
    SET lock_configuration = true`);
  connection.closeSync();
  return instance;
}

/** Lends a query its tables for as long as `work` takes, and gives `work` the SQL to run. */
export async function withTables<Result>(
  connection: DuckDBConnection,
  { sql, tables, maxRows }: BoxedQuery,
  folder: string,
  work: (select: string, columns: Column[]) => Promise<Result>,
): Promise<Result> {
  mkdirSync(folder, { recursive: true });
  try {
    // Temporary views end with the connection.
    for (const table of tables) {
      await connection.run(
        `CREATE TEMP VIEW ${identifier(table.name)} AS FROM ${admit(table, folder)}`,
      );
    }
    const columns = await storableColumns(connection, sql);
    const cells = columns.map(
      ({ name, cast }, index) => `#${index + 1}${cast} AS ${identifier(name)}`,
    );
    // As text inside query(), a closing comment or semicolon cannot reach the SQL around it.
    return await work(
      `SELECT ${cells.join(", ")} FROM query(${literal(await quickest(connection, sql, columns))}) LIMIT ${maxRows}`,
      columns.map(({ name, type }) => ({ name, type })),
    );
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll(folder, "");
    throw error;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A rewritten statement is used only if it binds, and to the same types. */
async function quickest(connection: DuckDBConnection, sql: string, columns: Column[]) {
  const types = (of: Column[]) => of.map(({ type }) => type).join();
  try {
    const other = await rewritten(connection, sql);
    return other && types(await storableColumns(connection, other)) === types(columns)
      ? other
      : sql;
  } catch {
    return sql;
  }
}

function admit(table: SandboxTable, folder: string): string {
  if (!("file" in table)) return readTable(table);
  const lent = join(folder, `${randomUUID()}.parquet`);
  try {
    linkSync(table.file, lent);
  } catch {
    copyFileSync(table.file, lent);
  }
  return readParquet(lent);
}

/** The statement's columns under unique names, with casts to types that Parquet keeps exactly. */
async function storableColumns(connection: DuckDBConnection, sql: string) {
  const statement = await connection.prepare(sql);
  const taken = new Set<string>();
  const columns = Array.from({ length: statement.columnCount }, (_, index) => {
    const wanted = statement.columnName(index);
    let name = wanted;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${wanted}_${copy}`;
    taken.add(name.toLowerCase());
    const own = statement.columnType(index);
    const stored = /_[234]D$/.test(own.alias ?? "") ? "GEOMETRY" : STORED_AS.get(own.typeId);
    return { name, type: stored ?? String(own), cast: stored ? `::${stored}` : "" };
  });
  statement.destroySync();
  return columns;
}

const STORED_AS = new Map([
  [DuckDBTypeId.HUGEINT, "DECIMAL(38,0)"],
  [DuckDBTypeId.INTERVAL, "VARCHAR"],
]);
