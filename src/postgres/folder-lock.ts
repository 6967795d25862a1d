import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { messageOf, Problem } from "../base/problem.ts";

/** The operating system's locks are per process, so they would not stop a second app in this one. */
const heldHere = new Set<string>();

/**
 * Keeps other processes out of a data folder, where PGlite would silently lose rows.
 * An open DuckDB file is the lock: Node has no file locks of its own, and this kind is freed the
 * moment its process dies, where a lock file would go stale.
 */
export async function lockFolder(folder: string): Promise<() => void> {
  const inUse = new Problem(
    "data_dir_in_use",
    `Another Plumbline process is using ${folder}. Stop it, set another DATA_DIR, or share a PostgreSQL server with DATABASE_URL.`,
  );
  if (heldHere.has(folder)) throw inUse;
  await mkdir(folder, { recursive: true });
  const lock = await DuckDBInstance.create(join(folder, "lock"), { threads: "1" }).catch(
    (error) => {
      throw /lock on file|already open/i.test(messageOf(error)) ? inUse : error;
    },
  );
  heldHere.add(folder);
  return () => {
    lock.closeSync();
    heldHere.delete(folder);
  };
}
