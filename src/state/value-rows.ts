import { Problem } from "../base/problem.ts";
import { cleanJson } from "../base/text.ts";
import type { Database, Session } from "../postgres/database.ts";
import type { Value } from "../wire/values.ts";
import { nextName } from "./names.ts";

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

/** Numbers and names a value. If a writer beside it takes that number or name first, it tries the next. */
export async function insertValue(
  database: Database,
  threadId: string,
  value: Omit<Value, "name" | "seq" | "turn">,
  naming: { stem: string; bareFirst: boolean },
): Promise<Value> {
  const { key, kind, tool, bytes, hash, originalHash, ...facts } = value;
  for (;;) {
    const [thread] = await database.query<{ taken: string[] }>(
      `SELECT ARRAY(SELECT name FROM thread_values WHERE thread_id = $1 AND starts_with(name, $2)) AS taken
       FROM threads WHERE id = $1`,
      [threadId, naming.stem],
    );
    if (!thread) throw threadDeleted();
    const name = nextName(naming.stem, thread.taken, naming.bareFirst);
    const [inserted] = await database.query<Pick<Value, "seq" | "turn">>(
      `WITH thread AS (${LOCK_THREAD})
       INSERT INTO thread_values
         (thread_id, seq, turn, key, name, kind, tool, bytes, hash, original_hash, facts)
       SELECT $1, (SELECT coalesce(max(seq), 0) + 1 FROM thread_values WHERE thread_id = $1),
         turn, $2, $3, $4, $5, $6, $7, $8, $9::text::json FROM thread
       ON CONFLICT DO NOTHING RETURNING seq, turn`,
      [threadId, key, name, kind, tool, bytes, hash, originalHash, cleanJson(facts)],
    );
    if (inserted) return { ...value, name, ...inserted };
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
