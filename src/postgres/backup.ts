import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import split from "split2";
import { writeAtomically } from "../base/files.ts";
import { isRecord, parseJson } from "../base/json.ts";
import { codeOf, Problem } from "../base/problem.ts";
import type { Database, Transaction } from "./database.ts";
import { FORMAT_VERSION, migrateTo, newerFormat } from "./migrations.ts";

/** Rows per line of the file, by table. Each table comes after those that it refers to. */
const TABLES = new Map([
  ["threads", 500],
  ["runs", 20],
  ["events", 100],
  ["blobs", 500],
  ["chunks", 1],
  ["thread_values", 100],
  ["maps", 100],
  ["checkpoints", 100],
  ["checkpoint_blobs", 20],
  ["checkpoint_writes", 100],
  ["shares", 1],
  ["library", 100],
]);

const NOT_BACKED_UP = ["sessions", "format_versions"];

/**
 * Writes one consistent moment of every user's threads and library, as gzipped lines: a header, then a table's
 * name and a JSON array of its rows. Either kind of database restores it. Gives the number of threads.
 */
export function backUp(database: Database, file: string): Promise<number> {
  return database.transaction(async (transaction) => {
    await transaction.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    await writeAtomically(file, (path) =>
      pipeline(
        linesOf(transaction),
        createGzip({ level: 1 }),
        createWriteStream(path, { mode: 0o600 }),
      ),
    );
    return countThreads(transaction);
  });
}

async function* linesOf(transaction: Transaction): AsyncGenerator<string> {
  yield `${JSON.stringify({ plumblineBackup: FORMAT_VERSION })}\n`;
  for (const [table, rowsPerLine] of TABLES) {
    await transaction.query(
      `DECLARE ${table} CURSOR FOR SELECT row_to_json(t)::text AS row FROM ${table} t`,
    );
    for (;;) {
      const rows = await transaction.query<{ row: string }>(`FETCH ${rowsPerLine} FROM ${table}`);
      if (rows.length === 0) break;
      yield `${table} [${rows.map(({ row }) => row).join()}]\n`;
    }
  }
}

/**
 * Fills an empty database, wholly or not at all. The rows go into tables of the backup's own format,
 * which are then migrated as any others are. Gives the number of threads.
 */
export function restore(database: Database, file: string): Promise<number> {
  const unreadable = (why: string) =>
    new Problem("invalid_backup", `${file} cannot be restored: ${why}. Nothing was changed.`);
  return database.transaction(async (transaction) => {
    const kept = await transaction.query("SELECT FROM library LIMIT 1");
    if (kept.length > 0 || (await countThreads(transaction)) > 0) {
      throw unreadable(
        "the database already holds threads or a library. Point DATA_DIR or DATABASE_URL at an empty one",
      );
    }
    let version: number | undefined;
    const load = async (lines: AsyncIterable<string>) => {
      for await (const line of lines) {
        const [table = ""] = line.split(" ", 1);
        if (!version) {
          version = versionOf(parseJson(line), unreadable);
          const tables = [...TABLES.keys(), ...NOT_BACKED_UP];
          await transaction.script(`DROP TABLE ${tables.join()} CASCADE`);
          await migrateTo(transaction, version);
        } else if (!TABLES.has(table)) throw unreadable("it holds an unknown table");
        else {
          const insert = `INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1::text::json)`;
          await transaction.query(insert, [line.slice(table.length)]);
        }
      }
    };
    await pipeline(createReadStream(file), createGunzip(), split(), load).catch((error) => {
      if (codeOf(error) === "ENOENT") throw unreadable("there is no such file");
      throw codeOf(error)?.startsWith("Z_")
        ? unreadable("it is cut short, or is not a backup")
        : error;
    });
    await migrateTo(transaction, FORMAT_VERSION);
    return countThreads(transaction);
  });
}

function versionOf(header: unknown, unreadable: (why: string) => Problem): number {
  const version = isRecord(header) ? header.plumblineBackup : undefined;
  if (typeof version !== "number" || version < 1) throw unreadable("it is not a backup");
  if (version > FORMAT_VERSION) throw newerFormat(version);
  return version;
}

async function countThreads(transaction: Transaction): Promise<number> {
  const [counted] = await transaction.query<{ total: number }>(
    "SELECT count(*) AS total FROM threads",
  );
  return counted?.total ?? 0;
}
