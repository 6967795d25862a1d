import { createHash } from "node:crypto";
import { createReadStream, readFileSync, statSync, writeFileSync } from "node:fs";
import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { touch, writeAtomically } from "../base/files.ts";
import type { Database } from "../postgres/database.ts";
import { listCached, removeCached } from "./value-cache.ts";

const CHUNK_BYTES = 1024 * 1024;
const RELEASED_NOTICE = "released";
/** A notice holds up to 8,000 bytes. */
const HASHES_PER_NOTICE = 100;
/** The commit of the value that refers to a blob waits for the disk, and so for the blob too. */
const UNSYNCED = "set_config('synchronous_commit', 'off', true) IS NOT NULL";
const OR_TOUCH = "ON CONFLICT (hash) DO UPDATE SET touched_at = now()";

/** For a statement with a `thread` in its WITH: stores a blob's `unwritten`, given the parameters' names. */
export const withBlob = (hash: string, data: string) => `blob AS (
    INSERT INTO blobs (hash, bytes) SELECT ${hash}, length(${data}::bytea) FROM thread
    WHERE ${data} IS NOT NULL ${OR_TOUCH} RETURNING hash
  ), chunk AS (INSERT INTO chunks SELECT hash, 0, ${data} FROM blob ON CONFLICT DO NOTHING)`;

export interface Blob {
  hash: string;
  bytes: number;
  /** Content that is left for the statement that refers to it. */
  unwritten?: Uint8Array;
}

/** Files by content hash: kept in Postgres, read from a copy on disk that may vanish. */
export interface Blobs {
  /** A blob counts as whole only once a value refers to it. */
  put(file: string, signal?: AbortSignal): Promise<Blob>;
  /** Like `put`, but most files fit in one chunk, and `refer` writes that in its own statement. */
  putWith<Result>(
    file: string,
    refer: (blob: Blob) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result>;
  file(hash: string): Promise<string>;
  /** Deletes those of `hashes` that no value or library refers to, with every process's files of them. */
  release(hashes: string[]): Promise<void>;
  /** Deletes what retention, or a write that never finished, has left with no value. */
  releaseAbandoned(): Promise<void>;
  /** Removes the files of deleted content that this process did not hear of, or wrote too late. */
  removeStrays(): Promise<void>;
}

export function createBlobs(database: Database, cacheDir: string): Blobs {
  const pathOf = (hash: string) => join(cacheDir, "values", hash);
  const restoring = new Map<string, Promise<void>>();

  async function* storedChunks(hash: string): AsyncGenerator<Uint8Array> {
    for (let position = 0; ; position++) {
      const [chunk] = await database.query<{ data: Uint8Array }>(
        "SELECT data FROM chunks WHERE hash = $1 AND position = $2",
        [hash, position],
      );
      if (chunk) yield chunk.data;
      if (!chunk || chunk.data.length < CHUNK_BYTES) return;
    }
  }

  function restore(hash: string): Promise<void> {
    const restored =
      restoring.get(hash) ??
      writeAtomically(pathOf(hash), (path) => writeFile(path, storedChunks(hash))).finally(() =>
        restoring.delete(hash),
      );
    restoring.set(hash, restored);
    return restored;
  }

  async function uncache(hashes: string[]): Promise<void> {
    const gone = new Set(hashes);
    await removeCached((await listCached(cacheDir)).filter(({ hash }) => gone.has(hash)));
  }

  database.listen((notice) => {
    const [verb, hashes, processKey] = JSON.parse(notice);
    // Should this fail, `removeStrays` tries again.
    if (verb === RELEASED_NOTICE && processKey !== database.processKey)
      uncache(hashes).catch(() => {});
  });

  async function deleteUnused(condition: string, parameters?: unknown[]): Promise<void> {
    const deleted = await database.query<{ hash: string }>(
      `DELETE FROM blobs WHERE hash IN (
         SELECT hash FROM blobs b WHERE ${condition}
           AND NOT EXISTS (SELECT FROM thread_values v WHERE v.hash = b.hash)
           AND NOT EXISTS (SELECT FROM thread_values v WHERE v.original_hash = b.hash)
           AND NOT EXISTS (SELECT FROM library l WHERE b.hash IN (l.hash, l.original_hash, l.input_hash))
         FOR UPDATE SKIP LOCKED)
       RETURNING hash`,
      parameters,
    );
    const hashes = deleted.map(({ hash }) => hash);
    if (hashes.length > 0) await uncache(hashes);
    while (hashes.length > 0) {
      const some = hashes.splice(0, HASHES_PER_NOTICE);
      await database.notify(JSON.stringify([RELEASED_NOTICE, some, database.processKey]));
    }
  }

  async function cache(hash: string, write: (path: string) => Promise<void>): Promise<void> {
    if (!touch(pathOf(hash))) await writeAtomically(pathOf(hash), write);
  }

  async function putChunks(file: string, bytes: number, signal?: AbortSignal): Promise<string> {
    const hash = await hashOf(file);
    const [known] = await database.query<{ chunks: number }>(
      `INSERT INTO blobs (hash, bytes) VALUES ($1, $2) ${OR_TOUCH}
       RETURNING (SELECT count(*) FROM chunks WHERE hash = $1) AS chunks`,
      [hash, bytes],
    );
    // Chunks are written in order, so an interrupted write carries on where it stopped.
    let position = known?.chunks ?? 0;
    const start = position * CHUNK_BYTES;
    if (start >= bytes) return hash;
    for await (const data of createReadStream(file, {
      start,
      highWaterMark: CHUNK_BYTES,
      signal,
    })) {
      await database.query(
        `INSERT INTO chunks SELECT $1, $2, $3 WHERE ${UNSYNCED} ON CONFLICT DO NOTHING`,
        [hash, position++, data],
      );
    }
    return hash;
  }

  async function put(file: string, signal?: AbortSignal): Promise<Blob> {
    const { size: bytes } = statSync(file);
    const hash = await putChunks(file, bytes, signal);
    await cache(hash, (path) => copyFile(file, path));
    return { hash, bytes };
  }

  return {
    put,

    async putWith(file, refer, signal) {
      if (statSync(file).size > CHUNK_BYTES) return refer(await put(file, signal));
      const unwritten = readFileSync(file);
      const hash = createHash("sha256").update(unwritten).digest("hex");
      const result = await refer({ hash, bytes: unwritten.length, unwritten });
      await cache(hash, async (path) => writeFileSync(path, unwritten));
      return result;
    },

    async file(hash) {
      if (!touch(pathOf(hash))) await restore(hash);
      return pathOf(hash);
    },

    release: (hashes) => deleteUnused("hash = ANY($1)", [hashes]),
    releaseAbandoned: () => deleteUnused("touched_at < now() - interval '1 hour'"),

    async removeStrays() {
      const files = await listCached(cacheDir);
      const stored = await database.query<{ hash: string }>(
        "SELECT hash FROM blobs WHERE hash = ANY($1)",
        [files.map(({ hash }) => hash)],
      );
      const kept = new Set(stored.map(({ hash }) => hash));
      await removeCached(files.filter(({ hash }) => !kept.has(hash)));
    },
  };
}

export async function hashOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest("hex");
}
