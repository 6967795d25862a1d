import { readdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Log } from "../base/log.ts";
import type { Config } from "../config/index.ts";
import type { Threads } from "./threads.ts";

const EVERY_MS = 5 * 60_000;
/** A file touched this recently may be in a query's hands. */
const IN_USE_MS = 5 * 60_000;
/** No call or upload lasts this long, so anything older was left by a process that died. */
const ABANDONED_MS = 24 * 3_600_000;

/** Removes what has expired, now and every few minutes. Processes may do so side by side. */
export function startUpkeep(threads: Threads, log: Log): { close(): Promise<void> } {
  const sweep = () =>
    Promise.all([expireStored(threads), trimDisk(threads.storage.config)]).then(
      () => {},
      (error) => log.warn({ error }, "Upkeep failed, and will be tried again"),
    );
  let sweeping = sweep();
  const timer = setInterval(() => {
    sweeping = sweeping.then(sweep);
  }, EVERY_MS).unref();
  return {
    close() {
      clearInterval(timer);
      return sweeping;
    },
  };
}

async function expireStored(threads: Threads): Promise<void> {
  const { config, database, blobs } = threads.storage;
  const idle = await database.query<{ id: string }>(
    "SELECT id FROM threads WHERE hidden AND updated_at < now() - make_interval(mins => $1)",
    [config.MCP_IDLE_MINUTES],
  );
  for (const thread of idle) await threads.delete(thread);

  if (config.RETENTION_DAYS > 0) {
    // The value's record stays, so that lineage is whole and a read can say "removed".
    await database.query(
      `UPDATE thread_values SET hash = NULL, original_hash = NULL
       WHERE hash IS NOT NULL AND created_at < now() - make_interval(days => $1)`,
      [config.RETENTION_DAYS],
    );
    await database.query(
      "DELETE FROM shares WHERE created_at < now() - make_interval(days => $1)",
      [config.RETENTION_DAYS],
    );
    // A library is there to outlast threads, so each name keeps its newest version.
    await database.query(
      `DELETE FROM library l WHERE created_at < now() - make_interval(days => $1)
       AND EXISTS (SELECT FROM library WHERE owner = l.owner AND name = l.name AND version > l.version)`,
      [config.RETENTION_DAYS],
    );
  }
  await blobs.releaseAbandoned();
  // A replay borrows the cache of a server whose values its own database does not know.
  if (dirname(config.cacheDir) === config.DATA_DIR) await blobs.removeStrays();
  await database.query("DELETE FROM sessions WHERE expires_at < now()");
  // PGlite has no autovacuum, and would never use the freed space again.
  if (database.kind === "embedded") {
    await database.query(
      "VACUUM threads, runs, events, blobs, chunks, thread_values, maps, checkpoints, checkpoint_blobs, checkpoint_writes, shares, library",
    );
  }
}

/** Keeps the cache within MAX_CACHE_MB, least recently used first. */
async function trimDisk({ cacheDir, DATA_DIR, MAX_CACHE_MB }: Config): Promise<void> {
  const [cached, scratch, beside] = await Promise.all([
    listFolder(cacheDir, true),
    listFolder(join(cacheDir, "scratch"), false),
    listFolder(DATA_DIR, false),
  ]);
  const spills = beside.filter(({ name }) => name.startsWith("spill-"));
  for (const { path, idleMs } of [...scratch, ...spills]) {
    if (idleMs > ABANDONED_MS) await rm(path, { recursive: true, force: true });
  }

  const files = cached.filter(({ name, isFile }) => isFile && !name.startsWith("scratch"));
  let excess = files.reduce((total, { bytes }) => total + bytes, 0) - MAX_CACHE_MB * 1e6;
  for (const { path, bytes, idleMs } of files.sort((a, b) => b.idleMs - a.idleMs)) {
    if (excess <= 0 || idleMs < IN_USE_MS) break;
    await rm(path, { force: true });
    excess -= bytes;
  }
}

/** Anything here can vanish while it is being listed. */
async function listFolder(folder: string, recursive: boolean) {
  const entries = [];
  for (const name of await readdir(folder, { recursive }).catch(() => [])) {
    const path = join(folder, name);
    const found = await stat(path).catch(() => undefined);
    if (!found) continue;
    entries.push({
      name,
      path,
      isFile: found.isFile(),
      bytes: found.size,
      idleMs: Date.now() - found.mtimeMs,
    });
  }
  return entries;
}
