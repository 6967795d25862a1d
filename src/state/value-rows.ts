import { Problem } from "../base/problem.ts";
import { cleanJson } from "../base/text.ts";
import type { Database, Session } from "../postgres/database.ts";
import type { Value } from "../wire/values.ts";
import { withBlob } from "./blobs.ts";

type Facts = Pick<Value, "role" | "title" | "notes" | "origin" | "table" | "image">;

/** Enough to name a value, and cheap to list for a long thread. */
export type ValueEntry = Pick<Value, "key" | "name" | "kind" | "tool" | "seq" | "turn" | "bytes">;

export const ENTRY_COLUMNS = "key, name, kind, tool, seq, turn, bytes";

const LOCK_THREAD =
  "UPDATE threads SET updated_at = now() WHERE id = $1 RETURNING ended_turns + 1 AS turn";

/** The values that a clause picks out of one thread. `$1` is the thread's id. */
export async function selectValues(
  session: Session,
  clause: string,
  parameters: [threadId: string, ...rest: unknown[]],
): Promise<Value[]> {
  const rows = await session.query<Omit<Value, keyof Facts> & { facts: Facts }>(
    `SELECT ${ENTRY_COLUMNS}, hash, original_hash AS "originalHash", facts
     FROM thread_values WHERE thread_id = $1 ${clause}`,
    parameters,
  );
  return rows.map(({ facts, ...columns }) => ({ ...columns, ...facts }));
}

/** `places_3` after `places_2`. With `bareFirst`, the first is `stores` and the next `stores_2`. */
export interface Naming {
  stem: string;
  bareFirst: boolean;
}

const INSERT_VALUE = `WITH thread AS (${LOCK_THREAD}), ${withBlob("$8", "$11")},
  taken AS (SELECT name FROM thread_values WHERE thread_id = $1 AND starts_with(name, $2)),
  free AS (
    SELECT name FROM generate_series(1, (SELECT count(*) + 1 FROM taken)) AS number,
      concat($2::text, CASE WHEN number > 1 OR NOT $3 THEN '_' || number END) AS name
    WHERE name NOT IN (TABLE taken) ORDER BY number LIMIT 1
  ), inserted AS (
    INSERT INTO thread_values
      (thread_id, seq, turn, name, key, kind, tool, bytes, hash, original_hash, facts)
    SELECT $1, (SELECT coalesce(max(seq), 0) + 1 FROM thread_values WHERE thread_id = $1),
      turn, name, $4, $5, $6, $7, $8, $9, $10::text::json FROM thread, free
    ON CONFLICT DO NOTHING RETURNING name, seq
  )
  SELECT name, seq, turn FROM thread LEFT JOIN inserted ON true`;

/** Numbers and names a value. If a writer beside it takes that number or name first, it tries the next. */
export async function insertValue(
  database: Database,
  threadId: string,
  value: Omit<Value, "name" | "seq" | "turn">,
  { stem, bareFirst }: Naming,
  unwritten?: Uint8Array,
): Promise<Value> {
  const { key, kind, tool, bytes, hash, originalHash, ...facts } = value;
  const row = [key, kind, tool, bytes, hash, originalHash, cleanJson(facts), unwritten ?? null];
  for (;;) {
    const [given] = await database.query<Pick<Value, "name" | "seq" | "turn">>(INSERT_VALUE, [
      threadId,
      stem,
      bareFirst,
      ...row,
    ]);
    if (!given) throw threadDeleted();
    if (given.name) return { ...value, ...given };
  }
}

export async function amendValue(
  session: Session,
  threadId: string,
  name: string,
  changes: Partial<Value>,
): Promise<void> {
  const where = "WHERE thread_id = $1 AND name = $2";
  const [row] = await session.query<{ facts: Facts }>(`SELECT facts FROM thread_values ${where}`, [
    threadId,
    name,
  ]);
  await session.query(`UPDATE thread_values SET facts = $3::text::json ${where}`, [
    threadId,
    name,
    cleanJson({ ...row?.facts, ...changes }),
  ]);
}

/** Holds the thread until the transaction ends, and gives the turn that a write now belongs to. */
export async function lockThread(transaction: Session, threadId: string): Promise<number> {
  const [thread] = await transaction.query<{ turn: number }>(LOCK_THREAD, [threadId]);
  if (!thread) throw threadDeleted();
  return thread.turn;
}

/** For work that began while its thread was still there. */
export function threadDeleted(): Problem {
  return new Problem("not_found", "The thread was deleted.", { status: 404 });
}
