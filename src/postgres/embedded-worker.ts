import { statfsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { PGlite, types } from "@electric-sql/pglite";
import { codeOf, messageOf } from "../base/problem.ts";
import { durableOptions, syncFolder } from "./durable.ts";

/** An Error would lose its SQLSTATE on the way to the main thread. */
export type Outcome = { rows: unknown[] } | { message: string; code: string | undefined };

/**
 * PGlite hangs for good if its 16 MB log files cannot be written, so writes stop short of that.
 * Content stops first, which leaves room to record that it did.
 */
const RESERVED_BYTES = { content: 64e6, other: 24e6 };

let database: PGlite;
let dataFolder: string;

/** Made aside, so that a kill during the first start leaves no half-made database. */
export async function create(folder: string): Promise<void> {
  const fresh = `${folder}.partial`;
  await rm(fresh, { recursive: true, force: true });
  await (await PGlite.create(fresh)).close();
  await syncFolder(fresh);
  await rename(fresh, folder);
}

export async function open(folder: string): Promise<void> {
  dataFolder = folder;
  database = await PGlite.create({
    ...durableOptions(folder),
    // PGlite's own bytea codec works a byte at a time. Bytes that it is handed go in binary.
    serializers: { [types.BYTEA]: (bytes) => bytes },
    parsers: { [types.BYTEA]: (text) => Buffer.from(text.slice(2), "hex"), [types.INT8]: Number },
  });
}

export function query({
  sql,
  parameters,
}: {
  sql: string;
  parameters?: unknown[];
}): Outcome | Promise<Outcome> {
  if (/\bINSERT\b/.test(sql)) {
    const { bavail, bsize } = statfsSync(dataFolder);
    const kind = parameters?.some(ArrayBuffer.isView) ? "content" : "other";
    if (bavail * bsize < RESERVED_BYTES[kind]) return { message: "No space left", code: "ENOSPC" };
  }
  return settle(database.query(sql, parameters).then(({ rows }) => rows));
}

export function script(sql: string): Promise<Outcome> {
  return settle(database.exec(sql).then(() => []));
}

export function close(_nothing: null): Promise<void> {
  return database.close();
}

function settle(rows: Promise<unknown[]>): Promise<Outcome> {
  return rows.then(
    (rows) => ({ rows }),
    (error) => ({ message: messageOf(error), code: codeOf(error) }),
  );
}
