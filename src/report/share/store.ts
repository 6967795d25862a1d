import { writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { newId } from "../../base/ids.ts";
import { codeOf, Problem } from "../../base/problem.ts";
import type { Scratch } from "../../base/scratch.ts";
import type { Config } from "../../config/index.ts";
import { type Database, FOREIGN_KEY_VIOLATION } from "../../postgres/database.ts";
import { checkQuota } from "../../state/quota.ts";
import type { Thread } from "../../state/threads.ts";
import { threadDeleted } from "../../state/value-rows.ts";
import type { Snapshot } from "../../wire/shares.ts";

const MAX_SHARES_PER_THREAD = 100;

export interface StoredShare {
  /** The secret in its link. */
  id: string;
  createdAt: Date;
  turns: number;
  withheld: string[];
}

/** A snapshot, ready to go into a page. */
export interface Packed {
  title: string;
  /** Plotly is larger than the rest of the page, so only shares that need it carry it. */
  plotly: boolean;
  /** Gzipped JSON, in which no `<` can end the element that holds it. */
  snapshot: Uint8Array;
}

const COLUMNS = 'id, created_at AS "createdAt", turns, withheld';

export async function pack(snapshot: Snapshot): Promise<Packed> {
  return {
    title: snapshot.title,
    plotly: snapshot.values.some(({ value }) => value.key.endsWith("/figure")),
    snapshot: await promisify(gzip)(scriptJson(snapshot)),
  };
}

export function scriptJson(data: unknown): string {
  return JSON.stringify(data).replaceAll("<", "\\u003c");
}

export async function addShare(
  storage: { config: Config; database: Database },
  thread: Thread,
  { snapshot, withheld }: { snapshot: Snapshot; withheld: string[] },
  scratch: Scratch,
): Promise<StoredShare> {
  const packed = await pack(snapshot);
  const file = await scratch("gz");
  await writeFile(file, packed.snapshot);
  await checkQuota(storage, thread.owner, [file]);
  const [share] = await storage.database
    .query<StoredShare>(
      `INSERT INTO shares (id, thread_id, turns, withheld, title, plotly, snapshot)
       SELECT $1, $2, $3, $4::text::json, $5, $6, $7
       WHERE (SELECT count(*) FROM shares WHERE thread_id = $2) < ${MAX_SHARES_PER_THREAD}
       RETURNING ${COLUMNS}`,
      [
        newId() + newId(),
        thread.id,
        snapshot.turns.length,
        JSON.stringify(withheld),
        packed.title,
        packed.plotly,
        packed.snapshot,
      ],
    )
    .catch((error) => {
      throw codeOf(error) === FOREIGN_KEY_VIOLATION ? threadDeleted() : error;
    });
  if (share) return share;
  const detail = `A conversation can have ${MAX_SHARES_PER_THREAD} links. End one that is no longer needed.`;
  throw new Problem("too_many_shares", detail, { status: 409 });
}

/** Newest first. */
export function listShares(database: Database, thread: Thread): Promise<StoredShare[]> {
  return database.query(
    `SELECT ${COLUMNS} FROM shares WHERE thread_id = $1 ORDER BY created_at DESC`,
    [thread.id],
  );
}

export async function readShare(database: Database, id: string): Promise<Packed | undefined> {
  const sql = "SELECT title, plotly, snapshot FROM shares WHERE id = $1";
  return (await database.query<Packed>(sql, [id]))[0];
}

export async function endShare(database: Database, thread: Thread, id: string): Promise<void> {
  const sql = "DELETE FROM shares WHERE thread_id = $1 AND id = $2 RETURNING id";
  if ((await database.query(sql, [thread.id, id])).length > 0) return;
  throw new Problem("not_found", "This thread has no such share. It may have been ended.", {
    status: 404,
  });
}
